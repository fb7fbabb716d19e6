"""The ten features of every listed drop.

A drop changes only the columns that it lands on and their two neighbours, so sixteen drops at a time
measure those few columns again and keep the rest of the survey. The rare drop that removes rows moves
every column, and is surveyed whole.
"""

from tetris_env.engine.features.board import (
    ADDITIVE,
    COLUMN_TRANSITIONS,
    DIVERSITY,
    ERODED_CELLS,
    HOLE_DEPTH,
    HOLES,
    LANDING_HEIGHT,
    ROW_TRANSITIONS,
    ROWS_WITH_HOLES,
    WELL_RUNS,
    WELLS,
    bits_at,
    bits_from,
    measure_sides,
    step_bit,
    steps_at,
    survey,
    survey_after,
)
from tetris_env.engine.game.drops import AFTER, BAND, BEFORE, DROP_ROWS, MARGIN, WINDOW
from tetris_env.engine.game.state import Board, Record
from tetris_env.engine.jit.compiler import inlined, routine, spliced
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


@inlined
def _change_by(drops: Record, row: int, feature: int, x: int, change: Lanes) -> None:
    store(drops.features, (row, feature, x), drops.totals[BEFORE, feature] + change)


@spliced
def _measure_beneath(spec: Record, drops: Record, row: int, x: int, landing: Lanes) -> None:
    """The features that follow from the gaps under a piece, and from its own shape."""
    form = drops.form[row]
    holes = roofs = buried = spread(0)
    for column in range(spec.form_width[form]):
        height = load(drops.column_heights, (BEFORE, MARGIN + x + column))
        old_holes = load(drops.column_terms, (BEFORE, HOLES, MARGIN + x + column))
        gap, cells = landing + spec.column_bottom[form, column] - height, spec.column_cells[form, column]
        holes = holes + (landing - height) + (spec.column_top[form, column] - cells)
        roofs = roofs + spec.column_runs[form, column] - (gap == 0)
        buried = buried + cells - where(gap | old_holes, 0, spec.column_foot[form, column])
    _change_by(drops, row, HOLES, x, holes)
    _change_by(drops, row, COLUMN_TRANSITIONS, x, roofs + roofs)
    _change_by(drops, row, HOLE_DEPTH, x, buried)


@spliced
def _measure_window(spec: Record, drops: Record, row: int, x: int, landing: Lanes) -> None:
    """The features that need the cells of the piece's columns and of their neighbours."""
    form = drops.form[row]
    width = spec.form_width[form]
    with_holes = hidden = spread(0)
    # Slot s of the window holds, for each drop, the column s - 2 to the right of its leftmost one.
    # Each slot overwrites the idle lanes of the one before, so that a few drops take few vectors.
    apart = min(drops.count[row] - x, LANES)
    for band in range(drops.bands):
        hole_rows = spread(drops.rows_with_holes[BEFORE, band])
        for slot in range(width + 4):
            word, column = load(drops.words, (BEFORE, band, MARGIN + x + slot - 2)), slot - 2
            if 0 <= column < width:
                word = word | bits_at(spec.column_bits[form, column], landing, band)
                hole_rows = hole_rows | ~(word | bits_from(landing + spec.column_top[form, column], band))
            store(drops.words, (WINDOW, band, apart * slot), word)
        with_holes = with_holes + count_ones(hole_rows)
        if BAND * (band + 1) > spec.height:
            occupied = bits_at((1 << spec.form_height[form]) - 1, landing, band)
            occupied = occupied | drops.occupied_rows[BEFORE, band]
            hidden = hidden + count_ones(occupied & bits_from(spread(spec.height), band))
    store(drops.features, (row, ROWS_WITH_HOLES, x), with_holes)

    for at in range(apart, apart * (width + 3), LANES):
        measure_sides(drops, WINDOW, at, apart)
    for feature in (ROW_TRANSITIONS, WELLS, WELL_RUNS):
        change = hidden + hidden if feature == ROW_TRANSITIONS else spread(0)
        for slot in range(1, width + 3):
            old = load(drops.column_terms, (BEFORE, feature, MARGIN + x + slot - 2))
            change = change + load(drops.column_terms, (WINDOW, feature, apart * slot)) - old
        _change_by(drops, row, feature, x, change)


@spliced
def _measure_diversity(spec: Record, drops: Record, row: int, x: int, landing: Lanes) -> None:
    form = drops.form[row]
    width = spec.form_width[form]
    top = landing + spec.column_top[form, 0]
    steps = where(lane_numbers() + x, step_bit(top - load(drops.column_heights, (BEFORE, MARGIN + x - 1))), 0)
    for column in range(1, width):
        left, top = top, landing + spec.column_top[form, column]
        steps = steps | step_bit(top - left)
    steps = steps | step_bit(load(drops.column_heights, (BEFORE, MARGIN + x + width)) - top)
    steps = steps | load(drops.steps_before, x) | load(drops.steps_from, x + width + 1)
    store(drops.features, (row, DIVERSITY, x), count_ones(steps))


@routine
def measure_whole(spec: Record, drops: Record, row: int, x: int) -> None:
    """Measure one drop by surveying all of its afterstate, which stays in AFTER."""
    survey_after(spec, drops, row, x)
    for feature in ADDITIVE:
        drops.features[row, feature, x] = drops.totals[AFTER, feature]
    with_holes = hidden = steps = spread(0)
    for band in range(drops.bands):
        with_holes = with_holes + count_ones(spread(drops.rows_with_holes[AFTER, band]))
        hidden = hidden + count_ones(drops.occupied_rows[AFTER, band] & bits_from(spread(spec.height), band))
    for start in range(0, spec.width, LANES):
        steps = steps | steps_at(spec, drops, AFTER, start)
    drops.features[row, ROWS_WITH_HOLES, x] = union(with_holes)
    drops.features[row, ROW_TRANSITIONS, x] += 2 * union(hidden)
    drops.features[row, DIVERSITY, x] = union(count_ones(spread(union(steps))))


@routine
def measure_listed(spec: Record, drops: Record) -> None:
    """Fill `drops.features` for the listed drops on a surveyed board."""
    for row in range(DROP_ROWS):
        for x in range(0, drops.count[row], LANES):
            height = spec.form_height[drops.form[row]]
            landing, full_rows = load(drops.landing, (row, x)), load(drops.full_rows, (row, x))
            store(drops.features, (row, LANDING_HEIGHT, x), landing + landing + (height - 1))
            store(
                drops.features, (row, ERODED_CELLS, x), count_ones(full_rows) * load(drops.eroded, (row, x))
            )
            # These three measure as if no row were removed.
            _measure_beneath(spec, drops, row, x, landing)
            _measure_window(spec, drops, row, x, landing)
            if drops.wanted >> DIVERSITY & 1:
                _measure_diversity(spec, drops, row, x, landing)
            unusual = where(
                lane_numbers() < drops.count[row] - x, full_rows | (landing + height > spec.rows), 0
            )
            while any_set(unusual):
                lane = first_set(unusual)
                measure_whole(spec, drops, row, x + lane)
                unusual = where(lane_numbers() == lane, 0, unusual)


@spliced
def measure_drops(spec: Record, game: Record, board: Board, drops: Record) -> None:
    survey(spec, game, board, drops)
    measure_listed(spec, drops)
