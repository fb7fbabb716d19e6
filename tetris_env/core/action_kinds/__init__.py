"""The ways to play: one file for each row of `actions.ACTION_KINDS`, with an `ActionKind` named `KIND`."""

import functools
import importlib

from tetris_env.actions import ACTION_KINDS
from tetris_env.core.action_kinds.base import ActionKind
from tetris_env.support.checks import choose

__all__ = ["ActionKind", "action_kind"]


def action_kind(name: object) -> ActionKind:
    """Return the kind that the name spells, or raise `ValueError`."""
    is_exact = isinstance(name, str) and name in ACTION_KINDS
    return _imported(name if is_exact else choose("actions", name, ACTION_KINDS))


@functools.cache
def _imported(name: str) -> ActionKind:
    kind: ActionKind = importlib.import_module(f"{__name__}.{name}").KIND
    return kind
