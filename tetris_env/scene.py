"""What a player can see of a game: the input of all drawing."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from tetris_env.rules import Rules
from tetris_env.rules.piece_sets import MAX_PIECES
from tetris_env.rules.shapes import Shape

GARBAGE = MAX_PIECES + 1
"""The value of a filled cell that no piece left: garbage, or part of a board given to `reset`."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A still picture of a game. Pieces are indices into `rules.piece_names`; row 0 is the top."""

    rules: Rules
    cells: NDArray[np.uint8]
    """(rows, width) locked cells: 0 empty, 1 + the piece that left it, or `GARBAGE`."""
    piece: int | None
    """The falling piece; `None` once the game is over, and during an entry delay."""
    falling: Shape
    ghost: Shape
    """Where a hard drop would put the falling piece."""
    queue: tuple[int, ...]
    hold: int | None
    can_hold: bool
    lines: int
    score: int
    level: int
    pieces: int
    over: bool
    pending: int = 0
    """Garbage rows that an opponent has sent, and that have yet to rise."""
    attack: int = 0
    """The garbage rows that the game's locks have earned, before any cancelling."""

    def __eq__(self, other: object) -> bool:
        return self._values() == other._values() if isinstance(other, Scene) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._values())

    def _values(self) -> tuple[object, ...]:
        # Not `vars`: a scene that an earlier release pickled has the newer fields only as defaults.
        others = (getattr(self, field.name) for field in fields(self) if field.name != "cells")
        return self.cells.tobytes(), *others


MatchScene = tuple[Scene, Scene]
"""A still picture of a match: its two seats."""
