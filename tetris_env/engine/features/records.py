"""The records that features are measured into."""

from typing import Annotated

from tetris_env.engine.game.drops import GROUPS
from tetris_env.engine.jit.lanes import LANES
from tetris_env.engine.jit.records import Int32s, Int64, Record
from tetris_env.features import AFTERSTATE_FEATURES
from tetris_env.rules import MAX_ROWS, MAX_WIDTH
from tetris_env.rules.piece_sets import MAX_SIDE

FEATURE_COUNT = len(AFTERSTATE_FEATURES)
(
    LANDING_HEIGHT,
    ERODED_CELLS,
    ROW_TRANSITIONS,
    COLUMN_TRANSITIONS,
    HOLES,
    WELLS,
    HOLE_DEPTH,
    ROWS_WITH_HOLES,
    DIVERSITY,
    WELL_RUNS,
) = range(FEATURE_COUNT)
ADDITIVE = (ROW_TRANSITIONS, COLUMN_TRANSITIONS, HOLES, WELLS, HOLE_DEPTH, WELL_RUNS)
"""The features that are sums over the columns."""
ALL_TEN = (1 << FEATURE_COUNT) - 1
"""The value of `Features.wanted` that asks for every feature."""

BAND = 32
"""Rows in one word of a column."""
HEADROOM = MAX_SIDE + 3
"""Rows measured above the stack: room for a piece, with the walls still three higher than its top."""
MARGIN = LANES
"""Columns of wall to the left of column 0, in the arrays that go by column."""

_BANDS = (MAX_ROWS + HEADROOM) // BAND + 1
_COLUMNS = MARGIN + MAX_WIDTH + 2 * LANES


class Bitboard(Record):
    """A board as columns of bits, and its measurements."""

    words: Annotated[Int32s, (_BANDS, _COLUMNS)]  # bit i is the cell at y = BAND * band + i
    terms: Annotated[Int32s, (FEATURE_COUNT, _COLUMNS)]  # each column's share of the additive features
    heights: Annotated[Int32s, _COLUMNS]
    rows_with_holes: Annotated[Int32s, _BANDS]  # a bit for each row
    occupied_rows: Annotated[Int32s, _BANDS]
    totals: Annotated[Int32s, FEATURE_COUNT]


class Features(Record):
    """The features of the listed drops, and the boards that they are measured on."""

    values: Annotated[Int32s, (GROUPS, FEATURE_COUNT, MAX_WIDTH + LANES)]  # landing height is doubled
    before: Bitboard  # the present board
    after: Bitboard  # the board that one drop leaves
    window: Bitboard  # the columns near sixteen drops
    # For diversity, by column: a bit for each height difference that occurs left of it, and from it on.
    steps_before: Annotated[Int32s, _COLUMNS]
    steps_from: Annotated[Int32s, _COLUMNS]
    bands: Int64  # how many words of each column are in use
    wanted: Int64  # bit f: feature f is needed; the costly ones are otherwise left wrong


def prepare_features(features: Features) -> None:
    """Make a zeroed record fit for use."""
    features.before.words[:, :MARGIN] = features.after.words[:, :MARGIN] = -1
    features.wanted = ALL_TEN
