"""Spawn rules: in which orientation and column a piece appears."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class SpawnRule:
    orientations: int
    """The orientation is uniform over this many, from 0."""
    columns: Callable[[int, int, int], range]
    """The leftmost cell is uniform over these, then pushed inside the walls.

    Takes the board's width, the shape's width and its pivot column.
    """
    in_view: bool = False
    """Whether the piece's top is in the highest visible row. Otherwise it is as hidden as the grid allows."""


SPAWN_RULES: Mapping[str, SpawnRule] = {
    "random": SpawnRule(1, lambda board, shape, pivot: range(board - shape + 1)),
    "center": SpawnRule(1, lambda board, shape, pivot: range((board - shape) // 2, (board - shape) // 2 + 1)),
    "left": SpawnRule(1, lambda board, shape, pivot: range(1)),
    "scatter": SpawnRule(
        4, lambda board, shape, pivot: range(board // 2 - 1 - pivot, board // 2 + 3 - pivot)
    ),
    "nes": SpawnRule(
        1, lambda board, shape, pivot: range(board // 2 - pivot, board // 2 - pivot + 1), in_view=True
    ),
}
