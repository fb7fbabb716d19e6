"""`train --algo dig`, on budgets of steps, so that no result depends on speed."""

import pytest

import tetris_agents

TRAIN = ["train", "--algo", "dig", "--task", "big-storm"]


@pytest.mark.slow
def test_it_learns_from_nothing_and_resumes(bigtetris, tmp_path):
    def lines():
        return tetris_agents.evaluate(tmp_path, "big-storm", 10).lines_mean

    assert bigtetris(*TRAIN, "--steps", 1, "--out", tmp_path).status == 0
    assert lines() < 10
    assert bigtetris("train", "--resume", "--steps", 700_000, "--out", tmp_path).status == 0
    assert lines() > 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "--algo", "dig"], "Give --task big-storm"),
        ([*TRAIN, "--width", 10], "Give --task big-storm"),
        ([*TRAIN, "--actions", "keys"], "--actions keys"),
        ([*TRAIN, "--workers", 2], "one core"),
        ([*TRAIN, "--set", "height_cost=2"], "height_cost must be from 0 to 1"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(bigtetris, tmp_path, arguments, message):
    result = bigtetris(*arguments, "--steps", 1, "--out", tmp_path / "run")
    assert result.status == 2
    assert message in " ".join(result.err.split())
    assert not (tmp_path / "run").exists()
