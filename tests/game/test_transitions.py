"""`tetris_agents.transitions`: a replay as the steps of an environment."""

import json

import gymnasium as gym
import numpy as np
import pytest
from game_rig import FIXTURES

from tetris_agents import transitions
from tetris_env import Action
from tetris_env.tasks import ENV_IDS


@pytest.mark.parametrize("actions", ENV_IDS)
@pytest.mark.parametrize(
    "keywords",
    [
        {},
        pytest.param({"obs_type": "pixels", "reward": "score"}, marks=pytest.mark.slow),
        pytest.param({"obs_type": "afterstates", "afterstate_features": ["lines"]}, marks=pytest.mark.slow),
    ],
)
def test_they_are_what_the_environment_gives(bigtetris, tmp_path, actions, keywords):
    path = tmp_path / "game.json"
    bigtetris(
        "watch",
        "random",
        "--rules",
        "guideline",
        "--actions",
        actions,
        "--seed",
        3,
        "--headless",
        "--record",
        path,
    )
    env = gym.make(ENV_IDS[actions], rules="guideline", **keywords)
    expected, _ = env.reset(seed=3)
    for observation, action, reward, terminated in transitions(path, **keywords):
        np.testing.assert_equal(observation, expected)
        expected, *outcome, _, _ = env.step(action)
        assert [reward, terminated] == outcome
    assert terminated


@pytest.mark.parametrize(
    "flags",
    ["--rules big", "--rules nes --start-level 15", "--rules guideline --difficulty easy --repeat-rate 3"],
)
@pytest.mark.parametrize("obs_type", ["board", pytest.param("features", marks=pytest.mark.slow)])
def test_a_humans_game_is_an_episode_by_frames(play, tmp_path, flags, obs_type):
    path = tmp_path / "game.json"
    player = play(*flags.split(), "--height", 8, "--record", path)
    player.tap("enter c up")
    player.hold("left")
    player.wait(700)
    player.let_go("left")
    player.lose()
    player.quit()
    document = json.loads(path.read_text())
    env = gym.make(document["environment"], rules=document["rules"], obs_type=obs_type)
    expected, _ = env.reset(seed=document["seed"])
    for observation, action, reward, terminated in transitions(path, obs_type):
        np.testing.assert_equal(observation, expected)
        assert observation in env.observation_space and action in env.action_space
        expected, *outcome, _, _ = env.step(action)
        assert [reward, terminated] == outcome
    assert terminated and env.unwrapped.game.scene() == player.scene


def test_a_fall_by_the_clock_of_version_1_is_no_key():
    steps = list(transitions(FIXTURES / "replay-v1-resumed.json"))[:3]
    assert [step.action for step in steps] == [Action.NOOP] * 3
    assert [step.observation["position"][0] for step in steps] == [20, 21, 22]


@pytest.mark.parametrize("name", ["keys", "placements", "resumed"])
def test_version_1_replays_give_their_score(name):
    path = FIXTURES / f"replay-v1-{name}.json"
    document = json.loads(path.read_text())
    before = document["start"]["score"] if document["start"] else 0
    assert (
        sum(step.reward for step in transitions(path, reward="score")) == document["result"]["score"] - before
    )


@pytest.mark.parametrize(
    ("moves", "message"),
    [(lambda moves: f"{moves} P0", "changed or damaged"), (lambda moves: f"N {moves}", "both")],
)
def test_a_replay_that_would_mislead_is_refused_before_its_first_step(tmp_path, moves, message):
    document = json.loads((FIXTURES / "replay-v1-placements.json").read_text())
    (tmp_path / "game.json").write_text(json.dumps(document | {"moves": moves(document["moves"])}))
    with pytest.raises(ValueError, match=message):
        transitions(tmp_path / "game.json")
