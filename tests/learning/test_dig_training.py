"""`train --algo dig`, on budgets of steps, so that no result depends on speed."""

import pytest

import tetris_agents

TRAIN = ["train", "--algo", "dig", "--task", "big-storm"]


@pytest.mark.slow
def test_it_learns_from_nothing_and_resumes(bigtetris, tmp_path, no_curve):
    def lines():
        return tetris_agents.evaluate(tmp_path, "big-storm", 10).lines_mean

    assert bigtetris(*TRAIN, "--steps", 1, "--out", tmp_path).status == 0
    assert lines() < 10
    assert bigtetris("train", "--resume", "--steps", 700_000, "--out", tmp_path).status == 0
    assert lines() > 60
