"""How well a piece's outline fits the skyline, from sums over the columns and without looking at a cell.

A drop's gaps are the cells that it leaves empty below itself, and its roughness is what it adds to the
bumpiness before any row is removed.
"""

from typing import Annotated, NamedTuple

from tetris_env.engine.game.reach import shorter_way
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board
from tetris_env.engine.jit.compiler import as_int64, inlined
from tetris_env.engine.jit.lanes import LANES, lane_numbers, larger, largest, load, spread, where
from tetris_env.engine.jit.records import Int32s, Record
from tetris_env.rules import MAX_ROWS, MAX_WIDTH
from tetris_env.rules.piece_sets import MAX_SIDE

_NO_DROP = -(2**31) + MAX_WIDTH
"""A rating below all others, of a drop that is no column away."""


class ColumnSums(Record):
    heights: Annotated[Int32s, MAX_WIDTH + LANES + MAX_SIDE]  # of the columns left of each
    steps: Annotated[Int32s, MAX_WIDTH + 1]  # the bumpiness from the left wall up to each column


class Outline(NamedTuple):
    form: int
    width: int
    bottom_sum: int
    """The empty cells of its bounding box that lie beneath it."""
    bumpiness: int
    """The summed height differences along its top."""


@inlined
def sum_columns(spec: Spec, board: Board, sums: ColumnSums) -> None:
    width, left = spec.width, board.heights[0]
    heights = steps = 0
    for x in range(width):
        height = board.heights[x]
        steps += abs(height - left)
        sums.heights[x], sums.steps[x] = heights, steps
        heights, left = heights + height, height
    sums.heights[width], sums.steps[width] = heights, steps


@inlined
def outline_of(spec: Spec, form: int) -> Outline:
    width, bottom_sum, bumpiness = as_int64(spec.form_width[form]), as_int64(spec.column_bottom[form, 0]), 0
    for column in range(1, MAX_SIDE):
        bottom_sum += (column < width) * spec.column_bottom[form, column]
        bumpiness += (column < width) * abs(spec.column_top[form, column] - spec.column_top[form, column - 1])
    return Outline(form, width, bottom_sum, bumpiness)


@inlined
def gaps_under(sums: ColumnSums, outline: Outline, x: int, y: int) -> int:
    return int(outline.width * y + outline.bottom_sum - sums.heights[x + outline.width] + sums.heights[x])


@inlined
def roughness(spec: Spec, board: Board, sums: ColumnSums, outline: Outline, x: int, y: int) -> int:
    left, right = max(x - 1, 0), x + outline.width
    at_left = abs(y + spec.column_top[outline.form, 0] - board.heights[left])
    at_right = abs(y + spec.column_top[outline.form, outline.width - 1] - board.heights[right])
    after = outline.bumpiness + at_left * (x > 0) + at_right * (right < spec.width)
    return int(after - sums.steps[right] + sums.steps[left])


@inlined
def snug_drops(spec: Spec, board: Board, sums: ColumnSums, outline: Outline, start: int) -> tuple[int, int]:
    """On each side of `start`, how far off is the drop with the fewest gaps, then lowest, then nearest.

    Left is negative, and a side that has no drop gives 0.
    """
    places = spec.width - outline.width + 1
    left = right = spread(_NO_DROP)
    for x in range(0, places, LANES):
        y = spread(0)
        for column in range(MAX_SIDE):
            y = larger(y, load(board.heights, x + column) - spec.column_bottom[outline.form, column])
        gaps = y * outline.width - load(sums.heights, x + outline.width) + load(sums.heights, x)
        cost = ((gaps + outline.bottom_sum) * (MAX_ROWS + 1) + y) * MAX_WIDTH
        away, inside = lane_numbers() + (x - start), lane_numbers() < places - x
        if spec.teleport:
            away = shorter_way(away, places)
        left = larger(left, where(inside & (away < 0), away - cost, _NO_DROP))
        right = larger(right, where(inside & (away > 0), 0 - away - cost, _NO_DROP))
    return -(-as_int64(largest(left)) % MAX_WIDTH), -as_int64(largest(right)) % MAX_WIDTH
