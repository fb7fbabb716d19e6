"""A user's SB3 model is shown what it saw in training, or refused by name."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from tetris_agents import PlacementPolicy, evaluate, make_sb3_vec_env
from tetris_agents.agent import as_agent
from tetris_agents.evaluation.games import game_seed
from tetris_agents.torch_stream import TorchStream

KEYS, PLACEMENTS = "BigTetris-v0", "BigTetris-Placement-v0"
FEATURES = {"rules": "basic", "obs_type": "features"}
TINY = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "seed": 0}


def evaluated(model, games=3, **env_kwargs):
    evaluation = evaluate(model, games=games, max_pieces=60, env_kwargs=FEATURES | env_kwargs)
    return [(result.pieces, result.decisions) for result in evaluation.results]


def actions_of(policy, seed):
    """`policy(env, observation)` plays one game."""
    env, actions = gym.make(PLACEMENTS, **FEATURES), []
    observation, _ = env.reset(seed=seed)
    while not env.unwrapped.ended:
        actions.append(int(policy(env, observation)))
        observation = env.step(actions[-1])[0]
    return actions


def test_a_recurrent_model_carries_its_state_within_a_game_only():
    model = RecurrentPPO("MlpLstmPolicy", gym.make(PLACEMENTS, **FEATURES), **TINY)
    agent, states = as_agent(model), []

    def by_hand(_, observation):
        action, state = model.predict(observation, states[-1], deterministic=True)
        states.append(state)
        return action

    for seed in range(3):
        states.append(None)
        played = actions_of(lambda env, _: agent.act(env), seed)
        assert played == actions_of(by_hand, seed)
    assert played != actions_of(lambda _, seen: model.predict(seen, deterministic=True)[0], seed)
    states.append(None)
    assert evaluated(model, 2)[1][1] == len(actions_of(by_hand, game_seed(0, 1)))


@pytest.fixture
def normalized():
    env = VecNormalize(make_sb3_vec_env(PLACEMENTS, 4, seed=0, **FEATURES))
    return PPO("MlpPolicy", env, **TINY).learn(128)


def test_vec_normalize_is_applied_and_its_statistics_stay(normalized):
    env, agent = normalized.env, as_agent(normalized)
    mean = env.obs_rms.mean.copy()
    played = actions_of(lambda game, _: agent.act(game), 0)
    assert played == actions_of(
        lambda _, seen: normalized.predict(env.normalize_obs(seen), deterministic=True)[0], 0
    )
    assert played != actions_of(lambda _, seen: normalized.predict(seen, deterministic=True)[0], 0)
    assert env.training and (env.obs_rms.mean == mean).all()


def test_a_model_loaded_without_its_vec_normalize_is_refused(normalized, tmp_path):
    normalized.save(tmp_path / "model"), normalized.env.save(tmp_path / "statistics")
    with pytest.raises(ValueError, match=r"VecNormalize\.load"):
        evaluated(PPO.load(tmp_path / "model"))
    env = VecNormalize.load(tmp_path / "statistics", make_sb3_vec_env(PLACEMENTS, 4, **FEATURES))
    assert evaluated(PPO.load(tmp_path / "model", env)) == evaluated(normalized)


@pytest.mark.parametrize(
    ("wrap", "name"),
    [
        (lambda: gym.wrappers.FlattenObservation(gym.make(KEYS, rules="basic")), "FlattenObservation"),
        (lambda: gym.wrappers.NormalizeObservation(gym.make(KEYS, **FEATURES)), "NormalizeObservation"),
        (
            lambda: gym.wrappers.TransformObservation(gym.make(KEYS, **FEATURES), np.flip, None),
            "TransformObservation",
        ),
        (lambda: VecFrameStack(make_sb3_vec_env(KEYS, 2, **FEATURES), 3), "VecFrameStack"),
    ],
)
def test_a_wrapper_that_changes_observations_is_named(wrap, name):
    with pytest.raises(ValueError, match=f"trained under {name}.*Pass a function"):
        evaluated(PPO("MlpPolicy", wrap(), **TINY))


def test_a_saved_model_of_flattened_observations_is_recognised(tmp_path):
    PPO("MlpPolicy", gym.wrappers.FlattenObservation(gym.make(KEYS, rules="basic")), **TINY).save(
        tmp_path / "m"
    )
    with pytest.raises(ValueError, match="obs_type='board' under FlattenObservation"):
        evaluated(PPO.load(tmp_path / "m"), obs_type="board")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "wrap",
    [
        lambda: gym.wrappers.FlattenObservation(gym.make(KEYS, **FEATURES)),
        lambda: gym.wrappers.TransformReward(gym.make(KEYS, **FEATURES), abs),
        lambda: VecNormalize(make_sb3_vec_env(KEYS, 1, **FEATURES), norm_obs=False),
    ],
)
def test_wrappers_that_leave_observations_alone_make_no_difference(wrap):
    plain = PPO("MlpPolicy", gym.make(KEYS, **FEATURES), **TINY)
    assert evaluated(PPO("MlpPolicy", wrap(), **TINY)) == evaluated(plain)


@pytest.mark.parametrize(("obs_type", "key"), [("afterstates", "features"), ("board", "board")])
def test_our_policies_refuse_normalized_observations_by_name(obs_type, key):
    env = VecNormalize(make_sb3_vec_env(PLACEMENTS, 4, seed=0, obs_type=obs_type), norm_obs_keys=[key])
    with pytest.raises(ValueError, match="norm_obs=False"):
        MaskablePPO(PlacementPolicy, env, **TINY).learn(64)


@pytest.mark.filterwarnings("ignore")
def test_tracing_our_policies_is_an_error():
    env = make_sb3_vec_env(PLACEMENTS, 1, seed=0, obs_type="afterstates")
    policy = MaskablePPO(PlacementPolicy, env, **TINY).policy
    with pytest.raises(RuntimeError, match="cannot be traced"):
        torch.jit.trace(policy, (policy.obs_to_tensor(env.reset())[0],))


def test_sampling_on_another_device_is_seeded_and_leaves_its_stream_alone(monkeypatch):
    """A CPU generator stands in for the GPU's."""
    gpu, new_generator = torch.Generator().manual_seed(1), torch.Generator
    monkeypatch.setattr(torch, "Generator", lambda device: new_generator())
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda device: gpu.get_state())
    monkeypatch.setattr(torch.cuda, "set_rng_state", lambda state, device: gpu.set_state(state))
    model, before = SimpleNamespace(device=torch.device("cuda")), gpu.get_state()

    def draws(seed):
        stream = TorchStream(seed)
        for _ in range(3):
            with stream.in_use(model):
                number = torch.rand(1, generator=gpu).item()
            yield number

    assert list(draws(1)) == list(draws(1)) != list(draws(2))
    assert len(set(draws(1))) == 3 and gpu.get_state().equal(before)


def test_two_threads_evaluate_one_model_as_each_would_alone():
    model = RecurrentPPO("MlpLstmPolicy", gym.make(KEYS, **FEATURES), **TINY)

    def results(seed):
        return evaluate(model, games=3, seed=seed, max_pieces=5, env_kwargs=FEATURES).results

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(results, [1, 2])) == [results(1), results(2)]
