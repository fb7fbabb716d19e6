"""`agent.act(batch)` gives each game the action that it would get alone."""

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor

import tetris_agents
from tetris_agents.agent import as_agent
from tetris_env.vector import TetrisVectorEnv

KEYS, PLACEMENTS = "tetris_env:BigTetris-v0", "tetris_env:BigTetris-Placement-v0"
COUNT = 3


class FewestHoles(tetris_agents.PlacementAgent):
    def rate(self, game):
        values = game.afterstate_features(["holes", "landing_height"]) @ [-4, -1]
        return np.where(game.action_masks("placements"), values, -np.inf)


class Searcher(tetris_agents.Agent):
    """It plays on the environment that it is given, and puts the game back."""

    def act(self, environment):
        core, rewards = environment.unwrapped, {}
        root = core.clone_state()
        for placement in core.placements():
            rewards[placement.action] = core.step(placement.action)[1]
            core.restore_state(root)
        return max(rewards, key=rewards.get)


def alone(agent, env_id, seed, steps, **keywords):
    env, actions = gym.make(env_id, **keywords), []
    env.reset(seed=seed)
    for _ in range(steps):
        actions.append(0 if env.unwrapped.game.over else agent.act(env))
        if env.unwrapped.ended:
            env.reset()
        else:
            env.step(actions[-1])
    return actions


def together(agent, batch, steps):
    actions = []
    for _ in range(steps):
        actions.append(agent.act(batch))
        assert actions[-1].dtype == np.int64
        batch.step(actions[-1])
    batch.close()
    return np.transpose(actions).tolist()


@pytest.mark.parametrize(
    ("agent", "env_id", "keywords"),
    [
        ("bcts", PLACEMENTS, {"rules": "guideline", "garbage_every": 1}),
        ("search", PLACEMENTS, {"rules": "guideline"}),
        ("best", PLACEMENTS, {"rules": "research", "piece_set": "SZ"}),
        ("bcts", KEYS, {"rules": "guideline"}),
        ("ppo", KEYS, {"rules": "big"}),
        (FewestHoles, PLACEMENTS, {"rules": "mini"}),
        (FewestHoles, KEYS, {"rules": "mini"}),
        (Searcher, PLACEMENTS, {"rules": "mini"}),
        (
            lambda seen: int((seen["features"] + 99 * seen["valid"]).argmax()),
            PLACEMENTS,
            {"rules": "mini", "obs_type": "afterstates", "afterstate_features": ["reward"]},
        ),
    ],
)
def test_a_native_batch(agent, env_id, keywords):
    agent = tetris_agents.load(agent) if isinstance(agent, str) else as_agent(agent)
    batch = gym.make_vec(env_id, COUNT, **keywords)
    batch.reset(seed=5)
    assert together(agent, batch, 60) == [alone(agent, env_id, 5 + i, 60, **keywords) for i in range(COUNT)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(PLACEMENTS, COUNT)),
        lambda: gym.make_vec(PLACEMENTS, COUNT, "sync"),
        pytest.param(
            lambda: gym.make_vec(PLACEMENTS, COUNT, "async", vector_kwargs={"context": "spawn"}),
            marks=pytest.mark.slow,
        ),
        lambda: VecMonitor(tetris_agents.make_sb3_vec_env(PLACEMENTS, COUNT, seed=5)),
        lambda: make_vec_env(PLACEMENTS, COUNT, seed=5),
        pytest.param(
            lambda: make_vec_env(PLACEMENTS, COUNT, 5, vec_env_cls=SubprocVecEnv), marks=pytest.mark.slow
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_other_batches(make):
    agent, batch = tetris_agents.load("bcts"), make()
    batch.reset(**({"seed": 5} if isinstance(batch, gym.vector.VectorEnv) else {}))
    assert together(agent, batch, 8) == [alone(agent, PLACEMENTS, 5 + i, 8) for i in range(COUNT)]


def test_a_built_in_agent_takes_the_batch_whole(monkeypatch):
    monkeypatch.delattr(TetrisVectorEnv, "single_envs")
    batch = gym.make_vec(PLACEMENTS, 50)
    batch.reset(seed=0)
    assert batch.action_masks()[range(50), tetris_agents.load("best").act(env=batch)].all()


def test_what_cannot_be_played_is_refused():
    agent = tetris_agents.load("bcts")
    with pytest.raises(gym.error.ResetNeeded):
        agent.act(gym.make_vec(PLACEMENTS, 2))
    with pytest.raises(ValueError, match="CartPole"):
        agent.act(gym.make_vec("CartPole-v1", 2, "sync"))
    with pytest.raises(ValueError, match="CartPole"):
        agent.act(gym.make_vec("CartPole-v1", 2))


def test_a_mixin_without_act_does_not_hide_that_of_the_next_base():
    class Named(tetris_agents.Agent):
        name = "named"

    class Level(Named, tetris_agents.PlacementAgent):
        def rate(self, game):
            return np.where(game.action_masks("placements"), 0.0, -np.inf)

    envs = gym.make_vec("BigTetris-Placement-v0", 2)
    envs.reset(seed=0)
    assert Level().act(envs).tolist() == [0, 0]
