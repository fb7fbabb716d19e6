"""Stable-Baselines3 on BigTetris: a native batch of games, and policies that suit them."""

from tetris_env.support.extras import require

require("sb3_contrib", "train")

from tetris_agents.sb3.policies import KeyPolicy, PlacementPolicy  # noqa: E402
from tetris_agents.sb3.vec_env import BigTetrisVecEnv, make_sb3_vec_env  # noqa: E402

__all__ = ["BigTetrisVecEnv", "KeyPolicy", "PlacementPolicy", "make_sb3_vec_env"]
