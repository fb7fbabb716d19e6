"""Every straight drop of a piece at once, one column in each lane: where it lands, and what follows.

Results go into a `DROPS` record, a work sheet that each thread has one of. It has eight rows of
drops, in the order of the placement actions: four orientations of the falling piece, then four of
the piece that a hold brings. A row whose orientation has a lower twin is left empty.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.dealing import piece_after_hold
from tetris_env.engine.game.locking import garbage_follows
from tetris_env.engine.game.state import Board, Record, record_type
from tetris_env.engine.jit.compiler import inlined, routine, spliced, wide
from tetris_env.engine.jit.lanes import (
    LANES,
    aligned_zeros,
    any_set,
    count_ones,
    lane_numbers,
    larger,
    load,
    shift_left,
    shift_right,
    spread,
    store,
    where,
)
from tetris_env.features import AFTERSTATE_FEATURES
from tetris_env.rules import MAX_HEIGHT, MAX_HIDDEN_ROWS, MAX_WIDTH
from tetris_env.rules.piece_sets import MAX_SIDE

DROP_ROWS = 8
FEATURES = len(AFTERSTATE_FEATURES)
BAND = 32
"""Rows in one word of a column."""
HEADROOM = MAX_SIDE + 3
"""Rows surveyed above the stack: room for a piece, with the walls still three higher than its top."""
MARGIN = LANES
"""Columns of wall to the left of column 0, in the arrays that are laid out by column."""
BEFORE, AFTER, WINDOW = range(3)
"""The boards that `survey` works on: the present one, an afterstate, and what is near sixteen drops."""

BLOCK = 256
"""Games that are tried on the short cut of `gliding` before any of them takes a full step."""

_MAX_ROWS = MAX_HEIGHT + MAX_HIDDEN_ROWS
_BANDS = (_MAX_ROWS + HEADROOM) // BAND + 1
_COLUMNS = MARGIN + MAX_WIDTH + 2 * LANES

DROPS = record_type(
    [
        # By row and x.
        ("landing", "i4", (DROP_ROWS, MAX_WIDTH + LANES)),
        ("full_rows", "i4", (DROP_ROWS, MAX_WIDTH + LANES)),  # bit i: the row at landing + i is removed
        ("eroded", "i4", (DROP_ROWS, MAX_WIDTH + LANES)),  # the piece's cells in those rows
        ("safe", "i4", (DROP_ROWS, MAX_WIDTH + LANES)),  # 1 if the game goes on
        ("features", "i4", (DROP_ROWS, FEATURES, MAX_WIDTH + LANES)),  # landing height is doubled
        # By board. Bit i of a word is the cell at y = BAND * band + i.
        ("words", "i4", (3, _BANDS, _COLUMNS)),
        ("column_terms", "i4", (3, FEATURES, _COLUMNS)),  # each column's share of the features that add up
        ("column_heights", "i4", (2, _COLUMNS)),
        ("steps_before", "i4", _COLUMNS),  # which height differences occur left of a column,
        ("steps_from", "i4", _COLUMNS),  # and from it on
        ("rows_with_holes", "i4", (2, _BANDS)),
        ("occupied_rows", "i4", (2, _BANDS)),
        ("totals", "i4", (2, FEATURES)),
        ("bands", "i8"),
        ("waiting", "u8", 2 * BLOCK),  # not about drops: the games of a block that need a full step
        ("wanted", "i8"),  # bit f: feature f is needed; the costly ones are otherwise left wrong
        ("nearly_full", "i4", _MAX_ROWS + MAX_SIDE),
        # By row.
        ("form", "i8", DROP_ROWS),
        ("count", "i8", DROP_ROWS),  # how many columns the row's form can start in
        ("any_safe", "?"),
        ("padding", "u1", 35),  # to a whole number of cache lines
    ]
)
ALL_FEATURES = (1 << FEATURES) - 1


def new_drops(count: int = 1) -> NDArray[np.record]:
    drops = aligned_zeros((count,), DROPS)
    drops["words"][:, :WINDOW, :, :MARGIN] = -1
    drops["wanted"] = ALL_FEATURES
    return drops


@inlined
def is_offered(drops: Record, row: int, x: int) -> bool:
    """Whether the mask is true for a listed drop: it is safe, or none is."""
    return drops.safe[row, x] != 0 or not drops.any_safe


@routine
def _spare_floating(spec: Record, board: Board, drops: Record, row: int, headroom: int) -> None:
    """A drop whose own rows all vanish may uncover empty rows, on a board that was given floating cells."""
    every_row = (1 << spec.form_height[drops.form[row]]) - 1
    for x in range(drops.count[row]):
        if drops.full_rows[row, x] == every_row and not drops.safe[row, x]:
            top = drops.landing[row, x]
            others = 0
            for y in range(spec.rows):
                if board.row_fill[y] and not top <= y < top + spec.form_height[drops.form[row]]:
                    others = y + 1 if y < top else y + 1 - spec.form_height[drops.form[row]]
            if others <= headroom:
                drops.safe[row, x] = 1
                drops.any_safe = True


@routine
def list_drops(spec: Record, game: Record, board: Board, drops: Record, piece: int, held_piece: int) -> None:
    """List the drops of a piece, and of the piece that a hold brings unless that is -1."""
    nearly_full = 0
    for y in range(game.stack_height + MAX_SIDE):
        drops.nearly_full[nearly_full] = y
        nearly_full += board.row_fill[y] + MAX_SIDE >= spec.width
    headroom = spec.stack_limit - garbage_follows(spec, game.pieces + 1)
    drops.any_safe = False
    for row in range(DROP_ROWS):
        form = 4 * (piece if row < 4 else held_piece) + row % 4
        drops.form[row] = form
        if form < 0 or spec.twin[form] != row % 4:
            drops.count[row] = 0
            continue
        drops.count[row] = count = spec.width - spec.form_width[form] + 1
        doubtful = spread(0)
        for x in range(0, count, LANES):
            landing = spread(0)
            for column in range(MAX_SIDE):
                landing = larger(landing, load(board.heights, x + column) - spec.column_bottom[form, column])
            top = landing + spec.form_height[form]
            inside = lane_numbers() < count - x
            stays = inside & (top <= spec.top_limit) & (landing < spec.bottom_limit)
            full_rows = eroded = spread(0)
            for candidate in range(nearly_full):
                y = drops.nearly_full[candidate]
                cells = shift_right(spec.row_cells[form], (y - landing) * 4) & 15
                fills = stays & (cells == spec.width - board.row_fill[y])
                full_rows = full_rows | where(fills, shift_left(1, y - landing), 0)
                eroded = eroded + where(fills, cells, 0)
            safe = stays & (larger(top, game.stack_height) - count_ones(full_rows) <= headroom)
            doubtful = doubtful | where(safe, 0, full_rows)
            drops.any_safe |= any_set(safe)
            store(drops.landing, (row, x), landing)
            store(drops.full_rows, (row, x), full_rows)
            store(drops.eroded, (row, x), eroded)
            store(drops.safe, (row, x), safe)
        if any_set(doubtful):
            _spare_floating(spec, board, drops, row, headroom)


@spliced
def list_choices(spec: Record, game: Record, board: Board, drops: Record) -> None:
    """List the drops that the player of this game can choose among now."""
    list_drops(spec, game, board, drops, wide(game.form // 4), piece_after_hold(spec, game))
