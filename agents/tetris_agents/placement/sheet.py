"""The work sheet on which the drops of one board are rated."""

import numpy as np

from tetris_env.engine.game.drops import DROP_ROWS
from tetris_env.engine.game.state import Record, record_type
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.jit.lanes import LANES, first_set, lane_numbers, largest, load, where
from tetris_env.rules import MAX_WIDTH

MASKED = np.float32(-np.inf)
CODES_PER_COLUMN = 3
COVERED_ROWS = 3
MAX_HIDDEN = 256

SHEET = record_type(
    [
        # By the rows and columns of `drops`; only the listed drops' entries are set.
        ("ratings", "f4", (DROP_ROWS, MAX_WIDTH + LANES)),
        # The part of the rating that is for the move, not the board that it leaves.
        ("gains", "f4", (DROP_ROWS, MAX_WIDTH + LANES)),
        # For `move_features`: by column, 1 where the highest rows with holes have one.
        ("holes_in", "i4", (COVERED_ROWS, MAX_WIDTH + 2 * LANES)),
        # For `network`: one afterstate.
        ("codes", "i4", (CODES_PER_COLUMN, MAX_WIDTH + LANES)),
        ("dense", "f4", LANES),
        ("hidden", "f4", MAX_HIDDEN),
        ("baseline", "f8"),  # added to `ratings`, which stay small so that float32 can tell them apart
    ]
)


@inlined
def offered_only(drops: Record, row: int, x: int, ratings: Record) -> Record:
    """Sixteen ratings from x on, with `MASKED` for the drops that the mask leaves out."""
    offered = (lane_numbers() < drops.count[row] - x) & (load(drops.safe, (row, x)) | (not drops.any_safe))
    return where(offered, ratings, MASKED)


@inlined
def best_drop(drops: Record, sheet: Record) -> tuple[int, int]:
    """The row and column of the highest rating; ties go to the lowest action."""
    best, best_row, best_x = MASKED, 0, 0
    for row in range(DROP_ROWS):
        for x in range(0, drops.count[row], LANES):
            ratings = load(sheet.ratings, (row, x))
            highest = largest(ratings)
            if highest > best:
                best, best_row, best_x = highest, row, x + first_set(ratings == highest)
    return best_row, best_x
