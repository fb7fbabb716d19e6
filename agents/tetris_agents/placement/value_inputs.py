"""What a value network sees of a board: codes, each of which picks a row of its first layer.

A column has three: the six cells under its top, its steps to both neighbours, and its height. A row that is
not empty has one: how many cells it has, and whether it has a hole. Code 0 stands for nothing.

A board's codes are kept in blocks of sixteen: those of its rows, and then three for each sixteen columns.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.api import (
    BAND,
    LANES,
    MARGIN,
    Board,
    Drop,
    Drops,
    Features,
    Int32s,
    Lanes,
    Spec,
    inlined,
    lanes,
    measure_afterstate,
)
from tetris_env.rules import MAX_WIDTH

_STEEPEST, _CELLS_UNDER = 5, 6
_STEPS = 2 * _STEEPEST + 1
_FIRST_STEPS = 1 << _CELLS_UNDER
_FIRST_HEIGHT = _FIRST_STEPS + _STEPS * _STEPS
_ROW_BLOCKS = BAND // LANES

Codes = Annotated[Int32s, (_ROW_BLOCKS + 3 * MAX_WIDTH // LANES, LANES)]


@inlined
def block_count(width: int) -> int:
    return _ROW_BLOCKS + 3 * ((width + LANES - 1) // LANES)


@inlined
def _first_of_column(height: int, column: Lanes) -> Lanes:
    return 1 + column * (_FIRST_HEIGHT + height + 1)


@inlined
def _first_of_row(width: int, height: int, y: Lanes) -> Lanes:
    """Less one, as an empty row needs no code."""
    return _first_of_column(height, width) - 1 + y * 2 * width


def code_count(width: int, height: int) -> int:
    return int(_first_of_row(width, height, height)) + 1


def height_codes(width: int, height: int) -> NDArray[np.int64]:
    return np.ravel(_column_codes(width, height)[:, _FIRST_HEIGHT:])


def mirrored_codes(width: int, height: int) -> NDArray[np.int32]:
    """For each code, the one that it becomes when the board is flipped from left to right."""
    columns = _column_codes(width, height)
    flipped = columns[::-1].copy()
    steps = flipped[:, _FIRST_STEPS:_FIRST_HEIGHT]
    steps[...] = steps.reshape(width, _STEPS, _STEPS).swapaxes(1, 2).reshape(width, -1)
    mirrored = np.arange(code_count(width, height), dtype=np.int32)
    mirrored[columns] = flipped
    return mirrored


def upgraded_table(table: NDArray[np.float32], width: int, height: int) -> NDArray[np.float32]:
    """Return a first layer of release 1.0 as one of today's that gives the same values, and others unchanged.

    Those saw four cells under the top, steps of up to three, and no rows.
    """
    if table.shape[:-1] != (width * (16 + 49 + height + 1),):
        return table
    steps = np.clip(np.arange(_STEPS) - _STEEPEST, -3, 3) + 3
    old_rows = np.r_[
        np.arange(_FIRST_STEPS) >> _CELLS_UNDER - 4,
        16 + np.ravel(7 * steps[:, None] + steps),
        16 + 49 + np.arange(height + 1),
    ]
    upgraded = np.zeros((code_count(width, height), table.shape[1]), np.float32)
    upgraded[_column_codes(width, height)] = table.reshape(width, 16 + 49 + height + 1, -1)[:, old_rows]
    return upgraded


def _column_codes(width: int, height: int) -> NDArray[np.int64]:
    return np.arange(1, _first_of_column(height, width)).reshape(width, -1)


@inlined
def _step(height: Lanes, neighbour: Lanes) -> Lanes:
    """From 0 to `_STEPS` - 1. A wall is a full word: a column of height 32."""
    step = BAND - lanes.leading_zeros(neighbour) - height
    return lanes.smaller(lanes.larger(step, -_STEEPEST), _STEEPEST) + _STEEPEST


@inlined
def _encode_columns(
    spec: Spec, start: int, left: Lanes, word: Lanes, right: Lanes, out: NDArray[np.int32]
) -> Lanes:
    """Write the codes of sixteen columns, and return their holes as bits."""
    column, block = lanes.lane_numbers() + start, block_count(start)
    first, inside = _first_of_column(spec.height, column), column < spec.width
    height = BAND - lanes.leading_zeros(word)
    under = lanes.shift_right(lanes.shift_left(~word, BAND + 1 - height), BAND - _CELLS_UNDER)
    steps = _FIRST_STEPS + _step(height, left) * _STEPS + _step(height, right)
    top = _FIRST_HEIGHT + lanes.smaller(height, spec.height)
    lanes.store(out, (block, 0), lanes.where(inside, first + under, 0))
    lanes.store(out, (block + 1, 0), lanes.where(inside, first + steps, 0))
    lanes.store(out, (block + 2, 0), lanes.where(inside, first + top, 0))
    return ~(word | lanes.shift_left(-1, height))


@inlined
def _encode_rows(spec: Spec, holes: Lanes, out: NDArray[np.int32]) -> None:
    """Turn the rows' counts of cells, in the first blocks, into their codes."""
    with_holes = lanes.union(holes)
    for block in range(_ROW_BLOCKS):
        y, cells = lanes.lane_numbers() + block * LANES, lanes.load(out, (block, 0))
        has_hole = lanes.shift_right(with_holes, y) & 1
        code = _first_of_row(spec.width, spec.height, y) + has_hole * spec.width + cells
        lanes.store(out, (block, 0), lanes.where((cells > 0) & (y < spec.height), code, 0))


@inlined
def _cells_in_rows(board: Board, block: int) -> Lanes:
    start = block * LANES
    return lanes.load(board.row_fill, start) if start < len(board.row_fill) else lanes.spread(0)


@inlined
def _encode_words(spec: Spec, words: NDArray[np.int32], out: NDArray[np.int32]) -> None:
    holes = lanes.spread(0)
    for start in range(0, spec.width, LANES):
        at = MARGIN + start
        left, right = lanes.load(words, (0, at - 1)), lanes.load(words, (0, at + 1))
        holes = holes | _encode_columns(spec, start, left, lanes.load(words, (0, at)), right, out)
    _encode_rows(spec, holes, out)


@inlined
def encode_board(spec: Spec, board: Board, features: Features, out: NDArray[np.int32]) -> None:
    """Write the codes of the board that `features` has measured."""
    for block in range(_ROW_BLOCKS):
        lanes.store(out, (block, 0), _cells_in_rows(board, block))
    _encode_words(spec, features.before.words, out)


@inlined
def _columns_with_piece(spec: Spec, drops: Drops, features: Features, drop: Drop, start: int) -> Lanes:
    """The words of sixteen columns from `start` on, after a drop that removes no row."""
    form, words = drops.form[drop.group], lanes.load(features.before.words, (0, MARGIN + start))
    piece = lanes.spread(0)
    for offset in range(spec.form_width[form]):
        piece = lanes.where(
            lanes.lane_numbers() == drop.x + offset - start, spec.column_bits[form, offset], piece
        )
    return words | lanes.shift_left(piece, drops.landing[drop.group, drop.x])


@inlined
def encode_afterstate(
    spec: Spec, board: Board, drops: Drops, features: Features, drop: Drop, out: NDArray[np.int32]
) -> None:
    """Write the codes of the board that a measured drop leaves."""
    form, landing = drops.form[drop.group], drops.landing[drop.group, drop.x]
    for block in range(_ROW_BLOCKS):
        rise = lanes.lane_numbers() + (block * LANES - landing)
        added = lanes.shift_right(spec.row_cells[form], rise * 4) & 15
        lanes.store(out, (block, 0), _cells_in_rows(board, block) + added)
    if drops.full_rows[drop.group, drop.x]:
        kept = landing
        for y in range(landing, BAND):
            cells, out[y // LANES, y % LANES] = out[y // LANES, y % LANES], 0
            if cells < spec.width:
                out[kept // LANES, kept % LANES] = cells
                kept += 1
        measure_afterstate(spec, drops, features, drop)
        _encode_words(spec, features.after.words, out)
        return
    holes = lanes.spread(0)
    for start in range(0, spec.width, LANES):
        left = _columns_with_piece(spec, drops, features, drop, start - 1)
        word = _columns_with_piece(spec, drops, features, drop, start)
        right = _columns_with_piece(spec, drops, features, drop, start + 1)
        holes = holes | _encode_columns(spec, start, left, word, right, out)
    _encode_rows(spec, holes, out)
