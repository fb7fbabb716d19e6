"""The features of one board, from its columns as bits: sixteen columns at a time, 32 rows to a word."""

from tetris_env.engine.features.records import (
    ADDITIVE,
    BAND,
    COLUMN_TRANSITIONS,
    DIVERSITY,
    HEADROOM,
    HOLE_DEPTH,
    HOLES,
    MARGIN,
    ROW_TRANSITIONS,
    WELL_RUNS,
    WELLS,
    Bitboard,
    Features,
)
from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.drops import Drop, Drops
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    Lanes,
    any_set,
    count_ones,
    lane_numbers,
    larger,
    leading_zeros,
    load,
    shift_left,
    shift_right,
    spread,
    store,
    total,
    union,
    where,
)


@inlined
def bits_from(y: Lanes, band: int) -> Lanes:
    """The bits of a band's word that are at height y or above."""
    return shift_left(-1, larger(y - BAND * band, 0))


@inlined
def bits_at(bits: Lanes, y: Lanes, band: int) -> Lanes:
    """What falls into a band's word of some bits that start at height y."""
    return shift_left(bits, y - BAND * band) | shift_right(bits, BAND * band - y)


@inlined
def step_bit(step: Lanes) -> Lanes:
    """One of five bits for a height difference from -2 to 2, and none for a larger one."""
    return shift_left(1, step + 2) & 31


@inlined
def _sink(marks: Lanes, empty: Lanes, entering: Lanes, band: int) -> tuple[Lanes, Lanes, Lanes]:
    """Let marked cells sink through the empty ones of a word, with `entering` more coming from above.

    Return the length of all their paths, the cells on those paths, and how many leave at the bottom.
    """
    length = passed = leaving = spread(0)
    if band:
        leaving = count_ones(marks & empty & ~(empty + 1)) + where(~empty, 0, entering)
    if any_set(entering):
        open_rows = leading_zeros(~empty)
        length = entering * open_rows
        passed = where(entering, ~shift_right(-1, open_rows), 0)
    while True:
        for _ in range(4):  # Four rows at a time, so that there are fewer branches to predict.
            length = length + count_ones(marks)
            passed = passed | marks
            marks = shift_right(marks, 1) & empty
        if not any_set(marks):
            return length, passed, leaving


@inlined
def measure_sides(features: Features, bits: Bitboard, at: int, apart: int) -> None:
    """Find the terms of sixteen columns that depend on their neighbours, `apart` to each side of `at`."""
    row_changes = wells = well_runs = wells_entering = runs_entering = spread(0)
    for band in range(features.bands - 1, -1, -1):
        word, left = load(bits.words, (band, at)), load(bits.words, (band, at - apart))
        row_changes = row_changes + count_ones(word ^ left)
        flanked = ~word & left & load(bits.words, (band, at + apart))
        depth, in_wells, wells_entering = _sink(flanked, ~word, wells_entering, band)
        wells = wells + depth
        if features.wanted >> WELL_RUNS & 1:
            # d (d + 1) / 2 for a run's top cell is the sum of d over it and every cell below it.
            depth, _, runs_entering = _sink(in_wells, ~word, runs_entering, band)
            well_runs = well_runs + depth
    store(bits.terms, (ROW_TRANSITIONS, at), row_changes)
    store(bits.terms, (WELLS, at), wells)
    store(bits.terms, (WELL_RUNS, at), well_runs)


@inlined
def _measure_columns(features: Features, bits: Bitboard, at: int) -> None:
    """Find the heights and terms of sixteen columns, and add their holes to `rows_with_holes`."""
    height = cells = solid = above = roofs = spread(0)
    for band in range(features.bands - 1, -1, -1):
        word = load(bits.words, (band, at))
        empty = ~word
        height = larger(height, where(word, BAND * (band + 1) - leading_zeros(word), 0))
        cells = cells + count_ones(word)
        solid = count_ones(word & (empty - 1)) + where(empty, 0, solid)
        roofs = roofs + count_ones(empty & (shift_right(word, 1) | shift_left(above, BAND - 1)))
        above = word
        bits.rows_with_holes[band] |= union(empty & ~bits_from(height, band))
    store(bits.heights, at, height)
    store(bits.terms, (COLUMN_TRANSITIONS, at), roofs + roofs)
    store(bits.terms, (HOLES, at), height - cells)
    store(bits.terms, (HOLE_DEPTH, at), cells - solid)
    measure_sides(features, bits, at, 1)


@routine
def _measure_words(spec: Spec, features: Features, bits: Bitboard) -> None:
    """Fill the rest of `bits` from its words. The hidden rows' share of row transitions is left out."""
    for band in range(features.bands):
        bits.rows_with_holes[band] = 0
    for x in range(0, spec.width + 1, LANES):  # The right wall is a column too, for its row transitions.
        _measure_columns(features, bits, MARGIN + x)
    for feature in ADDITIVE:
        terms = spread(0)
        for x in range(0, spec.width + 1, LANES):
            terms = terms + load(bits.terms, (feature, MARGIN + x))
        bits.totals[feature] = total(terms)
    bits.totals[COLUMN_TRANSITIONS] += spec.width  # Each column's top.
    bits.totals[ROW_TRANSITIONS] += 2 * (spec.height - BAND * features.bands)  # The walls of empty rows.
    for band in range(features.bands):
        occupied = spread(0)
        for x in range(0, spec.width, LANES):
            word = load(bits.words, (band, MARGIN + x))
            occupied = occupied | where(lane_numbers() < spec.width - x, word, 0)
        bits.occupied_rows[band] = union(occupied)


@inlined
def steps_at(spec: Spec, bits: Bitboard, x: int) -> Lanes:
    """The `step_bit` between each of sixteen columns and the one to its left."""
    step = load(bits.heights, MARGIN + x) - load(bits.heights, MARGIN + x - 1)
    column = lane_numbers() + x
    return where((column > 0) & (column < spec.width), step_bit(step), 0)


@routine
def measure_board(spec: Spec, game: GameState, board: Board, features: Features) -> None:
    """Measure the present board, into `features.before`."""
    before = features.before
    features.bands = (game.stack_height + HEADROOM + BAND - 1) // BAND
    for band in range(features.bands):
        for x in range(0, spec.width + 2, LANES):
            word = spread(0)
            for y in range(min(game.stack_height, BAND * (band + 1)) - 1, BAND * band - 1, -1):
                word = word + word + (load(board.cells, cell_index(spec, x, y)) != 0)
            store(before.words, (band, MARGIN + x), where(lane_numbers() < spec.width - x, word, -1))
    _measure_words(spec, features, before)
    if features.wanted >> DIVERSITY & 1:
        for x in range(0, spec.width + 2, LANES):
            store(features.steps_from, x, steps_at(spec, before, x))
        for x in range(spec.width):
            features.steps_before[x + 1] = features.steps_before[x] | features.steps_from[x]
        for x in range(spec.width - 1, -1, -1):
            features.steps_from[x] |= features.steps_from[x + 1]


@routine
def measure_afterstate(spec: Spec, drops: Drops, features: Features, drop: Drop) -> None:
    """Measure the whole board that one listed drop leaves, into `features.after`."""
    group, x = drop
    form, landing, full_rows = drops.form[group], drops.landing[group, x], drops.full_rows[group, x]
    before, after = features.before.words, features.after.words
    is_written = landing + spec.form_height[form] <= spec.rows
    for start in range(0, spec.width + 2, LANES):
        at, column = MARGIN + start, lane_numbers() + start
        piece = spread(0)
        for offset in range(spec.form_width[form] if is_written else 0):
            piece = where(column == x + offset, spec.column_bits[form, offset], piece)
        for band in range(features.bands):
            store(after, (band, at), load(before, (band, at)) | bits_at(piece, spread(landing), band))
        for rise in range(spec.form_height[form] - 1, -1, -1):
            if full_rows >> rise & 1:
                above = where(column < spec.width, 0, -1)
                for band in range(features.bands - 1, -1, -1):
                    word = load(after, (band, at))
                    moving = bits_from(spread(landing + rise), band)
                    lowered = shift_right(word, 1) | shift_left(above, BAND - 1)
                    store(after, (band, at), (word & ~moving) | (lowered & moving))
                    above = word
    _measure_words(spec, features, features.after)
