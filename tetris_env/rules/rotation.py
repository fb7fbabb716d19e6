"""Rotation systems: each turns a spawn shape into a table of orientations and offsets to try."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tetris_env.rules import shapes
from tetris_env.rules.shapes import Cell, Shape

CLOCKWISE, COUNTER_CLOCKWISE = 1, -1

Offsets = tuple[Cell, ...]
"""Where a turn may put the bounding box's top-left corner, as (down, right), in the order tried."""


@dataclass(frozen=True)
class Turning:
    """How one piece turns. Orientation k is k clockwise turns from the spawn shape."""

    shapes: tuple[Shape, ...]
    offsets: Mapping[tuple[int, int], Offsets]
    """By (orientation, direction)."""
    pivot_columns: tuple[int, ...]
    """By orientation; the middle column where the system has no pivot."""
    pivot_heights: tuple[int, ...] = (0, 0, 0, 0)
    """By orientation, above the lowest cell. Entry delays go by it."""


@dataclass(frozen=True)
class RotationSystem:
    spawn_shapes: Mapping[str, Shape]
    turning: Callable[[Shape, str | None], Turning]
    """Takes a spawn shape and its standard letter, or `None` for a custom piece."""


def _pictures(**pictures: str) -> dict[str, Shape]:
    return {letter: shapes.from_picture(rows.split("/")) for letter, rows in pictures.items()}


_FLAT = _pictures(I="####", O="##/##", T=".#./###", S=".##/##.", Z="##./.##", J="#../###", L="..#/###")
_TALL_J_AND_L = _FLAT | _pictures(J=".#/.#/##", L="#./#./##")
_UPRIGHT = _TALL_J_AND_L | _pictures(I="#/#/#/#", T="###/.#.")

_PIVOTS = {"I": (0, 1), "O": (1, 1), "T": (1, 1), "S": (1, 1), "Z": (1, 1), "J": (1, 1), "L": (1, 0)}
# Clockwise quarter turns about the pivot in each orientation, for pieces with fewer than four states.
_PIVOT_STATES = {"I": (0, 1, 0, 1), "S": (0, 3, 0, 3), "Z": (0, 3, 0, 3), "O": (0, 0, 0, 0)}

# The states in clockwise order, from the spawn. Each turns about the cell marked @.
_NES_STATES = {
    "T": "#@#/.#.  .#/#@/.#  .#./#@#  #./@#/#.",
    "J": "#@#/..#  .#/.@/##  #../#@#  ##/@./#.",
    "Z": "#@./.##  .#/@#/#.",
    "O": "#@/##",
    "S": ".@#/##.  #./@#/.#",
    "L": "#@#/#..  ##/.@/.#  ..#/#@#  #./@./##",
    "I": "##@#  #/#/@/#",
}

# The Super Rotation System's kicks, as (right, up), for the clockwise turn out of each orientation.
_SRS_KICKS = (
    ((-1, 0), (-1, 1), (0, -2), (-1, -2)),
    ((1, 0), (1, -1), (0, 2), (1, 2)),
    ((1, 0), (1, 1), (0, -2), (1, -2)),
    ((-1, 0), (-1, -1), (0, 2), (-1, 2)),
)
_SRS_I_KICKS = (
    ((-2, 0), (1, 0), (-2, -1), (1, 2)),
    ((-1, 0), (2, 0), (-1, 2), (2, -1)),
    ((2, 0), (-1, 0), (2, 1), (-1, -2)),
    ((1, 0), (-2, 0), (1, -2), (-2, 1)),
)
_SRS = {"I": _SRS_I_KICKS} | dict.fromkeys("TSZJL", _SRS_KICKS)

_TURNS = [(orientation, way) for orientation in range(4) for way in (CLOCKWISE, COUNTER_CLOCKWISE)]


def _middle_columns(states: Sequence[Shape]) -> tuple[int, ...]:
    return tuple(shapes.size(state)[1] // 2 for state in states)


def _by_rule(shape: Shape, offsets: Callable[[Shape, int], Offsets]) -> Turning:
    """For systems in which a turn depends only on the present shape and the direction."""
    states = tuple(shapes.trimmed(shapes.turned(shape, turns)) for turns in range(4))
    return Turning(states, {(k, way): offsets(states[k], way) for k, way in _TURNS}, _middle_columns(states))


def _by_states(states: Sequence[Shape], pivot_column: int | None = None) -> Turning:
    """For systems that draw all four orientations in one frame, so that pieces never drift."""
    corners = [shapes.corner(state) for state in states]
    offsets: dict[tuple[int, int], Offsets] = {}
    for k, way in _TURNS:
        (top, left), (new_top, new_left) = corners[k], corners[(k + way) % 4]
        offsets[k, way] = ((new_top - top, new_left - left),)
    pivots = _middle_columns(states) if pivot_column is None else tuple(pivot_column - c for _, c in corners)
    return Turning(tuple(map(shapes.trimmed, states)), offsets, pivots)


def _corner(shape: Shape, letter: str | None) -> Turning:
    def offsets(state: Shape, way: int) -> Offsets:
        height, width = shapes.size(state)
        return tuple((height - width, -left) for left in range(max(height - width, 0) + 1))

    return _by_rule(shape, offsets)


def _top_corner(shape: Shape, letter: str | None) -> Turning:
    return _by_rule(shape, lambda state, way: ((0, 0),))


def _centroid(shape: Shape, letter: str | None) -> Turning:
    def offsets(state: Shape, way: int) -> Offsets:
        row, column = (math.floor(sum(axis) / len(state) + 0.5) for axis in zip(*state, strict=True))
        return (shapes.corner(shapes.turned(state, way, (row, column))),)

    return _by_rule(shape, offsets)


def _box(shape: Shape, letter: str | None) -> Turning:
    height, width = shapes.size(shape)
    side = max(height, width)
    boxed = shapes.shifted(shape, (side - height) // 2, (side - width) // 2)
    middle = (side - 1) / 2
    return _by_states([shapes.turned(boxed, turns, (middle, middle)) for turns in range(4)])


def _pivot(shape: Shape, letter: str | None) -> Turning:
    if letter is None:
        return _box(shape, letter)
    pivot = _PIVOTS[letter]
    states = [shapes.turned(shape, turns, pivot) for turns in _PIVOT_STATES.get(letter, range(4))]
    return _by_states(states, pivot[1])


def _srs(shape: Shape, letter: str | None) -> Turning:
    box = _box(shape, letter)
    if letter not in _SRS:
        return box
    offsets: dict[tuple[int, int], Offsets] = {}
    for (k, way), ((down, right),) in box.offsets.items():
        # A counter-clockwise turn undoes the clockwise one out of its destination.
        kicks = _SRS[letter][k if way == CLOCKWISE else (k - 1) % 4]
        offsets[k, way] = ((down, right), *((down - way * up, right + way * across) for across, up in kicks))
    return Turning(box.shapes, offsets, box.pivot_columns)


def _about_pivot(picture: str) -> Shape:
    """The cells of a picture, with its @ at (0, 0)."""
    ((row, column),) = shapes.from_picture(picture.replace("#", ".").replace("@", "#").split("/"))
    return shapes.shifted(shapes.from_picture(picture.replace("@", "#").split("/")), -row, -column)


def _nes(shape: Shape, letter: str | None) -> Turning:
    if letter is None:
        return _box(shape, letter)
    pictures = _NES_STATES[letter].split()
    states = [_about_pivot(pictures[turns % len(pictures)]) for turns in range(4)]
    heights = tuple(max(row for row, _ in state) for state in states)
    return dataclasses.replace(_by_states(states, 0), pivot_heights=heights)


_NES_SPAWNS = {
    letter: shapes.trimmed(_about_pivot(pictures.split()[0])) for letter, pictures in _NES_STATES.items()
}

ROTATION_SYSTEMS: Mapping[str, RotationSystem] = {
    "corner": RotationSystem(_UPRIGHT, _corner),
    "top_corner": RotationSystem(_UPRIGHT, _top_corner),
    "centroid": RotationSystem(_FLAT, _centroid),
    "pivot": RotationSystem(_TALL_J_AND_L, _pivot),
    "box": RotationSystem(_FLAT, _box),
    "srs": RotationSystem(_FLAT, _srs),
    "nes": RotationSystem(_NES_SPAWNS, _nes),
}
