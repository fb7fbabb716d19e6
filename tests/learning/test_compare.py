"""Recording by step, and `bigtetris compare`."""

import itertools
import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tetris_agents.training import (
    Budget,
    Machines,
    Run,
    Settings,
    compare_runs,
    folders,
    history,
    plot_runs,
    runs,
    train,
)
from tetris_agents.weights import Weights, load_weights
from tetris_env import TASKS

TINY_PPO = Settings(actions="placements", options={"n_envs": 4, "n_steps": 4, "batch_size": 16})
SMALL_BOARD = TASKS["research-10x10"].with_rules(TASKS["research-10x10"].rules.replace(height=6))
TINY_CMA = Settings("cma", SMALL_BOARD, options={"population": 4, "games": 1, "most_pieces": 20})
TINY_VALUE = Settings("value", SMALL_BOARD, options={"walkers": 16, "n_steps": 1, "hidden": 32})


@pytest.fixture
def clock(monkeypatch, no_curve):
    """Sets how many seconds pass each time that the run looks."""

    def set_pace(seconds):
        ticks = itertools.count(step=seconds)
        monkeypatch.setattr(runs, "time", SimpleNamespace(monotonic=ticks.__next__, process_time=lambda: 0))

    return set_pace


@pytest.mark.parametrize("settings", [TINY_PPO, TINY_CMA, TINY_VALUE], ids=lambda settings: settings.algo)
def test_a_seed_gives_the_same_curve_and_weights_however_fast_the_machine(tmp_path, clock, settings):
    found = []
    for seconds in (0, 0.02):
        clock(seconds)
        folder = train(tmp_path / str(seconds), settings, Budget(steps=480)).folder
        rows = [row | {"seconds": 0} for row in history.read_csv(folder / "progress.csv")]
        found.append((rows, [load_weights(folder / name).arrays for name in ("best.json", "latest.json")]))
    np.testing.assert_equal(*found)


def test_records_come_as_the_steps_double_and_then_at_each_fiftieth_of_the_budget(tmp_path, clock):
    clock(0)
    weights = Weights("test", {})
    with Run(tmp_path, Settings(), Budget(steps=3_200), Machines(), "") as run:
        while not run.finished:
            run.advance(16)
            if run.record_due:
                run.record({"lines": 0}, merit=0, weights=weights, state=weights, save_may_wait=True)
    rows = history.read_csv(tmp_path / "progress.csv")
    assert [row["steps"] for row in rows] == [16, 32, *range(64, 3_201, 64)]


def test_saves_go_on_between_distant_records_and_a_resumed_run_starts_from_one(tmp_path, clock, monkeypatch):
    clock(0.2)
    advance = runs.Run.advance

    def interrupted(run, steps):
        if run.steps == 1_000 // 16 * 16:
            raise KeyboardInterrupt
        advance(run, steps)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runs.Run, "advance", interrupted)
        train(tmp_path, TINY_PPO, Budget(steps=10**9))
    checkpoint = folders.read_checkpoint(tmp_path)
    assert checkpoint.history[-1]["steps"] == 512 and checkpoint.clocks["steps"] > 800
    assert train(tmp_path, TINY_PPO, Budget(steps=16), resume=True).steps == checkpoint.clocks["steps"] + 16


@pytest.fixture
def make_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(name, points, **settings):
        (tmp_path / name).mkdir()
        folders.write_settings(tmp_path / name, Settings(**settings), "")
        rows = [
            {"steps": steps, "seconds": 1, "cpu_seconds": 1, "lines": y, "loss": -y} for steps, y in points
        ]
        history.write_csv(tmp_path / name / "progress.csv", rows)
        return name

    return make


def test_groups_means_intervals_and_bands(bigtetris, make_run):
    fast = [make_run(f"a{y}", [(10, 0), (100, y)], seed=y, options={"gamma": 0.5}) for y in (1, 2, 6)]
    slow = [make_run("b", [(10, 1), (50, 1.5)], options={"gamma": 0.9})]
    other = [make_run("c", [(5, 7)], algo="cma", options={"sigma": 1})]
    names = [fast[0], *slow, *fast[1:], *other, f"./{fast[0]}"]
    finished = bigtetris("compare", *names)
    assert finished.out.splitlines()[2:] == [
        "| group               | runs | steps |         lines |",
        "| ------------------- | ---: | ----: | ------------: |",
        "| algo=ppo, gamma=0.5 |    3 |   100 | 3.000 ± 6.572 |",
        "| algo=ppo, gamma=0.9 |    1 |    50 |         1.500 |",
        "| algo=cma            |    1 |     5 |         7.000 |",
    ]
    with Image.open("compare.png") as picture:
        assert picture.width == 1_200
    report = json.loads(bigtetris("compare", *fast, "--measure", "LOSS", "--json", "--plot", "c.svg").out)
    assert (report["format"], report["version"]) == ("bigtetris-comparison", 1)
    assert report["groups"] == [
        {"label": "algo=ppo, task=big", "folders": fast, "seeds": [1, 2, 6], "measure": "loss", "steps": 100}
        | {"values": [-1, -2, -6], "mean": -3, "ci95": pytest.approx(4.3027 * 7**0.5 / 3**0.5)}
    ]
    axes = plot_runs(compare_runs(fast)).axes[0]
    assert axes.lines[0].get_xydata().tolist() == [[10, 0], [100, 3]]
    assert set(map(tuple, axes.collections[0].get_paths()[0].vertices)) == {(10, 0), (100, 1), (100, 6)}


def test_a_long_label_is_wrapped_within_the_picture(make_run):
    options = [{f"setting_{number}": value for number in range(20)} for value in (1, 2)]
    names = [make_run(str(n), [(1, 1)], options=each) for n, each in enumerate(options)]
    groups = compare_runs(names)
    figure = plot_runs(groups)
    (legend,) = figure.legends
    assert [text.get_text().replace("\n", " ") for text in legend.get_texts()] == [g.label for g in groups]
    assert legend.get_window_extent().width < figure.bbox.width


def test_runs_of_other_rules_or_rewards_are_other_groups(make_run):
    narrow = TASKS["big"].with_rules(TASKS["big"].rules.replace(width=10))
    settings = [{}, {"task": narrow}, {"reward": {"holes": -1}}, {"reward": {"holes": -2}}]
    names = [make_run(str(n), [(1, 1)], **{"reward": "lines"} | each) for n, each in enumerate(settings)]
    assert [group.label for group in compare_runs(names)] == [
        "task=big, reward=lines",
        "task=custom, width=10, reward=lines",
        "task=big, reward=shaped, reward.holes=-1",
        "task=big, reward=shaped, reward.holes=-2",
    ]


def test_runs_of_unequal_length_are_compared_where_the_shortest_ends(make_run):
    names = [make_run("long", [(10, 0), (110, 10)]), make_run("short", [(20, 0), (60, 3)], seed=1)]
    with pytest.warns(UserWarning, match="at step 60, where short ends"):
        assert compare_runs(names)[0].values == (5, 3)
    with pytest.warns(UserWarning, match="share a seed"):
        compare_runs(["long", shutil.copytree("long", "again")])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsteps,seconds,cpu_seconds,lines\r\n10,1,1,0.5\r\n2000,2,2,1.5\r\n,,,\r\n",
        "Steps;Seconds;CPU_seconds;Lines\n2,00E+03;2;2;1,5\n10;1;1;0,5\n",
        '"steps"\t"seconds"\t"cpu_seconds"\t"lines"\n10\t1\t1\t.5\n\n2000\t2\t2\t1.5',
    ],
)
def test_a_history_that_a_spreadsheet_has_saved(make_run, tmp_path, text):
    make_run("run", [])
    (tmp_path / "run" / "progress.csv").write_bytes(text.encode())
    assert history.curve_of(compare_runs(["run"])[0].histories[0], "lines") == ([10, 2000], [0.5, 1.5])


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        ("", [], "no records yet"),
        ("1,1,1,nan", [], "lines must be a plain number"),
        ("2.000,1,1,1", [], "thousands"),
        ("1,1,1", [], "row 2 has 3 cells"),
        ("1,1,1,1", ["--measure", "line"], "Did you mean 'lines'"),
        ("1,1,1,1", ["missing"], "missing is not a training run"),
    ],
)
def test_what_cannot_be_compared_is_named(bigtetris, make_run, tmp_path, rows, arguments, message):
    make_run("run", [])
    (tmp_path / "run" / "progress.csv").write_text(f"steps,seconds,cpu_seconds,lines\n{rows}")
    finished = bigtetris("compare", "run", *arguments)
    assert finished.status == 2 and message in finished.err
