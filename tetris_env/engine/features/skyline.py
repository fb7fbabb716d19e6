"""The column heights of the board that one drop leaves, and the features that follow from them alone."""

from typing import NamedTuple

from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.drops import Drop, Drops
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.rules.piece_sets import MAX_SIDE


class Skyline(NamedTuple):
    lines: int
    height_sum: int
    max_height: int
    bumpiness: int
    holes: int


@inlined
def _count_rows(bits: int) -> int:
    count = 0
    for rise in range(MAX_SIDE):
        count += bits >> rise & 1
    return count


@routine
def _height_after(spec: Spec, board: Board, drops: Drops, drop: Drop, column: int, ceiling: int) -> int:
    """One column's height, once full rows are removed. Cells at the ceiling or above are left out."""
    group, x = drop
    form, landing, full_rows = drops.form[group], drops.landing[group, x], drops.full_rows[group, x]
    piece_bits, top = 0, as_int64(board.heights[column])
    if 0 <= column - x < spec.form_width[form]:
        piece_bits = spec.column_bits[form, column - x]
        top = max(top, landing + spec.column_top[form, column - x])
    for y in range(min(top, ceiling) - 1, -1, -1):
        rise = min(y - landing, MAX_SIDE)
        if rise < 0:
            if board.cells[cell_index(spec, column, y)]:
                return y + 1
        elif not full_rows >> rise & 1 and (
            piece_bits >> rise & 1 or board.cells[cell_index(spec, column, y)]
        ):
            return y + 1 - _count_rows(full_rows & (1 << rise) - 1)
    return 0


@routine
def _whole_skyline(
    spec: Spec, game: GameState, board: Board, drops: Drops, drop: Drop, ceiling: int
) -> Skyline:
    """Measure every column. The holes are counted as if the cells at the ceiling or above were kept."""
    height_sum = max_height = bumpiness = left = 0
    for column in range(spec.width):
        height = _height_after(spec, board, drops, drop, column, ceiling)
        height_sum, max_height = height_sum + height, max(max_height, height)
        bumpiness += abs(height - left) if column else 0
        left = height
    lines = _count_rows(drops.full_rows[drop.group, drop.x])
    cells = game.height_sum - game.holes + spec.cell_count[drops.form[drop.group]] - lines * spec.width
    return Skyline(lines, height_sum, max_height, bumpiness, height_sum - cells)


@inlined
def skyline_after(spec: Spec, game: GameState, board: Board, drops: Drops, drop: Drop) -> Skyline:
    """Unless the listed drop removes rows, only its own columns and their neighbours are looked at."""
    group, x = drop
    form, landing, heights = drops.form[group], drops.landing[group, x], board.heights
    top, width = landing + spec.form_height[form], spec.form_width[form]
    if drops.full_rows[group, x]:
        return _whole_skyline(spec, game, board, drops, drop, spec.rows)
    growth = change = 0
    if top > spec.rows:  # The piece rests above the grid, and never locks.
        top = cells = 0
    else:
        old_left = new_left = heights[max(x - 1, 0)]
        for offset in range(width):
            old = heights[x + offset]
            new = max(old, landing + spec.column_top[form, offset])
            growth += new - old
            if x + offset:
                change += abs(new - new_left) - abs(old - old_left)
            old_left, new_left = old, new
        if x + width < spec.width:
            change += abs(heights[x + width] - new_left) - abs(heights[x + width] - old_left)
        cells = spec.cell_count[form]
    max_height = as_int64(max(game.stack_height, top))
    return Skyline(
        0, game.height_sum + growth, max_height, game.bumpiness + change, game.holes + growth - cells
    )


@routine
def after_garbage(spec: Spec, game: GameState, board: Board, drops: Drops, drop: Drop) -> tuple[float, float]:
    """The holes and the bumpiness once a garbage row has risen under the afterstate: the mean over its gap.

    A gap under a column adds a hole. A gap in an empty column leaves it one lower than its neighbours rose.
    """
    group, x = drop
    ceiling, lost_cells = spec.rows, 0
    if not drops.full_rows[group, x]:  # The top row goes off the grid.
        ceiling -= 1
        rise = min(ceiling - drops.landing[group, x], MAX_SIDE)
        lost_cells = board.row_fill[ceiling] + (spec.row_cells[drops.form[group]] >> 4 * rise & 15)
    skyline = _whole_skyline(spec, game, board, drops, drop, ceiling)
    holes = steps = 0
    for gap in range(spec.width):
        if _height_after(spec, board, drops, drop, gap, ceiling):
            holes += 1
        else:
            steps += 1 if gap == 0 or gap == spec.width - 1 else 2
    return skyline.holes + lost_cells + holes / spec.width, skyline.bumpiness + steps / spec.width
