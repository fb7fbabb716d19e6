"""An SB3 `.zip`, opened with `trust_pickle`; and a user's own network, saved as weights."""

import json
import pickle
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from torch import nn

from tetris_agents import KeyPolicy, PlacementPolicy, evaluate, load, make_sb3_vec_env, save_network

KEYS, PLACEMENTS = "BigTetris-v0", "BigTetris-Placement-v0"
BASIC = {"rules": "basic"}
FEATURES = ["lines", "holes", "bumpiness", "height_sum"]
SMALL_BUFFER = {"buffer_size": 10}
FIXTURES = Path(__file__).parent / "fixtures"


def results(policy, **options):
    options["env_kwargs"] = BASIC | options.get("env_kwargs", {})
    return evaluate(policy, games=2, max_pieces=8, **options).results


@pytest.mark.parametrize(
    ("algorithm", "policy", "env_id", "keywords", "settings"),
    [
        (PPO, "MultiInputPolicy", KEYS, {"obs_type": "board"}, {}),
        (PPO, KeyPolicy, KEYS, {"obs_type": "afterstates", "afterstate_features": FEATURES}, {}),
        (A2C, "CnnPolicy", KEYS, {"obs_type": "pixels"}, {}),
        (DQN, "MlpPolicy", PLACEMENTS, {"obs_type": "features"}, SMALL_BUFFER),
        (QRDQN, "MlpPolicy", PLACEMENTS, {"obs_type": "features"}, SMALL_BUFFER),
        (TRPO, "MlpPolicy", KEYS, {"obs_type": "features"}, {}),
        (ARS, "MlpPolicy", PLACEMENTS, {"obs_type": "features"}, {"zero_policy": False}),
        (RecurrentPPO, "MlpLstmPolicy", KEYS, {"obs_type": "features"}, {}),
        (MaskablePPO, PlacementPolicy, PLACEMENTS, {"obs_type": "afterstates"}, {}),
    ],
)
def test_the_algorithm_and_the_observation_are_inferred(
    tmp_path, algorithm, policy, env_id, keywords, settings
):
    model = algorithm(policy, gym.make(env_id, **BASIC, **keywords), seed=0, **settings)
    model.save(path := tmp_path / "model.zip")
    agent = load(path, trust_pickle=True)
    assert (type(agent.player.model), agent.env_kwargs) == (algorithm, keywords)
    assert results(path, trust_pickle=True) == results(model, env_kwargs=keywords)


def flattened(env):
    return gym.wrappers.FlattenObservation(env)


def test_a_model_plays_under_the_wrappers_of_its_training(bigtetris, tmp_path):
    model = MaskablePPO(
        "MlpPolicy", flattened(gym.make(PLACEMENTS, **BASIC)), n_steps=16, batch_size=16
    ).learn(16)
    model.save(path := tmp_path / "model.zip")
    flags = ["--trust-pickle", "--rules", "basic", "--max-pieces", 8]
    assert "under FlattenObservation" in bigtetris("evaluate", path, *flags).err
    flags += ["--wrapper", "gymnasium.wrappers:FlattenObservation"]
    report = json.loads(bigtetris("evaluate", path, *flags, "--games", 2, "--json").out)
    assert report["results"]["pieces"] == [result.pieces for result in results(model, wrappers=[flattened])]
    assert "pieces 8" in bigtetris("watch", path, *flags, "--headless", "--seed", 0).out
    with pytest.raises(ValueError, match="under these rules and wrappers"):
        results(model, wrappers=[flattened], env_kwargs={"obs_type": "features"})


def test_a_model_is_not_shown_other_features_of_the_same_number(tmp_path):
    keywords = {"obs_type": "afterstates", "afterstate_features": ["reward", "holes"], "reward": "score"}
    env = make_sb3_vec_env(PLACEMENTS, 2, **BASIC, **keywords)
    model = MaskablePPO(PlacementPolicy, env, n_steps=8, batch_size=16).learn(16)
    model.save(path := tmp_path / "model.zip")
    assert results(path, trust_pickle=True) == results(model, env_kwargs=keywords)
    for change in ({"afterstate_features": ["holes", "reward"]}, {"reward": "lines"}):
        with pytest.raises(ValueError, match=r"other afterstate features.*'reward', 'holes'"):
            results(model, env_kwargs=keywords | change)


def test_no_pickle_is_opened_without_trust(bigtetris, tmp_path, monkeypatch):
    PPO("MlpPolicy", gym.make(KEYS, obs_type="features")).save(path := tmp_path / "model.zip")
    monkeypatch.setattr(zipfile, "ZipFile", None)
    for command in ("evaluate", "watch"):
        finished = bigtetris(command, path)
        assert finished.status == 2 and "add --trust-pickle" in finished.err
    with pytest.raises(ValueError, match="trust_pickle must be true or false"):
        load(path, trust_pickle="no")


def test_a_zip_that_is_no_model_is_named(tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK")
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    for name in ("cut.zip", "empty.zip"):
        with pytest.raises(ValueError, match=f"{name} cannot be opened as an SB3 model"):
            load(tmp_path / name, trust_pickle=True)


def test_a_saved_network_rates_as_torch_does(tmp_path, bigtetris):
    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 8, bias=False), nn.ReLU(), nn.Linear(8, 1)
    )
    save_network(path := tmp_path / "mine.json", network, FEATURES, scales=[1, 2, 4, 8], rules="basic")
    agent, batch = pickle.loads(pickle.dumps(load(path))), gym.make_vec(PLACEMENTS, 4, **BASIC)
    batch.reset(seed=0)
    for _ in range(30):
        inputs = torch.as_tensor(batch.afterstate_features(FEATURES)) / torch.tensor([1, 2, 4, 8])
        expected = np.where(batch.action_masks(), network(inputs)[..., 0].detach(), -np.inf)
        np.testing.assert_allclose([agent.rate(env.game) for env in batch.single_envs()], expected, atol=1e-5)
        actions = agent.act(batch)
        np.testing.assert_allclose(expected[range(4), actions], expected.max(axis=1), atol=1e-5)
        batch.step(actions)
    assert "--rules basic" in bigtetris("evaluate", path, "--games", 1, "--max-pieces", 1).err
    bigtetris("watch", path, "--headless", "--max-pieces", 1, "--record", tmp_path / "game.json")
    assert json.loads((tmp_path / "game.json").read_text())["rules"]["width"] == 10


def test_version_1_of_such_weights_still_plays():
    found = evaluate(FIXTURES / "afterstate-v1.json", games=2, max_pieces=500, env_kwargs=BASIC)
    assert [result.lines for result in found.results] == [186, 166]


@pytest.mark.parametrize(
    ("network", "keywords", "message"),
    [
        (nn.Sequential(nn.Linear(3, 1)), {}, "does not suit inputs"),
        (nn.Sequential(nn.Linear(4, 2)), {}, "must have 1 outputs"),
        (nn.Sequential(nn.Linear(4, 1), nn.Sigmoid()), {}, "Sigmoid"),
        (nn.Sequential(nn.Linear(4, 1), nn.ReLU(), nn.Tanh()), {}, "Tanh layer there"),
        (nn.Linear(4, 1), {}, "Sequential"),
        (nn.Sequential(nn.Linear(4, 1)), {"scales": [1, 0, 1, 1]}, "scales"),
        (nn.Sequential(nn.Linear(4, 1)), {"scales": [1, np.nan, 1, 1]}, "not finite"),
        (nn.Sequential(nn.Linear(1, 1)), {"features": ["reward"]}, "differs between environments"),
    ],
)
def test_a_network_that_would_play_otherwise_is_not_saved(tmp_path, network, keywords, message):
    with pytest.raises(ValueError, match=message):
        save_network(tmp_path / "mine.json", network, **({"features": FEATURES} | keywords))
    assert not list(tmp_path.iterdir())
