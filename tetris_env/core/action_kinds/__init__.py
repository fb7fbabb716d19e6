"""The ways to play: one file for each row of `actions.ACTION_KINDS`, with an `ActionKind` named `KIND`."""

import functools
import importlib

from tetris_env.actions import ACTION_KINDS
from tetris_env.core.action_kinds.base import ActionKind, Position
from tetris_env.support.checks import choose

__all__ = ["ActionKind", "Position", "action_kind", "afterstate_kind"]


def action_kind(name: object) -> ActionKind:
    """Return the kind that the name spells, or raise `ValueError`."""
    is_exact = isinstance(name, str) and name in ACTION_KINDS
    return _imported(name if is_exact else choose("actions", name, ACTION_KINDS))


def afterstate_kind(kind: ActionKind) -> ActionKind:
    """The kind by whose actions this one's afterstates are listed."""
    return kind if kind.lists_moves else action_kind("placements")


@functools.cache
def _imported(name: str) -> ActionKind:
    kind: ActionKind = importlib.import_module(f"{__name__}.{name}").KIND
    return kind
