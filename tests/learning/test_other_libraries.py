"""TorchRL, RL Baselines3 Zoo and SB3's own wrappers, used as the manual says."""

import json
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from tetris_agents import evaluate, make_sb3_vec_env
from tetris_env.env import OBS_TYPES

KEYS, PLACEMENTS, MOVES = "BigTetris-v0", "BigTetris-Placement-v0", "BigTetris-Moves-v0"
TINY = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "seed": 0}


@pytest.mark.parametrize("env_id", [KEYS, PLACEMENTS, MOVES])
@pytest.mark.parametrize("obs_type", OBS_TYPES)
def test_torchrl_plays_the_same_game(env_id, obs_type):
    from torchrl.envs import GymEnv, check_env_specs

    keywords = {"rules": "guideline", "obs_type": obs_type}
    env = GymEnv(env_id, categorical_action_encoding=True, **keywords)
    check_env_specs(env)
    env.set_seed(3)
    rollout, plain = env.rollout(2_000), gym.make(env_id, **keywords)
    plain.reset(seed=3), plain.reset()  # `set_seed` resets too.
    steps = [plain.step(action) for action in rollout["action"].tolist()]
    np.testing.assert_allclose(rollout["next", "reward"][:, 0], [step[1] for step in steps], rtol=1e-6)
    assert rollout["next", "terminated"][:, 0].tolist() == [step[2] for step in steps] and steps[-1][2]


def test_torchrl_takes_the_native_batch():
    from torchrl.envs import GymWrapper

    keywords = {"rules": "basic", "obs_type": "features", "autoreset_mode": "same_step"}
    env = GymWrapper(gym.make_vec(PLACEMENTS, 4, **keywords), categorical_action_encoding=True)
    env.set_seed(3)
    rollout, plain = env.rollout(60, break_when_any_done=False), gym.make_vec(PLACEMENTS, 4, **keywords)
    plain.reset(seed=3), plain.reset()
    steps = [plain.step(actions) for actions in rollout["action"].T.numpy()]
    np.testing.assert_allclose(rollout["next", "reward"][..., 0].T, [step[1] for step in steps], rtol=1e-6)
    assert rollout["next", "terminated"].sum() == np.sum([step[2] for step in steps]) >= 4


def test_torchrl_trains_with_the_mask():
    from tensordict.nn import TensorDictModule
    from torchrl.collectors import Collector
    from torchrl.data import Binary
    from torchrl.envs import DTypeCastTransform, GymEnv, default_info_dict_reader
    from torchrl.modules import QValueActor
    from torchrl.objectives import DQNLoss, HardUpdate

    torch.manual_seed(0)
    keywords = {"rules": "basic", "obs_type": "features", "extra_info": ["action_mask"]}
    env = GymEnv(PLACEMENTS, categorical_action_encoding=True, **keywords)
    env.set_info_dict_reader(default_info_dict_reader(["action_mask"], [Binary(40)]))
    env = env.append_transform(DTypeCastTransform(torch.int8, torch.bool, in_keys=["action_mask"]))
    network = torch.nn.Linear(env.observation_spec["observation"].shape[0], 40)
    values = TensorDictModule(network, ["observation"], ["action_value"])
    actor = QValueActor(values, spec=env.action_spec, action_mask_key="action_mask")
    loss = DQNLoss(actor, action_space=env.action_spec)
    HardUpdate(loss, value_network_update_interval=100)
    optimizer, losses = torch.optim.Adam(loss.parameters(), 0.02), []
    (batch,) = Collector(env, actor, frames_per_batch=200, total_frames=200)
    assert (
        batch["action_mask"].gather(1, batch["action"][:, None]).all() and batch["next", "terminated"].any()
    )
    for _ in range(30):
        optimizer.zero_grad()
        losses.append(loss(batch)["loss"])
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < losses[0] / 2


@pytest.mark.slow
def test_a_model_from_the_zoo_can_be_evaluated(tmp_path, bigtetris):
    settings = Path(__file__).parents[2] / "scripts" / "zoo_ppo.yml"
    command = f"-m rl_zoo3.train --algo ppo --env {KEYS} --gym-packages tetris_env -n 8192 --eval-freq 8192"
    command += " --env-kwargs obs_type:'features' --seed 0"
    subprocess.run([sys.executable, *command.split(), "--conf", settings], cwd=tmp_path, check=True)
    model = tmp_path / "logs" / "ppo" / f"{KEYS}_1" / "best_model.zip"
    report = json.loads(bigtetris("evaluate", model, "--trust-pickle", "--games", 2, "--json").out)
    expected = evaluate(PPO.load(model), games=2, env_kwargs={"obs_type": "features"})
    assert report["results"]["decisions"] == [result.decisions for result in expected.results]


@pytest.mark.parametrize(
    ("obs_type", "policy", "wrap"),
    [
        ("features", "MlpPolicy", lambda env: VecNormalize(VecFrameStack(env, 2))),
        ("pixels", "CnnPolicy", lambda env: VecNormalize(VecFrameStack(env, 2), norm_obs=False)),
        ("afterstates", "MultiInputPolicy", lambda env: VecNormalize(env, norm_obs_keys=["features"])),
        ("board", "MultiInputPolicy", lambda env: VecNormalize(env, norm_obs_keys=["board"])),
    ],
)
def test_the_observations_that_sb3s_wrappers_take(obs_type, policy, wrap):
    def make():
        return make_sb3_vec_env(KEYS, 2, rules="basic", obs_type=obs_type, max_episode_steps=5)

    episodes = PPO(policy, wrap(make()), **TINY).learn(32).ep_info_buffer
    assert [episode["l"] for episode in episodes] == [5] * 6
    if policy == "MultiInputPolicy":
        with pytest.raises((AssertionError, TypeError)):
            VecFrameStack(make(), 2)


def test_a_model_of_stacked_frames_is_evaluated_under_gymnasiums_wrappers():
    keywords = {"rules": "basic", "obs_type": "features"}
    stacked = VecFrameStack(make_sb3_vec_env(PLACEMENTS, 1, seed=2**64, **keywords), 3)
    model = PPO("MlpPolicy", stacked, **TINY | {"seed": None})
    observation, done, steps = stacked.reset(), False, []
    while not done:
        steps.append(observation[0].copy())
        observation, _, (done,), _ = stacked.step(model.predict(observation, deterministic=True)[0])
    shown, predict = [], model.policy.predict
    model.policy.predict = lambda seen, *rest: (shown.append(seen), predict(seen, *rest))[1]
    wrappers = [
        lambda env: gym.wrappers.FrameStackObservation(env, 3, padding_type="zero"),
        gym.wrappers.FlattenObservation,
    ]
    evaluate(model, games=1, env_kwargs=keywords, wrappers=wrappers)
    np.testing.assert_equal(shown, steps)
