"""Stable-Baselines3's PPO with its stock MlpPolicy, on "features" observations and the default reward."""

import argparse
import time
from typing import Any

from stable_baselines3 import PPO

from tetris_agents import evaluate, make_sb3_vec_env

ENV_IDS = {"keys": "BigTetris-v0", "placements": "BigTetris-Placement-v0"}
HYPERPARAMETERS: dict[str, dict[str, Any]] = {
    "keys": {"batch_size": 1024, "n_epochs": 2, "learning_rate": 0.002, "gamma": 0.95, "gae_lambda": 0.8},
    "placements": {
        "batch_size": 2048,
        "n_epochs": 1,
        "learning_rate": 0.04,
        "gamma": 0.0,
        "ent_coef": 0.08,  # Without it, the policy settles on a few of its 80 actions.
        "policy_kwargs": {"net_arch": {"pi": [], "vf": [32]}},
    },
}


def main(actions: str, minutes: float, seed: int, games: int, evaluation_seed: int = 0) -> None:
    env = make_sb3_vec_env(ENV_IDS[actions], n_envs=256, obs_type="features")
    model = PPO("MlpPolicy", env, n_steps=32, seed=seed, device="cpu", **HYPERPARAMETERS[actions])
    env.reset()  # The first reset compiles the engine.
    end = time.monotonic() + 60 * minutes
    model.learn(10**12, callback=lambda *_: time.monotonic() < end)

    keywords = {"obs_type": "features"}
    result = evaluate(
        model, task="big", games=games, seed=evaluation_seed, actions=actions, env_kwargs=keywords
    )
    print(f"{model.num_timesteps:,} steps: {result.lines_mean:.1f} ± {result.lines_ci95 or 0:.1f} lines")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", choices=ENV_IDS, default="keys")
    parser.add_argument("--minutes", type=float, default=3.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--evaluation-seed", type=int, default=0)
    main(**vars(parser.parse_args()))
