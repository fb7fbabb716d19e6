"""BigTetris: importing this package registers its Gymnasium environments."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from tetris_env.actions import ACTION_KINDS, Action, Placement
from tetris_env.features import AFTERSTATE_FEATURES
from tetris_env.rewards import RewardWeights
from tetris_env.rules import PRESETS, Rules
from tetris_env.rules.attack import AttackTable
from tetris_env.support.moved import register_moved_modules
from tetris_env.tasks import TASKS, Task

if TYPE_CHECKING:
    from tetris_env.game import Game
    from tetris_env.snapshot import Snapshot

__all__ = [
    "AFTERSTATE_FEATURES",
    "PRESETS",
    "TASKS",
    "Action",
    "AttackTable",
    "Game",
    "Placement",
    "RewardWeights",
    "Rules",
    "Snapshot",
    "Task",
]

for _actions, _registration in ACTION_KINDS.items():
    gymnasium.register(
        _registration.env_id,
        entry_point=f"tetris_env.env:{_registration.env_class}",
        vector_entry_point=f"tetris_env.vector:{_registration.vector_class}",
        max_episode_steps=_registration.max_episode_steps,
        kwargs={"actions": _actions} if _registration.env_class == "TetrisEnv" else {},
        # Gymnasium's passive checker fails at every later step if the first `reset` raises, as on Ctrl-C.
        disable_env_checker=True,
    )
register_moved_modules()


def __getattr__(name: str) -> Any:
    """Import the engine, and Numba with it, only when it is asked for."""
    if name in ("Game", "Snapshot"):
        return getattr(importlib.import_module("tetris_env.game"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
