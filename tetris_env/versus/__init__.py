"""Two players who send each other garbage: for PettingZoo, for Gymnasium, and as a plain `Match`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tetris_env.rules import Rules
from tetris_env.snapshot.match import MatchSnapshot
from tetris_env.support.extras import require
from tetris_env.versus.match import Match
from tetris_env.versus.seats import PLAYERS

if TYPE_CHECKING:
    from tetris_env.versus.parallel import BigTetrisParallelEnv

__all__ = ["PLAYERS", "Match", "MatchSnapshot", "parallel_env"]


def parallel_env(
    rules: str | Rules | Mapping[str, Any] = "guideline", actions: str = "moves", **keywords: Any
) -> "BigTetrisParallelEnv":
    """Return a match with PettingZoo's parallel API. The keywords are those of `BigTetrisParallelEnv`."""
    module = require("tetris_env.versus.parallel", "versus")
    env: BigTetrisParallelEnv = module.BigTetrisParallelEnv(rules, actions, **keywords)
    return env
