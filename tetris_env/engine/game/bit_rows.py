"""A board as rows of bits: filling its layers, and reading them sixteen rows at a time."""

import numpy as np

from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.move_list import EMPTY, FITS, FLOOR, FROM_ABOVE, UNCOVERED, WORD, BitRows
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    Lanes,
    lane_numbers,
    load,
    shift_left,
    shift_right,
    spread,
    store,
    where,
)


@inlined
def as_word(bits: int) -> int:
    """The low 32 bits, as the signed number that a layer holds."""
    return ((bits & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000


@inlined
def _whole_row(spec: Spec, word: int) -> int:
    return as_word((1 << min(as_int64(spec.width) - WORD * word, WORD)) - 1)


@inlined
def begin_rows(spec: Spec, rows: BitRows, stack_height: int) -> None:
    """Then give `put_row` every row of the stack, from the highest down."""
    rows.words, rows.stack_height = (spec.width + WORD - 1) // WORD, stack_height
    for word in range(rows.words):
        rows.layers[UNCOVERED, word, FLOOR + stack_height] = _whole_row(spec, word)


@inlined
def put_row(spec: Spec, rows: BitRows, word: int, y: int, filled: int) -> None:
    """Bits of `filled` beyond the word's columns are ignored."""
    empty = as_word(~filled) & _whole_row(spec, word)
    rows.layers[EMPTY, word, FLOOR + y] = empty
    rows.layers[UNCOVERED, word, FLOOR + y] = empty & rows.layers[UNCOVERED, word, FLOOR + y + 1]


@routine
def read_rows(spec: Spec, game: GameState, board: Board, rows: BitRows) -> None:
    begin_rows(spec, rows, game.stack_height)
    last = len(board.filled) - 1
    for word in range(rows.words):
        for y in range(game.stack_height - 1, -1, -1):
            at = cell_index(spec, WORD * word, y)
            low, high, skip = board.filled[at >> 6], board.filled[min((at >> 6) + 1, last)], at & 63
            filled = low >> np.uint64(skip) | high << np.uint64(1) << np.uint64(63 - skip)
            put_row(spec, rows, word, y, as_int64(filled & np.uint64(0xFFFFFFFF)))


@inlined
def has_bit(spec: Spec, rows: BitRows, layer: int, x: int, y: int) -> bool:
    """False beyond the walls and below the floor."""
    return 0 <= x < spec.width and bool(rows.layers[layer, x // WORD, FLOOR + y] >> x % WORD & 1)


@inlined
def window(rows: BitRows, layer: int, word: int, y: int, right: int) -> Lanes:
    """Sixteen rows of a word from y up, each bit taken from so many columns to its right."""
    if rows.words == 1:
        bits = load(rows.layers, (layer, 0, FLOOR + y))
        return shift_right(bits, right) | shift_left(bits, -right)
    return _wide_window(rows, layer, word + right // WORD, y, right % WORD)


@inlined
def _wide_window(rows: BitRows, layer: int, word: int, y: int, right: int) -> Lanes:
    bits = spread(0)
    if 0 <= word < rows.words:
        bits = shift_right(load(rows.layers, (layer, word, FLOOR + y)), right)
    if 0 <= word + 1 < rows.words:
        bits = bits | shift_left(load(rows.layers, (layer, word + 1, FLOOR + y)), WORD - right)
    return bits


@routine
def find_places(spec: Spec, rows: BitRows, piece: int, height: int) -> None:
    """Fill `FITS` and `FROM_ABOVE` for a search of all places below this height.

    One more tile is filled above those, as a turn may try a place there.
    """
    rows.tiles = (height + LANES - 1) // LANES
    for word in range(rows.words):
        for y in range(rows.stack_height, LANES * (rows.tiles + 2), LANES):
            air = where(lane_numbers() < spec.rows - y, spread(_whole_row(spec, word)), 0)
            store(rows.layers, (EMPTY, word, FLOOR + y), air)
            store(rows.layers, (UNCOVERED, word, FLOOR + y), air)
    for word in range(rows.words):
        for y in range(0, LANES * (rows.tiles + 1), LANES):
            for form in range(4 * piece, 4 * piece + 4):
                fits = from_above = spread(-1)
                for cell in range(spec.cell_count[form]):
                    right, cell_y = spec.cell_x[form, cell], y + spec.cell_y[form, cell]
                    fits = fits & window(rows, EMPTY, word, cell_y, right)
                    from_above = from_above & window(rows, UNCOVERED, word, cell_y, right)
                store(rows.layers, (FITS + form % 4, word, FLOOR + y), fits)
                store(rows.layers, (FROM_ABOVE + form % 4, word, FLOOR + y), from_above)
