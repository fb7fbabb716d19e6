"""The task `attack`."""

import json

import gymnasium as gym
import numpy as np
import pytest

import tetris_agents
from tetris_agents.evaluation import game_seed
from tetris_agents.training import trials
from tetris_env import PRESETS, TASKS


def test_the_task_is_guideline_by_moves_for_500_pieces():
    task = TASKS["attack"]
    assert (task.rules, task.max_pieces, task.measure) == (PRESETS["guideline"], 500, "attack")
    assert task.make().spec.id == "BigTetris-Moves-v0"


def test_a_games_attack_is_the_sum_of_what_the_environment_reports():
    agent = tetris_agents.load("bcts")
    env = gym.make("BigTetris-Moves-v0", rules="guideline", max_pieces=500, extra_info=["attack"])
    expected = []
    for game in range(2):
        env.reset(seed=game_seed(4, game))
        expected.append(sum(env.step(agent.act(env))[4]["attack"] for _ in range(500)))
    evaluation = tetris_agents.evaluate("bcts", "attack", games=2, seed=4)
    assert evaluation.totals() == expected
    assert evaluation.mean == evaluation.attack_mean == np.mean(expected) > 0
    assert evaluation.attack_per_piece == sum(expected) / 1000


def test_the_command_ranks_by_attack(bigtetris):
    arguments = ["evaluate", "random", "bcts", "--task", "attack", "--games", 3, "--max-pieces", 200]
    report = json.loads(bigtetris(*arguments, "--json").out)
    weak, strong = report["agents"]
    assert strong["attack_mean"] == pytest.approx(np.mean(strong["results"]["attack"]))
    standard_error = np.std(strong["results"]["attack"], ddof=1) / 3**0.5
    assert strong["attack_ci95"] == pytest.approx(4.303 * standard_error, rel=1e-3)
    [pair] = report["comparisons"]
    assert pair["difference_mean"] == pytest.approx(strong["attack_mean"] - weak["attack_mean"])
    _, *lines = bigtetris(*arguments).out.splitlines()
    assert any(f"{strong['attack_mean']:.1f} ± {strong['attack_ci95']:.1f}" in line for line in lines)
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("flag", ["--nodes", "--think-ms"])
def test_a_budget_that_no_agent_has_is_pointed_out(bigtetris, flag):
    with pytest.warns(UserWarning, match="=50 has no effect"):
        tetris_agents.evaluate("random", "attack", games=1, **{flag[2:].replace("-", "_"): 50})
    assert bigtetris("evaluate", "random", "--task", "attack", flag, -1).status == 2


def test_cma_trains_for_the_tasks_attack():
    task, weights = TASKS["attack"], tetris_agents.load("bcts").weights_for(PRESETS["guideline"])
    expected = tetris_agents.evaluate("bcts", "attack", games=2, actions="placements").totals()
    assert trials.play(weights, task, [game_seed(0, 0), game_seed(0, 1)]).attack == sum(expected) > 0
