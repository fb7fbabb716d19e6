"""What a kind of action must provide."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tetris_env.engine.batch import FastPath, no_fast_path
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import State
from tetris_env.engine.jit.records import Records
from tetris_env.engine.reports import PLAIN_REPORT, KindReport, WriteMask
from tetris_env.engine.scratch import Scratch
from tetris_env.engine.step import ApplyAction
from tetris_env.rules import Rules


class Position(NamedTuple):
    """The first game of a batch, whose lock is held."""

    rules: Rules
    specs: Records[Spec]
    state: State
    scratch: Records[Scratch]


@dataclass(frozen=True, kw_only=True, eq=False)
class ActionKind:
    """One way to play. The step, the observations and the environments learn all about it from here."""

    name: str
    count: Callable[[Rules], int]
    """The size of the action space."""
    decode: Callable[[Position, Sequence[int]], list[Any]]
    """What some actions stand for: each a `Placement`, unless the kind steers."""
    apply: ApplyAction
    """A routine that moves the piece, and says whether it is to lock."""
    write_mask: WriteMask
    """A routine that sets the actions worth taking, in a mask that starts all false."""
    steers: bool
    """Whether a piece takes several steps. Observations then show where it is."""
    lists_moves: bool = False
    """Whether an action is an index into the list of moves. Afterstates then go by move, and not by drop."""
    by_frames: bool = False
    """Whether a step is a frame. Entry delays then run, and observations show the timers."""
    report: KindReport = PLAIN_REPORT
    """What it adds to all that a step writes about a game."""
    reports_illegal: bool = False
    """Whether `info` has "illegal_action"."""
    fast_path: FastPath = no_fast_path
    check_rules: Callable[[Rules], None] = lambda rules: None
    """Raises `ValueError` for rules that cannot be played this way."""
    can_have_count: Callable[[int], bool] = lambda count: False
    """Whether a model with so many actions, which says no more about them, was made for this kind."""

    def with_max_moves(self, max_moves: int | None) -> "ActionKind":
        """The kind with that many actions, if it lists moves and a number is given."""
        if max_moves is None or not self.lists_moves:
            return self
        return dataclasses.replace(self, count=lambda rules: max_moves)


def refuse_unseen_hold(rules: Rules, actions: str) -> None:
    if rules.hold and not rules.preview:
        raise ValueError(
            f"hold with preview=0 cannot be played by {actions}, as the mask would reveal the unseen "
            "piece. Set preview to 1 or more, or hold to false."
        )
