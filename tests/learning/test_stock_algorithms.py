"""SB3's algorithms and policies take every observation type as it is."""

from contextlib import closing

import gymnasium as gym
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

from tetris_agents import evaluate, make_sb3_vec_env
from tetris_env import Timing

FRAMES = "BigTetris-Frames-v0"
POLICIES = {
    "board": "MultiInputPolicy",
    "afterstates": "MultiInputPolicy",
    "features": "MlpPolicy",
    "pixels": "CnnPolicy",
}
BRIEFLY = {
    PPO: {"n_steps": 8, "batch_size": 8, "n_epochs": 1},
    MaskablePPO: {"n_steps": 8, "batch_size": 8, "n_epochs": 1},
    DQN: {"buffer_size": 64, "learning_starts": 4, "batch_size": 4},
}


@pytest.mark.parametrize("obs_type", POLICIES)
@pytest.mark.parametrize(
    ("algorithm", "env_id", "native"),
    [
        (PPO, "BigTetris-v0", True),
        (PPO, "BigTetris-Placement-v0", False),
        (DQN, "BigTetris-v0", False),
        (DQN, "BigTetris-Placement-v0", True),
        (MaskablePPO, "BigTetris-Placement-v0", True),
        (PPO, FRAMES, False),
        (DQN, FRAMES, False),
        (DQN, FRAMES, True),
        (MaskablePPO, FRAMES, True),
    ],
)
def test_it_learns_a_step_with_no_glue(algorithm, env_id, native, obs_type):
    kwargs = {"obs_type": obs_type, "max_episode_steps": 5}
    env = make_sb3_vec_env(env_id, 2, **kwargs) if native else gym.make(env_id, **kwargs)
    model = algorithm(POLICIES[obs_type], env, seed=0, device="cpu", **BRIEFLY[algorithm])
    before = torch.nn.utils.parameters_to_vector(model.policy.parameters())
    model.learn(16)
    after = torch.nn.utils.parameters_to_vector(model.policy.parameters())
    assert after.isfinite().all() and not torch.equal(before, after)
    assert {episode["l"] for episode in model.ep_info_buffer} == {5}


@pytest.mark.slow
def test_a_users_timing_reaches_sb3s_worker_processes():
    keywords = {"rules": "nes", "timing": Timing(frames_per_row=0.25, entry_delay=3, hard_drop=False)}
    env = make_vec_env(f"tetris_env:{FRAMES}", 2, seed=0, env_kwargs=keywords, vec_env_cls=SubprocVecEnv)
    with closing(env):
        assert env.reset()["timers"][:, 0].tolist() == [0.25, 0.25]
        model = MaskablePPO("MultiInputPolicy", env, device="cpu", **BRIEFLY[MaskablePPO]).learn(320)
        assert len(model.ep_info_buffer) >= 2  # At the preset's own pace no piece would have landed.
        result = evaluate(model, games=1, env_kwargs=keywords)
    assert (result.actions, result.rules["timing"]) == ("frames", keywords["timing"].to_dict())
