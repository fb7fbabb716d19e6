"""The benchmark measures what it says. Whether a target is met is for the benchmark to show, not a test."""

import itertools
import json
from types import SimpleNamespace

import gymnasium as gym
import pytest
from PIL import Image

from tetris_cli.bench import SECTIONS, stopwatch, workloads
from tetris_cli.bench.report import as_text, short
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import ROUNDS, Bench, Rates
from tetris_env import Rules
from tetris_env.vector import TetrisVectorEnv


def rows_of(finished):
    assert finished.status == 0, finished.err
    report = json.loads(finished.out)
    assert (report["format"], report["version"]) == ("bigtetris-benchmark", 1)
    return report["rows"]


def test_a_rate_is_steps_over_the_time_that_they_took(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(stopwatch.time, "perf_counter", lambda: clock[0])

    def burst():
        clock[0] += 0.75
        return 30

    assert stopwatch.timed(burst)(1.0) == 40
    assert clock == [1.5]


def test_a_single_environment_is_reset_whenever_its_episode_ends():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(workloads.KEYS, max_pieces=10))
    env.reset(seed=0)
    stopwatch.stepping(env, lambda: 6, steps=35)(0)
    assert list(env.length_queue) == [10, 10, 10]


def test_workloads_take_turns_and_the_warm_up_is_not_counted():
    turns = []

    def workload(name):
        return lambda seconds: turns.append(name) or len(turns)

    rates = Bench(Rules(), 0, 1.0, None).race({"a": workload("a"), "b": workload("b")})
    assert turns == ["a", "b"] * (ROUNDS + 1)
    assert rates.by_name["a"][0] == 3


def test_a_ratio_is_taken_round_by_round():
    rates = Rates({"ours": [10, 20, 90], "theirs": [1, 10, 30]})
    row = rates.row("ours", "theirs", at_least=3)
    assert (row.value, row.baseline_value, row.ratio, row.ratio_range, row.met) == (20, 10, 3, (2, 10), True)
    assert rates.row("ours", "theirs", at_least=3.1).met is False
    assert rates.row("ours", "a peer that did not run", at_least=3).met is None


@pytest.mark.parametrize(
    ("number", "text"),
    [(0.3049, "0.305"), (999.6, "1 k"), (12_345_678, "12.3 M"), (-2048, "-2.05 k"), (0, "0")],
)
def test_figures_have_three_digits(number, text):
    assert short(number) == text


def test_the_hash_of_a_batch_tells_games_apart():
    usual = workloads.digest(workloads.KEYS, 4, 0)
    assert (
        usual
        == workloads.digest(workloads.KEYS, 4, 0)
        != workloads.digest(workloads.KEYS, 4, 0, teleport=False)
    )


def test_the_repeated_play_of_unmasked_actions_is_never_masked(monkeypatch):
    illegal, step = [], TetrisVectorEnv.step

    def noting(envs, actions):
        outcome = step(envs, actions)
        illegal.append(outcome[4]["illegal_action"].any())
        return outcome

    work = workloads.unmasked(workloads.MOVES, 8, 0, rules="guideline")
    monkeypatch.setattr(TetrisVectorEnv, "step", noting)
    clock = itertools.count()
    monkeypatch.setattr(workloads, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    assert work(2) == 8 * 100  # Each repeat of its 100 steps takes a second on this clock.
    assert illegal == [False] * 200


def test_other_rules_are_measured_without_the_targets(bigtetris, tmp_path):
    chart = tmp_path / "rates.png"
    rows = rows_of(bigtetris("bench", "Keys", "--width", 12, "--effort", 0.001, "--json", "--chart", chart))
    assert [(row["name"], row["baseline"], row["at_least"]) for row in rows[:2]] == [
        ("1,024 games, keys, 12×40", "NumPy copying the boards", None),
        ("one game, keys, 12×40", "CartPole", None),
    ]
    with Image.open(chart) as picture:
        assert (30, 144, 255) in {color for _, color in picture.convert("RGB").getcolors(2**24)}


def test_the_peers_are_never_installed_over_other_files(bigtetris, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    finished = bigtetris("bench", "keys", "--peers-venv", tmp_path)
    assert finished.status == 2
    assert "holds other files" in finished.err
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.slow
@pytest.mark.parametrize("section", SECTIONS)
def test_every_section_gives_figures(bigtetris, section):
    rows = rows_of(bigtetris("bench", section, "--effort", 0.01, "--json"))
    assert {row["section"] for row in rows} == {section}
    text = as_text([Row(**{name: row[name] for name in row.keys() - {"met"}}) for row in rows])
    assert max(map(len, text.splitlines())) <= 80
    for row in (row for row in rows if row["ratio_range"]):
        low, high = row[
            "ratio_range"
        ]  # The ratio of two medians lies within the range of the rounds' ratios.
        assert low <= row["value"] / row["baseline_value"] <= high, row["name"]
    if section == "memory":  # The one target that no noise can move.
        assert rows[-1]["met"]
