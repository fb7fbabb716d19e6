"""Features of a move, beyond the environment's ten, that linear weights may use.

They ignore removed rows unless they are about them. To add one, name it here and give it a term in
`weigh_move`.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.rated_drops import COVERED_ROWS, RatedDrops
from tetris_env.engine.api import (
    BAND,
    FEATURE_COUNT,
    LANES,
    MARGIN,
    Drop,
    GameState,
    Lanes,
    Spec,
    inlined,
    lanes,
    routine,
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
) = range(FEATURE_COUNT, FEATURE_COUNT + len(MOVE_FEATURES) - COVERED_ROWS + 1)


@routine
def find_highest_holes(spec: Spec, game: GameState, rated: RatedDrops) -> None:
    """Fill `rated.holes_in` from a measured board."""
    before, y = rated.features.before, game.stack_height
    for rank in range(COVERED_ROWS):
        y -= 1
        while y >= 0 and not before.rows_with_holes[y // BAND] >> y % BAND & 1:
            y -= 1
        for x in range(0, spec.width, LANES):
            holes = lanes.spread(0)
            if y >= 0:
                empty = lanes.shift_right(~lanes.load(before.words, (y // BAND, MARGIN + x)), y % BAND) & 1
                holes = empty & (lanes.load(before.heights, MARGIN + x) > y)
            lanes.store(rated.holes_in, (rank, x), holes)


@inlined
def _distance(first: Lanes, second: Lanes) -> Lanes:
    return lanes.larger(first - second, second - first)


@inlined
def _doubled_well(depth: Lanes) -> Lanes:
    return lanes.larger(depth, 0) * (depth + 1)


@inlined
def weigh_move(
    spec: Spec, game: GameState, rated: RatedDrops, weights: NDArray[np.float32], first: Drop
) -> Lanes:
    """The weighted sum for the sixteen drops from `first` on."""
    (group, x), drops, before = first, rated.drops, rated.features.before
    form, landing = drops.form[group], lanes.load(drops.landing, (group, x))
    cleared = lanes.count_ones(lanes.load(drops.full_rows, (group, x)))
    edge_cells = edge_well = bumpiness = lanes.spread(0)
    covers = lanes.spread(0.0)
    old_left = new_left = lanes.load(before.heights, MARGIN + x - 1)
    for offset in range(spec.form_width[form] + 1):
        column = lanes.lane_numbers() + (x + offset)
        old = new = lanes.load(before.heights, MARGIN + x + offset)
        is_last = column == spec.width - 1
        if offset < spec.form_width[form]:
            bits = lanes.spread(spec.column_bits[form, offset])
            new, cells = landing + BAND - lanes.leading_zeros(bits), lanes.count_ones(bits)
            edge_cells = edge_cells + lanes.where(is_last, lanes.larger(cells - cleared, 0), 0)
            for rank in range(COVERED_ROWS):
                covering = lanes.larger(cells - cleared, 0) * lanes.load(rated.holes_in, (rank, x + offset))
                covers = covers + covering * weights[_COVERS + rank]
        step = _distance(new, new_left) - _distance(old, old_left)
        bumpiness = bumpiness + lanes.where((column > 0) & (column < spec.width), step, 0)
        edge_well = edge_well + lanes.where(
            is_last, _doubled_well(new_left - new) - _doubled_well(old_left - old), 0
        )
        old_left, new_left = old, new
    crowding = game.stack_height / spec.height
    return (
        covers
        + lanes.where(cleared < 4, cleared, 0) * (weights[_SHORT_CLEAR] + crowding * weights[_CROWDED_CLEAR])
        + (cleared >= 4) * weights[_LONG_CLEAR]
        + edge_cells * (weights[_EDGE_CELLS] + crowding * weights[_CROWDED_EDGE])
        + edge_well * (0.5 * weights[_EDGE_WELL])
        + lanes.as_float(landing * landing) * (weights[_HIGH_LANDING] / spec.height)
        + bumpiness * weights[_BUMPINESS]
    )
