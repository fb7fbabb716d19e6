"""The ten features of every listed drop.

A drop changes only the columns that it lands on and their two neighbours. So the board is measured once, and
then, for sixteen drops at a time, only those few columns again. The rare drop that removes rows moves every
column, and its board is measured whole. Below, `first` is the leftmost of the sixteen drops.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.features.board import (
    bits_at,
    bits_from,
    measure_afterstate,
    measure_board,
    measure_sides,
    step_bit,
    steps_at,
)
from tetris_env.engine.features.records import (
    ADDITIVE,
    BAND,
    COLUMN_TRANSITIONS,
    DIVERSITY,
    ERODED_CELLS,
    FEATURE_COUNT,
    HOLE_DEPTH,
    HOLES,
    LANDING_HEIGHT,
    MARGIN,
    ROW_TRANSITIONS,
    ROWS_WITH_HOLES,
    WELL_RUNS,
    WELLS,
    Features,
)
from tetris_env.engine.game.drops import GROUPS, Drop, Drops
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    Lanes,
    any_set,
    count_ones,
    first_set,
    lane_numbers,
    load,
    spread,
    store,
    union,
    where,
)

_OF_THE_WINDOW = sum(1 << feature for feature in (ROW_TRANSITIONS, WELLS, WELL_RUNS, ROWS_WITH_HOLES))


@inlined
def _store_change(features: Features, first: Drop, feature: int, change: Lanes) -> None:
    store(features.values, (first.group, feature, first.x), features.before.totals[feature] + change)


@inlined
def _measure_beneath(spec: Spec, features: Features, first: Drop, form: int, landing: Lanes) -> None:
    """The features that follow from the gaps under a piece, and from its own shape."""
    holes = roofs = buried = spread(0)
    for column in range(spec.form_width[form]):
        height = load(features.before.heights, MARGIN + first.x + column)
        old_holes = load(features.before.terms, (HOLES, MARGIN + first.x + column))
        gap, cells = landing + spec.column_bottom[form, column] - height, spec.column_cells[form, column]
        holes = holes + (landing - height) + (spec.column_top[form, column] - cells)
        roofs = roofs + spec.column_runs[form, column] - (gap == 0)
        buried = buried + cells - where(gap | old_holes, 0, spec.column_foot[form, column])
    _store_change(features, first, HOLES, holes)
    _store_change(features, first, COLUMN_TRANSITIONS, roofs + roofs)
    _store_change(features, first, HOLE_DEPTH, buried)


@inlined
def _measure_window(
    spec: Spec, features: Features, first: Drop, count: int, form: int, landing: Lanes
) -> None:
    """The features that need the cells of the piece's columns and of their neighbours, for `count` drops."""
    before, window, width = features.before, features.window, spec.form_width[form]
    with_holes = hidden = spread(0)
    # Part p of the window holds, for each drop, the column p - 2 to the right of its leftmost one.
    # The parts lie `count` apart, so that a few drops take few vectors.
    for band in range(features.bands):
        hole_rows = spread(before.rows_with_holes[band])
        for part in range(width + 4):
            word, column = load(before.words, (band, MARGIN + first.x + part - 2)), part - 2
            if 0 <= column < width:
                word = word | bits_at(spec.column_bits[form, column], landing, band)
                hole_rows = hole_rows | ~(word | bits_from(landing + spec.column_top[form, column], band))
            store(window.words, (band, count * part), word)
        with_holes = with_holes + count_ones(hole_rows)
        if BAND * (band + 1) > spec.height:
            occupied = bits_at((1 << spec.form_height[form]) - 1, landing, band) | before.occupied_rows[band]
            hidden = hidden + count_ones(occupied & bits_from(spread(spec.height), band))
    store(features.values, (first.group, ROWS_WITH_HOLES, first.x), with_holes)

    for at in range(count, count * (width + 3), LANES):
        measure_sides(features, window, at, count)
    for feature in (ROW_TRANSITIONS, WELLS, WELL_RUNS):
        change = hidden + hidden if feature == ROW_TRANSITIONS else spread(0)
        for part in range(1, width + 3):
            old = load(before.terms, (feature, MARGIN + first.x + part - 2))
            change = change + load(window.terms, (feature, count * part)) - old
        _store_change(features, first, feature, change)


@inlined
def _measure_diversity(spec: Spec, features: Features, first: Drop, form: int, landing: Lanes) -> None:
    x, width, heights = first.x, spec.form_width[form], features.before.heights
    top = landing + spec.column_top[form, 0]
    steps = where(lane_numbers() + x, step_bit(top - load(heights, MARGIN + x - 1)), 0)
    for column in range(1, width):
        left, top = top, landing + spec.column_top[form, column]
        steps = steps | step_bit(top - left)
    steps = steps | step_bit(load(heights, MARGIN + x + width) - top)
    steps = steps | load(features.steps_before, x) | load(features.steps_from, x + width + 1)
    store(features.values, (first.group, DIVERSITY, x), count_ones(steps))


@routine
def _measure_whole(spec: Spec, drops: Drops, features: Features, drop: Drop) -> None:
    measure_afterstate(spec, drops, features, drop)
    (group, x), after, values = drop, features.after, features.values
    for feature in ADDITIVE:
        values[group, feature, x] = after.totals[feature]
    with_holes = hidden = steps = spread(0)
    for band in range(features.bands):
        with_holes = with_holes + count_ones(spread(after.rows_with_holes[band]))
        hidden = hidden + count_ones(after.occupied_rows[band] & bits_from(spread(spec.height), band))
    for start in range(0, spec.width, LANES):
        steps = steps | steps_at(spec, after, start)
    values[group, ROWS_WITH_HOLES, x] = union(with_holes)
    values[group, ROW_TRANSITIONS, x] += 2 * union(hidden)
    values[group, DIVERSITY, x] = union(count_ones(spread(union(steps))))


@routine
def measure_other_lock(spec: Spec, drops: Drops, features: Features, drop: Drop) -> None:
    """Measure a drop again, whose entry now describes a lower place. `measure_drops` has run."""
    group, x = drop
    rows = union(count_ones(spread(drops.full_rows[group, x])))
    top = drops.landing[group, x] + spec.form_height[drops.form[group]] - 1
    features.values[group, LANDING_HEIGHT, x] = drops.landing[group, x] + top
    features.values[group, ERODED_CELLS, x] = rows * drops.eroded[group, x]
    _measure_whole(spec, drops, features, drop)


@routine
def measure_drops(spec: Spec, game: GameState, board: Board, drops: Drops, features: Features) -> None:
    """Fill `features` for the listed drops."""
    measure_board(spec, game, board, features)
    for group in range(GROUPS):
        for x in range(0, drops.count[group], LANES):
            first, count, form = Drop(group, x), min(drops.count[group] - x, LANES), drops.form[group]
            landing, full_rows = load(drops.landing, (group, x)), load(drops.full_rows, (group, x))
            height, eroded = spec.form_height[form], load(drops.eroded, (group, x))
            store(features.values, (group, LANDING_HEIGHT, x), landing + landing + (height - 1))
            store(features.values, (group, ERODED_CELLS, x), count_ones(full_rows) * eroded)
            # These three measure as if no row were removed.
            _measure_beneath(spec, features, first, form, landing)
            if features.wanted & _OF_THE_WINDOW:
                _measure_window(spec, features, first, count, form, landing)
            if features.wanted >> DIVERSITY & 1:
                _measure_diversity(spec, features, first, form, landing)
            unusual = where(lane_numbers() < count, full_rows | (landing + height > spec.rows), 0)
            while any_set(unusual):
                lane = first_set(unusual)
                _measure_whole(spec, drops, features, Drop(group, x + lane))
                unusual = where(lane_numbers() == lane, 0, unusual)


@inlined
def copy_features(features: Features, drop: Drop, out: NDArray[np.float32], start: int) -> None:
    """Write a measured drop's ten features, from this index on."""
    for feature in range(FEATURE_COUNT):
        out[start + feature] = features.values[drop.group, feature, drop.x]
    out[start + LANDING_HEIGHT] *= np.float32(0.5)
