"""Self-play with Stable-Baselines3, made for copying: python scripts/train_selfplay.py

One model plays both seats of every match. It meets `bcts` for the first time in the evaluation. Afterwards:

    bigtetris watch ppo_selfplay.zip --trust-pickle --opponent bcts
"""

import argparse
from typing import Any

import torch
from sb3_contrib import MaskablePPO

from tetris_agents import PlacementPolicy, evaluate, make_sb3_vec_env
from tetris_env import AFTERSTATE_FEATURES

FEATURES = [*AFTERSTATE_FEATURES, "lines", "attack", "max_height", "bumpiness"]
# The list of moves is rarely longer than 96, and a shorter observation trains faster.
SHOWN: dict[str, Any] = {"obs_type": "afterstates", "afterstate_features": FEATURES, "max_moves": 96}
# Added to the 1 or -1 of the result, which alone comes too rarely to learn from.
SHAPING = {"attack": 0.4, "multi_line": 0.15, "lines": -0.15, "piece": 0.03, "holes": -0.15, "game_over": -3}


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    env = make_sb3_vec_env("BigTetris-Versus-v0", 256, opponent="self", reward=SHAPING, **SHOWN)
    model = MaskablePPO(
        PlacementPolicy,
        env,
        learning_rate=lambda remaining: 0.01 * max(remaining, 0),
        n_steps=32,
        batch_size=512,
        n_epochs=1,
        gamma=0.97,
        gae_lambda=0.8,
        policy_kwargs={"net_arch": [48]},
        seed=seed,
        device="cpu",
        verbose=1,
    )
    model.learn(steps, log_interval=50).save("ppo_selfplay.zip")

    result = evaluate(model, "versus", games, seed, opponent="bcts", env_kwargs=SHOWN)
    print(f"Against bcts: {result.wins} won, {result.draws} drawn and {result.losses} lost")
    print(f"Win rate {result.win_rate:.1%}, with {result.attack_per_piece:.2f} attack per piece")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=4_000_000)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
