"""BigTetris: importing this package registers its Gymnasium environments."""

from typing import TYPE_CHECKING, Any

import gymnasium

from tetris_env.actions import Action
from tetris_env.features import AFTERSTATE_FEATURES
from tetris_env.rewards import RewardWeights
from tetris_env.rules import PRESETS, Rules
from tetris_env.tasks import ENV_IDS, TASKS, Task

if TYPE_CHECKING:
    from tetris_env.game import Game
    from tetris_env.snapshot import Snapshot

__all__ = [
    "AFTERSTATE_FEATURES",
    "PRESETS",
    "TASKS",
    "Action",
    "Game",
    "RewardWeights",
    "Rules",
    "Snapshot",
    "Task",
]

# Gymnasium's passive checker fails at every later step if the first `reset` raises, as it does on Ctrl-C.
gymnasium.register(
    ENV_IDS["keys"],
    entry_point="tetris_env.env:BigTetrisEnv",
    vector_entry_point="tetris_env.vector:BigTetrisVectorEnv",
    max_episode_steps=20_000,
    disable_env_checker=True,
)
gymnasium.register(
    ENV_IDS["placements"],
    entry_point="tetris_env.env:BigTetrisPlacementEnv",
    vector_entry_point="tetris_env.vector:BigTetrisPlacementVectorEnv",
    max_episode_steps=5_000,
    disable_env_checker=True,
)


def __getattr__(name: str) -> Any:
    """Import the engine, and Numba with it, only when it is asked for."""
    if name in ("Game", "Snapshot"):
        from tetris_env import game

        return getattr(game, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
