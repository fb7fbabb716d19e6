"""The pieces of a piece set under a rotation system: their shapes, and how they turn."""

import functools

from tetris_env.rules import shapes
from tetris_env.rules.piece_sets import PieceSet
from tetris_env.rules.rotation import ROTATION_SYSTEMS, Turning
from tetris_env.rules.shapes import Shape


@functools.lru_cache(maxsize=256)
def _turning(rotation: str, shape: Shape, letter: str | None) -> Turning:
    return ROTATION_SYSTEMS[rotation].turning(shape, letter)


def turnings(piece_set: PieceSet, rotation: str) -> tuple[Turning, ...]:
    """Return how each piece turns, in the order of the piece set."""
    if isinstance(piece_set, str):
        standard = ROTATION_SYSTEMS[rotation].spawn_shapes
        return tuple(_turning(rotation, standard[letter], letter) for letter in piece_set)
    return tuple(_turning(rotation, shapes.from_picture(rows), None) for rows in piece_set.values())


def spawn_shape(piece_set: PieceSet, rotation: str, piece: int) -> Shape:
    return turnings(piece_set, rotation)[piece].shapes[0]
