"""`load`, and the agents that wrap a caller's policy."""

import pickle
import sys

import gymnasium as gym
import numpy as np
import pytest

import tetris_agents
from tetris_agents.agent import as_agent
from tetris_agents.loading import AGENT_NAMES
from tetris_agents.placement.models import linear_weights
from tetris_agents.weights import Weights, save_weights
from tetris_env import Action, Game


def started(env_id="BigTetris-v0", **keywords):
    env = gym.make(env_id, **keywords)
    env.reset(seed=0, options={"queue": "O"})
    return env


@pytest.mark.filterwarnings("ignore:rival is made for")
@pytest.mark.parametrize("name", AGENT_NAMES)
def test_a_built_in_agent_acts_and_survives_pickling(name):
    agent, env = tetris_agents.load(name.upper()), started()
    assert agent.name == name
    assert agent.act(env) in env.action_space
    copy = pickle.loads(pickle.dumps(agent))
    for each in (agent, copy):
        each.reset(5)
    assert copy.act(env) == agent.act(env)


@pytest.mark.parametrize("name", AGENT_NAMES)
def test_an_agent_refuses_other_games(name):
    for env in (gym.make("CartPole-v1"), gym.make_vec("CartPole-v1", 2, "sync")):
        with pytest.raises(ValueError, match="BigTetris-v0"):
            tetris_agents.load(name).act(env)


def test_a_file_and_a_run_folder(tmp_path):
    folder, env = tmp_path / "mon résultat", started("BigTetris-Placement-v0")
    folder.mkdir()
    with pytest.raises(ValueError, match="holds no weights"):
        tetris_agents.load(folder)
    save_weights(folder / "latest.json", linear_weights({"edge_cells": 1}))
    assert tetris_agents.load(folder).act(env) == 18
    save_weights(folder / "best.json", linear_weights({"edge_cells": -1}))
    assert tetris_agents.load(str(folder)).act(env) == 0
    assert tetris_agents.load(folder / "latest.json").act(env) == 18


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (linear_weights({"hole": 1}), "Did you mean 'holes'"),
        (Weights("linear", {"weights": np.zeros(2)}, {"features": ["holes"]}), "shape"),
        (Weights("linear", {"weights": np.zeros(2)}), "features"),
        (Weights("value", {"codes": np.zeros((2, 32))}, {"width": 10, "height": 10}), "shape"),
        (Weights("value", {"codes": np.zeros((760, 5))}, {"width": 10, "height": 10}), "multiple of 32"),
        (Weights("value", {}, {"width": 10, "height": 99}), "height"),
        (Weights("tree", {}), "tree"),
    ],
)
def test_unusable_weights_are_refused_at_once(tmp_path, weights, message):
    save_weights(tmp_path / "odd.json", weights)
    with pytest.raises(ValueError, match=rf"odd\.json.*{message}"):
        tetris_agents.load(tmp_path / "odd.json")


def test_ones_own_module(tmp_path, monkeypatch):
    (tmp_path / "my_dropper.py").write_text("def policy(observation):\n    return 6\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    assert tetris_agents.load("my_dropper:policy").act(started()) == Action.HARD_DROP
    with pytest.raises(ValueError, match="Did you mean 'policy'"):
        tetris_agents.load("my_dropper:polcy")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bctss", "Did you mean 'bcts'"),
        ("", "Unknown"),
        ("no_such:thing", "cannot be imported"),
        ("os:sep", "policy"),
    ],
)
def test_unknown_agents(name, message):
    with pytest.raises(ValueError, match=message):
        tetris_agents.load(name)


def test_a_function_sees_the_environments_observation_and_must_return_an_action():
    env = started(obs_type="features")
    assert as_agent(lambda observation: np.int8(observation in env.observation_space)).act(env) == 1
    with pytest.raises(ValueError, match="whole number"):
        as_agent(lambda observation: 0.5).act(env)


def test_a_model_gets_masks_and_is_checked_against_the_spaces():
    env = started("BigTetris-Placement-v0", obs_type="features")

    class Model:
        observation_space, action_space = env.observation_space, env.action_space

        def predict(self, observation, action_masks=None):
            return np.flatnonzero(action_masks)[-1], None

    assert as_agent(Model()).act(env) == 18
    with pytest.raises(ValueError, match="obs_type='board'"):
        as_agent(Model()).act(started("BigTetris-Placement-v0"))
    with pytest.raises(ValueError, match="80 actions"):
        as_agent(Model()).act(started(obs_type="features"))


def test_a_sampling_model_repeats_its_game_and_leaves_torchs_stream_alone():
    torch = pytest.importorskip("torch")

    class Model:
        def predict(self, observation):
            return torch.randint(7, ()).numpy(), None

    agent, game, before = as_agent(Model()), Game(), torch.get_rng_state()
    runs = []
    for seed in (1, 1, 2):
        agent.reset(seed)
        runs.append([agent.act(game) for _ in range(12)])
    assert runs[0] == runs[1] != runs[2]
    assert torch.equal(torch.get_rng_state(), before)


def test_suggestions_are_the_best_placements_in_order():
    env = gym.make("BigTetris-v0", width=6)
    env.reset(options={"board": ["##..##"] * 2, "queue": "O"})
    first, second = tetris_agents.load("bcts").suggest(env, 2)
    assert (first.cells, first.hold) == (((38, 2), (38, 3), (39, 2), (39, 3)), False)
    assert first.value > second.value
    assert tetris_agents.load("random").suggest(env) == []
