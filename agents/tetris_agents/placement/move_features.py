"""Features of a move, beyond the environment's ten, that linear weights may use. All ignore removed rows
unless they are about them. To add one, name it here and give it a term in `weigh_move`.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.sheet import COVERED_ROWS
from tetris_env.engine.game.drops import BAND, BEFORE, FEATURES, MARGIN
from tetris_env.engine.game.state import Board, Record
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    Lanes,
    as_float,
    count_ones,
    lane_numbers,
    larger,
    leading_zeros,
    load,
    shift_right,
    spread,
    store,
    where,
)

MOVE_FEATURES = (
    "short_clear",  # rows removed, if fewer than four
    "long_clear",  # 1 if four or more are
    "edge_cells",  # the piece's cells that stay in the last column
    "edge_well",  # the change in d (d + 1) / 2, where the last column is d below its neighbour
    "crowded_clear",  # short_clear, times the share of the height that the stack takes
    "crowded_edge",  # edge_cells, times the same
    "high_landing",  # the square of the landing height, over the board's height
    "bumpiness",  # the change in the summed height differences of adjacent columns
    "covers_first",  # the piece's cells in columns that have a hole in the highest row with holes,
    "covers_second",  # in the next such row,
    "covers_third",  # and in the one after
)
(
    _SHORT_CLEAR,
    _LONG_CLEAR,
    _EDGE_CELLS,
    _EDGE_WELL,
    _CROWDED_CLEAR,
    _CROWDED_EDGE,
    _HIGH_LANDING,
    _BUMPINESS,
    _COVERS,
) = range(FEATURES, FEATURES + len(MOVE_FEATURES) - COVERED_ROWS + 1)


@routine
def find_highest_holes(spec: Record, game: Record, drops: Record, sheet: Record) -> None:
    """Fill `sheet.holes_in` from a surveyed board."""
    y = game.stack_height
    for rank in range(COVERED_ROWS):
        y -= 1
        while y >= 0 and not drops.rows_with_holes[BEFORE, y // BAND] >> y % BAND & 1:
            y -= 1
        for x in range(0, spec.width, LANES):
            holes = spread(0)
            if y >= 0:
                empty = shift_right(~load(drops.words, (BEFORE, y // BAND, MARGIN + x)), y % BAND) & 1
                holes = empty & (load(drops.column_heights, (BEFORE, MARGIN + x)) > y)
            store(sheet.holes_in, (rank, x), holes)


@inlined
def _distance(first: Lanes, second: Lanes) -> Lanes:
    return larger(first - second, second - first)


@inlined
def _doubled_well(depth: Lanes) -> Lanes:
    return larger(depth, 0) * (depth + 1)


@inlined
def weigh_move(
    spec: Record,
    game: Record,
    board: Board,
    drops: Record,
    sheet: Record,
    weights: NDArray[np.float32],
    row: int,
    x: int,
) -> Lanes:
    """The weighted sum for the sixteen drops from x on."""
    form, landing = drops.form[row], load(drops.landing, (row, x))
    cleared = count_ones(load(drops.full_rows, (row, x)))
    edge_cells = edge_well = bumpiness = spread(0)
    covers = spread(0.0)
    old_left = new_left = load(drops.column_heights, (BEFORE, MARGIN + x - 1))
    for offset in range(spec.form_width[form] + 1):
        column = lane_numbers() + (x + offset)
        old = new = load(drops.column_heights, (BEFORE, MARGIN + x + offset))
        is_last = column == spec.width - 1
        if offset < spec.form_width[form]:
            bits = spread(spec.column_bits[form, offset])
            new, cells = landing + BAND - leading_zeros(bits), count_ones(bits)
            edge_cells = edge_cells + where(is_last, larger(cells - cleared, 0), 0)
            for rank in range(COVERED_ROWS):
                covering = larger(cells - cleared, 0) * load(sheet.holes_in, (rank, x + offset))
                covers = covers + covering * weights[_COVERS + rank]
        step = _distance(new, new_left) - _distance(old, old_left)
        bumpiness = bumpiness + where((column > 0) & (column < spec.width), step, 0)
        edge_well = edge_well + where(
            is_last, _doubled_well(new_left - new) - _doubled_well(old_left - old), 0
        )
        old_left, new_left = old, new
    crowding = game.stack_height / spec.height
    return (
        covers
        + where(cleared < 4, cleared, 0) * (weights[_SHORT_CLEAR] + crowding * weights[_CROWDED_CLEAR])
        + (cleared >= 4) * weights[_LONG_CLEAR]
        + edge_cells * (weights[_EDGE_CELLS] + crowding * weights[_CROWDED_EDGE])
        + edge_well * (0.5 * weights[_EDGE_WELL])
        + as_float(landing * landing) * (weights[_HIGH_LANDING] / spec.height)
        + bumpiness * weights[_BUMPINESS]
    )
