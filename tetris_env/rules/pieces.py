"""The pieces of a set of rules: their shapes, how they turn and where they appear."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tetris_env.rules import shapes
from tetris_env.rules.rotation import ROTATION_SYSTEMS, Turning
from tetris_env.rules.shapes import Shape

if TYPE_CHECKING:
    from tetris_env.rules import Rules


@dataclass(frozen=True)
class SpawnRule:
    orientations: int
    """The orientation is uniform over this many, from 0."""
    columns: Callable[[int, int, int], range]
    """The leftmost cell is uniform over these, then pushed inside the walls.

    Takes the board's width, the shape's width and its pivot column.
    """


SPAWN_RULES: Mapping[str, SpawnRule] = {
    "random": SpawnRule(1, lambda board, shape, pivot: range(board - shape + 1)),
    "center": SpawnRule(1, lambda board, shape, pivot: range((board - shape) // 2, (board - shape) // 2 + 1)),
    "left": SpawnRule(1, lambda board, shape, pivot: range(1)),
    "scatter": SpawnRule(
        4, lambda board, shape, pivot: range(board // 2 - 1 - pivot, board // 2 + 3 - pivot)
    ),
}


@functools.lru_cache(maxsize=256)
def _turning(rotation: str, shape: Shape, letter: str | None) -> Turning:
    return ROTATION_SYSTEMS[rotation].turning(shape, letter)


def turnings(rules: Rules) -> tuple[Turning, ...]:
    """Return how each piece turns, in the order of `rules.piece_names`."""
    if isinstance(rules.piece_set, str):
        standard = ROTATION_SYSTEMS[rules.rotation].spawn_shapes
        return tuple(_turning(rules.rotation, standard[letter], letter) for letter in rules.piece_set)
    return tuple(
        _turning(rules.rotation, shapes.from_picture(rows), None) for rows in rules.piece_set.values()
    )


def spawn_shapes(rules: Rules) -> tuple[Shape, ...]:
    """Return each piece's cells in orientation 0, in the order of `rules.piece_names`."""
    return tuple(turning.shapes[0] for turning in turnings(rules))
