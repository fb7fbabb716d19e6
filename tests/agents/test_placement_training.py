"""`train --algo cma` and `--algo value`, on budgets of steps, so that no result depends on speed."""

import csv
import json

import numpy as np
import pytest

import tetris_agents
from tetris_agents.evaluation import game_seed
from tetris_agents.placement.published import PUBLISHED
from tetris_agents.training.trials import play
from tetris_agents.weights import load_weights
from tetris_env import TASKS

pytest.importorskip("cma")
pytest.importorskip("torch")

SMALL = ["--task", "research-10x10", "--width", 6, "--height", 8]
TASK = TASKS["research-10x10"].with_rules(TASKS["research-10x10"].rules.replace(width=6, height=8))
CMA = ["train", "--algo", "cma", *SMALL, "--set", "start=zero", "--set", "games=4"]
VALUE = ["train", "--algo", "value", *SMALL, "--set", "walkers=256", "--set", "hidden=32"]


def lines(agent):
    return tetris_agents.evaluate(agent, TASK, games=100).lines_mean


@pytest.mark.parametrize(
    ("command", "steps"),
    [(CMA, 150_000), pytest.param(VALUE, 100_000, marks=pytest.mark.slow)],
    ids=["cma", "value"],
)
def test_it_learns_from_nothing_and_resumes(bigtetris, tmp_path, command, steps):
    assert bigtetris(*command, "--steps", steps, "--out", tmp_path).status == 0
    assert lines(tmp_path / "latest.json") > 0.6 * lines("dellacherie")
    assert bigtetris("train", "--resume", "--steps", 1, "--out", tmp_path).status == 0
    assert lines(tmp_path / "latest.json") > 0.4 * lines("dellacherie")
    with open(tmp_path / "progress.csv") as file:
        recorded = [int(row["steps"]) for row in csv.DictReader(file)]
    assert recorded[-1] > recorded[-2] >= steps


@pytest.mark.slow
def test_cma_gives_the_same_weights_on_any_number_of_workers(bigtetris, tmp_path):
    found = []
    for workers in (1, 2):
        folder = tmp_path / str(workers)
        assert bigtetris(*CMA, "--steps", 3_000, "--workers", workers, "--out", folder).status == 0
        found.append(load_weights(folder / "latest.json").arrays["weights"])
    assert found[0].any()
    assert np.array_equal(*found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--algo", "cma", "--actions", "moves"], "--actions moves"),
        (["--algo", "cma", "--set", "start=random"], "linear agent"),
        (["--algo", "cma", "--set", "population=1"], "population"),
        (["--algo", "cma", "--hold", "--preview", 0], "preview=0"),
        (["--algo", "value"], "32 rows"),
        (["--algo", "value", *SMALL, "--set", "hidden=40"], "multiple of 32"),
        (["--algo", "value", *SMALL, "--workers", 2], "one process"),
        (["--algo", "value", *SMALL, "--set", "td_lambda=1.5"], "td_lambda must be from 0 to 1"),
        (["--algo", "value", *SMALL, "--set", "linear_below=33"], "linear_below"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(bigtetris, tmp_path, arguments, message):
    result = bigtetris("train", *arguments, "--steps", 1, "--out", tmp_path / "run")
    assert result.status == 2
    assert message in " ".join(result.err.split())
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("flags", "actions"),
    [
        (["--task", "big-storm"], "keys"),
        (["--task", "big-storm", "--actions", "placements"], "placements"),
        ([], "placements"),
        (["--actions", "keys"], "keys"),
    ],
)
def test_cma_plays_big_storm_by_keys(bigtetris, tmp_path, flags, actions):
    small = ["--height", 6, "--set", "population=4", "--set", "games=1", "--set", "most_pieces=20"]
    assert bigtetris("train", "--algo", "cma", *flags, *small, "--steps", 1, "--out", tmp_path).status == 0
    assert json.loads((tmp_path / "settings.json").read_text())["settings"]["actions"] == actions


def test_a_trial_by_keys_is_the_game_that_is_evaluated():
    task = TASKS["big-storm"]
    by_keys, by_placements = (
        play(PUBLISHED["bcts"], task, [game_seed(0, game) for game in range(3)], actions=actions)
        for actions in ("keys", "placements")
    )
    evaluation = tetris_agents.evaluate("bcts", task, 3)
    assert (by_keys.lines / 3, by_keys.pieces / 3) == (evaluation.lines_mean, evaluation.pieces_mean)
    assert by_keys.pieces < by_placements.pieces


@pytest.mark.slow
def test_adversity_is_stored_under_its_released_name(bigtetris, tmp_path):
    flags = ["--algo", "value", "--task", "sz", "--steps", 1, "--out", tmp_path]
    assert bigtetris("train", *flags, "--set", "adversity=0.5").status == 0
    assert json.loads((tmp_path / "settings.json").read_text())["settings"]["options"]["malice"] == 0.5
    assert bigtetris("train", *flags, "--resume", "--set", "malice=0.5").status == 0
    assert "is 0.5, not 2.0" in bigtetris("train", *flags, "--resume", "--set", "adversity=2").err
