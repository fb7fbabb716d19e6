"""The shipped weights."""

import os
import subprocess
import sys

import gymnasium as gym
import pytest

import tetris_agents
from tetris_agents.shipped import SHIPPED_FOLDER, best_weights
from tetris_agents.weights import load_weights
from tetris_env import PRESETS, TASKS


@pytest.mark.parametrize("path", sorted(SHIPPED_FOLDER.glob("*.json")), ids=lambda path: path.name)
def test_each_file_holds_its_command(path):
    assert load_weights(path).command.startswith("bigtetris train")


def test_together_they_stay_under_ten_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED_FOLDER.glob("*.json")) < 10_000_000


@pytest.mark.parametrize(
    ("task", "games", "max_pieces", "least"),
    [
        ("big", 1, 500, 95),
        ("big-score", 3, 1_000, 6_500),
        ("big-flood", 3, 6_000, 1_700),
        pytest.param("research-10x10", 60, 20_000, 5_500, marks=pytest.mark.slow),
        ("research-10x20", 1, 100_000, 39_990),
        ("sz", 60, None, 330),
    ],
)
def test_best_is_strong_on_each_task(task, games, max_pieces, least):
    evaluation = tetris_agents.evaluate("best", task, games, seed=1, max_pieces=max_pieces)
    assert getattr(evaluation, f"{TASKS[task].measure}_mean") >= least


def test_best_picks_its_weights_by_the_rules_but_not_by_the_timers():
    rules = TASKS["big-score"].rules
    assert best_weights(rules.replace(gravity_steps=0)) is best_weights(rules)
    assert best_weights(rules.replace(width=21)) is best_weights(PRESETS["mini"]) is not best_weights(rules)


@pytest.mark.slow
@pytest.mark.parametrize("preview", [0, 1])
def test_search_lasts_longer_than_best(preview):
    rules = {"width": 6, "height": 8, "preview": preview}
    best, search = (
        tetris_agents.evaluate(name, "research-10x10", 150, env_kwargs=rules) for name in ("best", "search")
    )
    assert search.lines_mean - search.lines_ci95 > best.lines_mean + best.lines_ci95


@pytest.mark.parametrize("gravity_steps", [4, pytest.param(0, marks=pytest.mark.slow)])
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", ["bcts", "best", "search", "ppo"])
def test_each_kind_of_agent_plays_every_preset_by_keys(name, preset, gravity_steps):
    rules = PRESETS[preset].replace(gravity_steps=gravity_steps)
    evaluation = tetris_agents.evaluate(
        name, "big", 5, actions="keys", max_pieces=100, env_kwargs={"rules": rules}
    )
    assert evaluation.game_overs <= (2 if preset == "mini" else 0)
    unfinished_rows = 14 if preset == "nes" else 8  # There, best and search pile up for four-row clears.
    for game in evaluation.results:
        assert game.decisions < 12 * game.pieces
        assert game.ending == "game_over" or (
            game.pieces == 100 and game.lines >= 400 / rules.width - unfinished_rows
        )


@pytest.mark.parametrize("preset", PRESETS)
def test_random_plays_every_preset_to_its_end(preset):
    assert tetris_agents.evaluate("random", games=2, env_kwargs={"rules": preset}).game_overs == 2


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "most_lost"), [("compact", 2), ("mini", 8)])
def test_ppo_lasts_on_the_presets_without_hidden_rows(preset, most_lost):
    evaluation = tetris_agents.evaluate("ppo", max_pieces=500, env_kwargs={"rules": preset})
    assert evaluation.game_overs <= most_lost


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "task", "pieces"),
    [
        ("bcts", "big", 4),
        ("best", "research-10x10", 4),
        ("best", "big-storm", 7),
        ("best", "nes", 4),
        ("search", "sz", 2),
        ("ppo", "big", 2),
        ("rival", "attack", 8),
    ],
)
def test_an_agent_plays_the_same_with_the_jit_off_and_needs_no_torch(name, task, pieces):
    program = f"""
import sys, tetris_agents, tetris_env
agent = tetris_agents.load({name!r}, nodes=150)
env = tetris_env.TASKS[{task!r}].make(max_pieces={pieces}).unwrapped
env.reset(seed=0)
agent.play_out(env, 1000)
assert env.game.pieces == {pieces} and "torch" not in sys.modules
print(env.clone_state().to_dict())
"""
    off, on = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"NUMBA_DISABLE_JIT": flag})
        for flag in "10"
    )
    assert off == on


@pytest.mark.parametrize("name", ["best", "random"])
def test_given_an_environments_game_an_agent_returns_that_environments_actions(name):
    env, agent = gym.make("BigTetris-Placement-v0"), tetris_agents.load(name)
    env.reset(seed=0)
    for seed in range(20):
        actions = [agent.reset(seed) or agent.act(each) for each in (env, env.unwrapped.game)]
        assert actions[0] == actions[1]
        env.step(actions[0])


def test_ppo_refuses_a_game_by_placements():
    env = gym.make("BigTetris-Placement-v0")
    env.reset(seed=0)
    with pytest.raises(ValueError, match="presses keys"):
        tetris_agents.load("ppo").act(env.unwrapped.game)
