"""Your own wrappers, in training and then in evaluation, made for copying: python scripts/train_wrapped.py

Afterwards, in this file's folder:

    bigtetris watch MODEL.zip --trust-pickle --rules basic --wrapper train_wrapped:wrap
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from tetris_agents import evaluate

KEYWORDS: dict[str, Any] = {"rules": "basic", "obs_type": "features", "max_lines": 40}


class ComboBonus(gym.Wrapper[Any, Any, Any, Any]):
    """Pays for clears in a row. It needs `extra_info=["combo"]`."""

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, float(reward) + 0.25 * info["combo"], terminated, truncated, info


def wrap(env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
    """The wrappers that change what the model sees: here, the last two observations as one vector."""
    return gym.wrappers.FlattenObservation(gym.wrappers.FrameStackObservation(env, 2))


def main(steps: int, games: int, out: Path) -> None:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    env = make_vec_env(
        lambda: wrap(ComboBonus(gym.make("BigTetris-Placement-v0", extra_info=["combo"], **KEYWORDS))), 16
    )
    settings: dict[str, Any] = {"n_steps": 64, "batch_size": 256, "n_epochs": 2, "gamma": 0.5}
    model = MaskablePPO("MlpPolicy", env, learning_rate=0.003, seed=0, device="cpu", **settings)
    model.learn(steps).save(out)
    result = evaluate(out, games=games, env_kwargs=KEYWORDS, wrappers=[wrap], trust_pickle=True)
    print(f"{out} clears {result.lines_mean:.1f} lines, in games that end at 40.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--out", type=lambda name: Path(name).with_suffix(".zip"), default="ppo_wrapped.zip")
    main(**vars(parser.parse_args()))
