"""The grid: where a piece fits and lands, and the changes to it.

Each change also updates the heights, the row counts and the holes, so that nothing has to scan the grid.
"""

import numpy as np

from tetris_env.engine.game.spec import USUAL_CELLS, Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.arrays import pack_nonzero, sum_of_differences
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.rules.piece_sets import MAX_SIDE
from tetris_env.scene import GARBAGE


@inlined
def cell_index(spec: Spec, x: int, y: int) -> int:
    return int((spec.rows - 1 - y) * spec.width + x)


@inlined
def cells_in_row(spec: Spec, form: int, rise: int) -> int:
    """How many cells the form has so far above its lowest one."""
    return int(spec.row_cells[form] >> 4 * rise & 15) if 0 <= rise < MAX_SIDE else 0


@inlined
def fits(spec: Spec, game: GameState, board: Board, form: int, x: int, y: int) -> bool:
    """Whether the form is inside the grid there, and on empty cells."""
    if (
        (x < 0)
        | (y < 0)
        | (x + spec.form_width[form] > spec.width)
        | (y + spec.form_height[form] > spec.rows)
    ):
        return False
    if y < game.stack_height:
        corner = cell_index(spec, x, y)
        taken = 0
        for cell in range(USUAL_CELLS):
            taken |= board.cells[corner + spec.cell_offset[form, cell]]
        cell = USUAL_CELLS
        while cell < spec.cell_count[form]:
            taken |= board.cells[corner + spec.cell_offset[form, cell]]
            cell += 1
        return bool(taken == 0)
    return True


@inlined
def landing_from_above(spec: Spec, board: Board, form: int, x: int) -> int:
    """The y at which the form rests after falling from above the grid."""
    y = 0
    for column in range(MAX_SIDE):
        y = max(y, board.heights[x + column] - spec.column_bottom[form, column])
    return y


@inlined
def ghost_y(spec: Spec, game: GameState, board: Board) -> int:
    """The y at which a hard drop would leave the falling piece."""
    y = landing_from_above(spec, board, game.form, game.x)
    if y > game.y:  # It is under an overhang.
        y = game.y
        while fits(spec, game, board, game.form, game.x, y - 1):
            y -= 1
    return y


@inlined
def write_piece(spec: Spec, game: GameState, board: Board) -> None:
    """Fill the falling piece's cells."""
    form, x, y = game.form, game.x, game.y
    corner = cell_index(spec, x, y)
    growth = cell = 0
    count = spec.cell_count[form]
    while cell < count:  # A `range` would be unrolled for long runs, which slows four cells down.
        column, row = x + spec.cell_x[form, cell], y + spec.cell_y[form, cell]
        at = corner + spec.cell_offset[form, cell]
        board.cells[at] = 1 + form // 4
        board.filled[at >> 6] |= np.uint64(1) << np.uint64(at & 63)
        board.row_fill[row] += 1
        rise = max(row + 1 - board.heights[column], 0)
        board.heights[column] += rise
        growth += rise
        cell += 1
    game.height_sum += growth
    game.holes += growth - spec.cell_count[form]
    game.stack_height = max(game.stack_height, y + spec.form_height[form])


@inlined
def remove_full_rows(spec: Spec, game: GameState, board: Board) -> int:
    """Remove the rows that the piece just written has filled, and return how many."""
    bits = 0
    for row in range(MAX_SIDE):
        bits |= (board.row_fill[game.y + row] == spec.width) << row
    game.cleared_bits = bits
    game.cleared = _shift_rows_down(spec, game, board) if bits else 0
    return game.cleared


@inlined
def _copy_row(spec: Spec, board: Board, source_y: int, target_y: int) -> None:
    source, target = cell_index(spec, 0, source_y), cell_index(spec, 0, target_y)
    for x in range(spec.width):
        board.cells[target + x] = board.cells[source + x]
    board.row_fill[target_y] = board.row_fill[source_y]


@inlined
def _empty_rows(spec: Spec, board: Board, low: int, high: int) -> None:
    board.cells[cell_index(spec, 0, high - 1) : cell_index(spec, 0, low - 1)] = 0
    board.row_fill[low:high] = 0


@routine
def _shift_rows_down(spec: Spec, game: GameState, board: Board) -> int:
    kept = game.y
    for y in range(game.y, game.stack_height):
        if board.row_fill[y] < spec.width:
            _copy_row(spec, board, y, kept)
            kept += 1
    removed: int = game.stack_height - kept
    _empty_rows(spec, board, kept, game.stack_height)
    _recount(spec, game, board, -removed, -removed * spec.width)
    return removed


@routine
def _recount(spec: Spec, game: GameState, board: Board, rows_added: int, cells_added: int) -> None:
    """Find the filled cells and each column's top again, after all have moved by at least `rows_added`."""
    highest = min(game.stack_height + max(rows_added, 0), spec.rows)
    pack_nonzero(board.cells, board.filled, cell_index(spec, 0, highest - 1))
    filled = game.height_sum - game.holes + cells_added
    height_sum = stack_height = 0
    for x in range(spec.width):
        height = min(board.heights[x] + rows_added, spec.rows)
        while height > 0 and not board.cells[cell_index(spec, x, height - 1)]:
            height -= 1
        board.heights[x] = height
        height_sum += height
        stack_height = max(stack_height, height)
    game.height_sum, game.stack_height, game.holes = height_sum, stack_height, height_sum - filled


@routine
def push_garbage(spec: Spec, game: GameState, board: Board, gap: int) -> bool:
    """Push a row in from below, full but for the gap. Return whether cells went off the top."""
    lost = board.row_fill[spec.rows - 1]
    for y in range(min(game.stack_height, spec.rows - 1), 0, -1):
        _copy_row(spec, board, y - 1, y)
    floor = cell_index(spec, 0, 0)
    board.cells[floor : floor + spec.width] = GARBAGE
    board.cells[floor + gap] = 0
    board.row_fill[0] = spec.width - 1
    _recount(spec, game, board, 1, spec.width - 1 - lost)
    return bool(lost > 0)


@inlined
def empty_board(spec: Spec, game: GameState, board: Board) -> None:
    _empty_rows(spec, board, 0, game.stack_height)
    board.filled[:] = 0
    board.heights[:] = 0
    game.stack_height = game.height_sum = game.holes = 0


@inlined
def count_bumpiness(spec: Spec, game: GameState, board: Board) -> None:
    game.bumpiness = sum_of_differences(board.heights, spec.width)
