"""BigTetris: importing this package registers its Gymnasium environments."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from tetris_env.actions import ACTION_KINDS, VERSUS, Action, Button, Placement, Registration
from tetris_env.features import AFTERSTATE_FEATURES
from tetris_env.rewards import RewardWeights
from tetris_env.rules import PRESETS, Rules
from tetris_env.rules.attack import AttackTable
from tetris_env.rules.timing import TIMINGS, Timing
from tetris_env.support.moved import register_moved_modules
from tetris_env.tasks import TASKS, Task

if TYPE_CHECKING:
    from tetris_env.game import Game
    from tetris_env.snapshot import Snapshot

__all__ = [
    "AFTERSTATE_FEATURES",
    "PRESETS",
    "TASKS",
    "TIMINGS",
    "Action",
    "AttackTable",
    "Button",
    "Game",
    "Placement",
    "RewardWeights",
    "Rules",
    "Snapshot",
    "Task",
    "Timing",
]


def _register(package: str, registration: Registration, **keywords: str) -> None:
    gymnasium.register(
        registration.env_id,
        entry_point=f"{package}.env:{registration.env_class}",
        vector_entry_point=f"{package}.vector:{registration.vector_class}",
        max_episode_steps=registration.max_episode_steps,
        kwargs=keywords,
        # Gymnasium's passive checker fails at every later step if the first `reset` raises, as on Ctrl-C.
        disable_env_checker=True,
    )


for _actions, _registration in ACTION_KINDS.items():
    _keywords = {"actions": _actions} if _registration.env_class == "TetrisEnv" else {}
    _register("tetris_env", _registration, **_keywords)
_register("tetris_env.versus", VERSUS)
register_moved_modules()


def __getattr__(name: str) -> Any:
    """Import the engine, and Numba with it, only when it is asked for."""
    if name in ("Game", "Snapshot"):
        return getattr(importlib.import_module("tetris_env.game"), name)
    if name == "versus":
        return importlib.import_module("tetris_env.versus")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
