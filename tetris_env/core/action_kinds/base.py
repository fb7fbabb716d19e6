"""What a kind of action must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tetris_env.engine.batch import FastPath, no_fast_path
from tetris_env.engine.game.state import State
from tetris_env.engine.reports import WriteMask
from tetris_env.engine.step import ApplyAction
from tetris_env.rules import Rules


@dataclass(frozen=True, kw_only=True, eq=False)
class ActionKind:
    """One way to play. The step, the observations and the environments learn all about it from here."""

    name: str
    count: Callable[[Rules], int]
    """The size of the action space."""
    decode: Callable[[Rules, State, int], Any]
    """What an action stands for in the first game: a `Placement`, unless the kind steers."""
    apply: ApplyAction
    """A routine that moves the piece, and says whether it is to lock."""
    write_mask: WriteMask
    """A routine that sets the actions worth taking, in a mask that starts all false."""
    steers: bool
    """Whether a piece takes several steps. Observations then show where it is."""
    reports_illegal: bool = False
    """Whether `info` has "illegal_action"."""
    fast_path: FastPath = no_fast_path
    check_rules: Callable[[Rules], None] = lambda rules: None
    """Raises `ValueError` for rules that cannot be played this way."""
    can_have_count: Callable[[int], bool] = lambda count: False
    """Whether a model with so many actions, which says no more about them, was made for this kind."""
