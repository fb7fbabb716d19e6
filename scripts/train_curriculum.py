"""A curriculum of starting boards for Stable-Baselines3, made for copying: python scripts/train_curriculum.py

The agent learns to dig through ever more rows of garbage.
"""

import argparse
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from tetris_agents import PlacementPolicy, evaluate, make_sb3_vec_env

KEYWORDS: dict[str, Any] = {"rules": "basic", "obs_type": "afterstates"}
STAGES, PIECES = (2, 6, 10, 14), 100


def garbage_boards(rows: int, seed: int) -> list[dict[str, Any]]:
    """Reset options. A snapshot, such as one of a position that the agent went on to lose, is a start too."""
    gaps = np.random.default_rng([rows, seed]).integers(10, size=(200, rows, 1))
    return [{"board": board} for board in np.arange(10) != gaps]


def main(steps: int, games: int, seed: int) -> None:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    env = make_sb3_vec_env("BigTetris-Placement-v0", 64, max_pieces=PIECES, **KEYWORDS)
    settings: dict[str, Any] = {"n_steps": 8, "batch_size": 128, "n_epochs": 2, "gamma": 0.5}
    model = MaskablePPO(PlacementPolicy, env, learning_rate=0.01, seed=seed, device="cpu", **settings)
    unseen = garbage_boards(STAGES[-1], seed + 1)
    for rows in STAGES:
        env.set_starts(garbage_boards(rows, seed))  # Games in progress go on.
        model.learn(steps, reset_num_timesteps=False)
        result = evaluate(model, games=games, max_pieces=PIECES, starts=unseen, env_kwargs=KEYWORDS)
        print(
            f"After {rows} rows: {result.lines_mean:.1f} lines from {STAGES[-1]} rows of garbage, "
            f"{result.game_overs} of {games} games lost"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=30_000, help="for each stage")
    parser.add_argument("--games", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
