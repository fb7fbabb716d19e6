"""Agents for BigTetris, their evaluation, and what stable-baselines3 needs to train more."""

import importlib
from typing import TYPE_CHECKING, Any

from tetris_env.support.extras import require

if TYPE_CHECKING:
    from tetris_agents.agent import Agent, Forfeit, Suggestion
    from tetris_agents.evaluation import evaluate
    from tetris_agents.loading import load
    from tetris_agents.move_agent import MoveAgent
    from tetris_agents.networks.afterstate_network import save_network
    from tetris_agents.placement import PlacementAgent
    from tetris_agents.sb3 import KeyPolicy, PlacementPolicy, make_sb3_vec_env
    from tetris_env.replays.transitions import transitions

__all__ = [
    "Agent",
    "Forfeit",
    "KeyPolicy",
    "MoveAgent",
    "PlacementAgent",
    "PlacementPolicy",
    "Suggestion",
    "evaluate",
    "load",
    "make_sb3_vec_env",
    "save_network",
    "transitions",
]

_MODULES = {
    "Agent": "tetris_agents.agent",
    "Forfeit": "tetris_agents.agent",
    "Suggestion": "tetris_agents.agent",
    "MoveAgent": "tetris_agents.move_agent",
    "PlacementAgent": "tetris_agents.placement",
    "evaluate": "tetris_agents.evaluation",
    "load": "tetris_agents.loading",
    "save_network": "tetris_agents.networks.afterstate_network",
    "transitions": "tetris_env.replays.transitions",
}


def __getattr__(name: str) -> Any:
    """Import Numba, and torch for the SB3 names, only when they are needed."""
    if name in _MODULES:
        return getattr(importlib.import_module(_MODULES[name]), name)
    if name in __all__:
        return getattr(require(f"{__name__}.sb3", "train"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
