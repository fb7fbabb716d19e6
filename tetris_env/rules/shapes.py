"""Shapes as sets of cells, and the pictures that describe them."""

from collections.abc import Iterable

Cell = tuple[int, int]
"""(row, column), with rows counted downward."""

Shape = tuple[Cell, ...]
"""Cells in reading order."""


def from_picture(rows: Iterable[str]) -> Shape:
    """Return the cells marked `#`."""
    return tuple((r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == "#")


def to_picture(shape: Shape) -> tuple[str, ...]:
    """Draw a shape inside its tight bounding box."""
    cells = trimmed(shape)
    height, width = size(cells)
    return tuple("".join("#" if (r, c) in cells else "." for c in range(width)) for r in range(height))


def corner(shape: Shape) -> Cell:
    """Return the top-left corner of the bounding box."""
    return min(r for r, _ in shape), min(c for _, c in shape)


def size(shape: Shape) -> tuple[int, int]:
    """Return the height and width of the bounding box."""
    top, left = corner(shape)
    return max(r for r, _ in shape) - top + 1, max(c for _, c in shape) - left + 1


def shifted(cells: Iterable[Cell], down: int, right: int) -> Shape:
    return tuple(sorted((r + down, c + right) for r, c in cells))


def trimmed(shape: Shape) -> Shape:
    """Move a shape so that its bounding box starts at (0, 0)."""
    top, left = corner(shape)
    return shifted(shape, -top, -left)


def turned(shape: Shape, quarter_turns: int, about: tuple[float, float] = (0, 0)) -> Shape:
    """Turn clockwise about a cell's centre (whole numbers) or a corner between cells (halves)."""
    row, column = about
    for _ in range(quarter_turns % 4):
        shape = tuple((round(row - column + c), round(row + column - r)) for r, c in shape)
    return tuple(sorted(shape))


def is_connected(shape: Shape) -> bool:
    """Whether every cell can be reached from every other through shared edges."""
    unreached, frontier = set(shape[1:]), [shape[0]]
    while frontier:
        r, c = frontier.pop()
        touching = unreached & {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}
        unreached -= touching
        frontier += touching
    return not unreached
