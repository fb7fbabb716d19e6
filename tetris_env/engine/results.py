"""The arrays that a step fills, and the `info` that is cut from them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.state import NOTHING_HELD, Record
from tetris_env.engine.jit.compiler import inlined, wide
from tetris_env.engine.jit.lanes import BYTES, prefetch

Results = tuple[NDArray[Any], NDArray[np.int64], NDArray[np.float64], NDArray[np.bool_]]
"""`images` and `numbers` with a row for each game, `rewards`, and `flags` with a column for each game."""

# The columns of `numbers`; the preview follows them.
(
    PIECE,
    ORIENTATION,
    ROW,
    COLUMN,
    LINES,
    SCORE,
    PIECES,
    CLEARED,
    HOLES,
    STACK_HEIGHT,
    GRAVITY,
    REST,
    RESTARTS,
    HELD,
    CAN_HOLD,
    QUEUE,
) = range(16)
# The rows of `flags`. The last two describe the step even where the game was reset within it.
TERMINATED, TRUNCATED, LOCKED, ILLEGAL = range(4)
FLAGS = 4

_GAMES_AHEAD = 2


def info_of(numbers: Any, flags: Any, actions: str) -> dict[str, Any]:
    """Name one game's numbers and flags, or a batch's, whose first axis must then be the names'."""
    info = {
        "lines": numbers[LINES],
        "score": numbers[SCORE],
        "pieces": numbers[PIECES],
        "cleared": numbers[CLEARED],
        "locked": flags[LOCKED],
        "holes": numbers[HOLES],
        "stack_height": numbers[STACK_HEIGHT],
    }
    if actions == "placements":
        info["illegal_action"] = flags[ILLEGAL]
    return info


@inlined
def write_numbers(spec: Record, game: Record, out: NDArray[np.int64]) -> None:
    form = game.form
    out[PIECE], out[ORIENTATION], out[ROW] = form // 4, form % 4, spec.rows - game.y - spec.form_height[form]
    # Read before any is written, each four become one load and one store.
    out[COLUMN], out[LINES], out[SCORE], out[PIECES] = game.x, game.lines, game.score, game.pieces
    rest_of_run = game.cleared, game.holes, game.stack_height, game.gravity
    out[CLEARED], out[HOLES], out[STACK_HEIGHT], out[GRAVITY] = rest_of_run
    if spec.lock_delay_steps | spec.hold:  # No other rules show these.
        out[REST], out[RESTARTS] = game.rest, game.restarts
        out[HELD], out[CAN_HOLD] = spec.piece_count if game.held == NOTHING_HELD else game.held, game.can_hold
    slot = 0
    while slot < spec.preview:
        out[QUEUE + slot] = game.queue[slot]
        slot += 1


@inlined
def prefetch_later_rows(images: NDArray[Any], numbers: NDArray[np.int64], index: int) -> None:
    """Only the start of an image: asking for more crowds out what the present game is waiting for."""
    later = wide(index) + _GAMES_AHEAD
    for line in range(2):
        prefetch(numbers, (later, line * BYTES // 8))
    for line in range(4):
        prefetch(images, (later, line * BYTES))
