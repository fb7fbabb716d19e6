"""A position in two cache lines, for a search that plays millions of moves a second.

It has what decides a player's attack and survival, and no colours, score or random streams. It fits boards
of up to `LANES` columns, and the lowest `SKETCH_ROWS` rows of their grid.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.bit_rows import begin_rows, put_row
from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.locking import attack_of, facts_of, locks_out, update_streaks
from tetris_env.engine.game.move_list import BitRows, Move
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.game.versus import cancel_pending, rising_rows
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    Lanes,
    any_set,
    bit_count,
    flag_bits,
    lane_numbers,
    largest,
    leading_zeros,
    load,
    lowest_bit,
    shift_left,
    shift_right,
    store,
    union,
    where,
)
from tetris_env.engine.jit.records import Bool, Int32, Int32s, Record
from tetris_env.rules.piece_sets import MAX_SIDE

SKETCH_ROWS = 31
"""So that a column is never a negative number."""
LOST = -1


class Sketch(Record):
    columns: Annotated[Int32s, LANES]  # bit y: the cell is filled; 0 beyond the last column
    combo: Int32
    pending: Int32
    unseen_rows: Int32  # garbage that rose during the search: a player cannot know its gaps, so it has none
    back_to_back: Bool


@routine
def sketch_game(spec: Spec, game: GameState, board: Board, sketch: Sketch) -> None:
    store(sketch.columns, 0, 0)
    for y in range(min(game.stack_height, SKETCH_ROWS)):
        for x in range(spec.width):
            sketch.columns[x] |= (board.cells[cell_index(spec, x, y)] != 0) << y
    sketch.combo, sketch.back_to_back = min(game.combo, 2**30), game.back_to_back
    sketch.pending, sketch.unseen_rows = min(game.pending, 2**30), 0


@inlined
def column_heights(columns: Lanes) -> Lanes:
    return 32 - leading_zeros(columns)


@inlined
def row_of(columns: Lanes, y: int) -> int:
    """Bit x: the cell is filled."""
    return flag_bits(columns & 1 << y)


@inlined
def read_sketch(spec: Spec, sketch: Sketch, rows: BitRows, heights: NDArray[np.int32]) -> None:
    """Give its board to the move generator."""
    columns = load(sketch.columns, 0)
    store(heights, 0, column_heights(columns))
    begin_rows(spec, rows, largest(column_heights(columns)))
    for y in range(rows.stack_height - 1, -1, -1):
        put_row(spec, rows, 0, y, row_of(columns, y))


@inlined
def _with_piece(spec: Spec, columns: Lanes, move: Move) -> Lanes:
    piece = 0
    for column in range(MAX_SIDE):
        piece |= spec.column_bits[move.form, column] << MAX_SIDE * column
    cells = shift_right(piece, (lane_numbers() - move.x) * MAX_SIDE) & (1 << MAX_SIDE) - 1
    return columns | shift_left(cells, move.y)


@inlined
def _without_rows(columns: Lanes, rows: int) -> Lanes:
    while rows:
        below = (1 << lowest_bit(rows)) - 1
        columns = columns & below | shift_right(columns, 1) & ~below
        rows = (rows & rows - 1) >> 1
    return columns


@inlined
def _locks_out(spec: Spec, move: Move) -> bool:
    return locks_out(spec, move.form, move.y) or move.y + spec.form_height[move.form] > SKETCH_ROWS


@inlined
def _full_rows(spec: Spec, columns: Lanes) -> int:
    return ~as_int64(union(where(lane_numbers() < spec.width, ~columns, 0)))


@inlined
def lock_on_sketch(spec: Spec, before: Sketch, after: Sketch, move: Move) -> int:
    """For a game without garbage, where only the columns matter. Return the rows removed, or `LOST`."""
    if _locks_out(spec, move):
        return LOST
    columns = _with_piece(spec, load(before.columns, 0), move)
    full = _full_rows(spec, columns)
    columns = _without_rows(columns, full)
    store(after.columns, 0, columns)
    return LOST if any_set(shift_right(columns, min(spec.stack_limit, SKETCH_ROWS))) else bit_count(full)


@inlined
def play_on_sketch(spec: Spec, before: Sketch, after: Sketch, move: Move, incoming: int) -> int:
    """One turn, in which the opponent sends `incoming` rows. Return the rows sent back, or `LOST`.

    Whether the next piece has room is left to the move generator.
    """
    if _locks_out(spec, move):
        return LOST
    inside = lane_numbers() < spec.width
    columns = _with_piece(spec, load(before.columns, 0), move)
    full = _full_rows(spec, columns) >> before.unseen_rows << before.unseen_rows
    columns = _without_rows(columns, full)
    after.combo, after.back_to_back, after.pending = before.combo, before.back_to_back, before.pending
    facts = facts_of(after, bit_count(full), move.spin, as_int64(any_set(columns)))
    update_streaks(after, facts)
    attack = cancel_pending(after, attack_of(spec, facts))
    rising = rising_rows(spec, after.pending, facts.rows)
    room = min(spec.stack_limit, SKETCH_ROWS) - rising
    if room < 0 or any_set(shift_right(columns, room)):
        return LOST
    store(after.columns, 0, where(inside, shift_left(columns, rising) | (1 << rising) - 1, 0))
    after.unseen_rows = before.unseen_rows + rising
    after.pending += max(incoming - attack, 0) - rising
    return max(attack - incoming, 0)
