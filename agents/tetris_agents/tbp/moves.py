"""The protocol's moves, and how they translate to the engine's placements."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from tetris_agents.tbp.messages import excerpt, one_of
from tetris_env.actions import SPINS, Placement
from tetris_env.support.checks import whole_number

WIDTH, ROWS = 10, 40
ORIENTATIONS = ("north", "east", "south", "west")

_BESIDE_THE_CENTRE = {
    "I": ((-1, 0), (1, 0), (2, 0)),
    "O": ((1, 0), (0, 1), (1, 1)),
    "T": ((-1, 0), (1, 0), (0, 1)),
    "L": ((-1, 0), (1, 0), (1, 1)),
    "J": ((-1, 0), (1, 0), (-1, 1)),
    "S": ((-1, 0), (0, 1), (1, 1)),
    "Z": ((-1, 1), (0, 1), (1, 0)),
}
"""Facing north, as (right, up)."""
PIECES = tuple(_BESIDE_THE_CENTRE)


class Move(NamedTuple):
    """x runs right and y up from the bottom left, and they place the piece's centre cell."""

    piece: str
    orientation: str
    x: int
    y: int
    spin: str

    @classmethod
    def from_json(cls, data: object) -> Self:
        if not isinstance(data, dict) or not isinstance(location := data.get("location"), dict):
            raise ValueError(f'a move must be an object with a "location"; got {excerpt(data)}')
        return cls(
            one_of("a move's type", location.get("type"), PIECES),
            one_of("a move's orientation", location.get("orientation"), ORIENTATIONS),
            whole_number("a move's x", location.get("x"), 0, WIDTH - 1),
            whole_number("a move's y", location.get("y"), 0, ROWS - 1),
            one_of("a move's spin", data.get("spin"), SPINS),
        )

    @classmethod
    def of(cls, placement: Placement) -> Self:
        """In the first orientation that has the placement's cells."""
        cells = frozenset(placement.cells)
        candidates = (
            cls(placement.piece, orientation, column, ROWS - 1 - row, placement.spin)
            for orientation in ORIENTATIONS
            for row, column in cells
        )
        return next(move for move in candidates if move.cells == cells)

    def to_json(self) -> dict[str, Any]:
        location = {"type": self.piece, "orientation": self.orientation, "x": self.x, "y": self.y}
        return {"location": location, "spin": self.spin}

    def __str__(self) -> str:
        return f"{self.piece} facing {self.orientation} at x={self.x}, y={self.y}"

    @property
    def cells(self) -> frozenset[tuple[int, int]]:
        """As (row, column), with row 0 at the top."""
        offsets = [(0, 0), *_BESIDE_THE_CENTRE[self.piece]]
        for _ in range(ORIENTATIONS.index(self.orientation)):
            offsets = [(up, -right) for right, up in offsets]
        return frozenset((ROWS - 1 - self.y - up, self.x + right) for right, up in offsets)

    def find_in(self, placements: Iterable[Placement]) -> Placement | None:
        """Match by cells and then by spin: a label that cannot be reached counts as the lowest that can.

        Hold is inferred from the type, so there is none where the falling piece will do.
        """
        cells = self.cells
        same = (each for each in placements if each.piece == self.piece and cells.issuperset(each.cells))
        return min(
            same, key=lambda each: (each.hold, each.spin != self.spin, SPINS.index(each.spin)), default=None
        )
