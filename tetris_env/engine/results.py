"""The arrays that a step fills, and the `info` that is made of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import NOTHING_HELD, GameState
from tetris_env.engine.jit.compiler import inlined

# The columns of `scalars`; the preview follows them.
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
# The rows of `flags`. They describe the step even where the game was reset within it.
TERMINATED, TRUNCATED, LOCKED, ILLEGAL, ENDED = range(5)
FLAGS = 5


class Results(NamedTuple):
    """What a step gives for a batch. `flags` has a column for each game, and the others a row."""

    observations: NDArray[Any]
    """Flat, as the observation's routine writes them."""
    scalars: NDArray[np.int64]
    rewards: NDArray[np.float64]
    flags: NDArray[np.bool_]

    @property
    def ended(self) -> NDArray[np.bool_]:
        ended: NDArray[np.bool_] = self.flags[ENDED]
        return ended

    @property
    def locked(self) -> NDArray[np.bool_]:
        locked: NDArray[np.bool_] = self.flags[LOCKED]
        return locked

    @property
    def totals(self) -> NDArray[np.int64]:
        """Each game's lines, score and pieces."""
        return self.scalars[:, LINES : PIECES + 1]


class Finals(NamedTuple):
    """The last rows of `Results` of the episodes that were reset within their last step."""

    observations: NDArray[Any]
    scalars: NDArray[np.int64]


def info_of(scalars: Any, flags: Any, reports_illegal: bool) -> dict[str, Any]:
    """Name one game's scalars and flags, or a batch's, whose first axis must then be the names'."""
    info = {
        "lines": scalars[LINES],
        "score": scalars[SCORE],
        "pieces": scalars[PIECES],
        "cleared": scalars[CLEARED],
        "locked": flags[LOCKED],
        "holes": scalars[HOLES],
        "stack_height": scalars[STACK_HEIGHT],
    }
    if reports_illegal:
        info["illegal_action"] = flags[ILLEGAL]
    return info


@inlined
def write_scalars(spec: Spec, game: GameState, out: NDArray[np.int64]) -> None:
    form = game.form
    out[PIECE], out[ORIENTATION], out[ROW] = form // 4, form % 4, spec.rows - game.y - spec.form_height[form]
    # Four fields that are all read before any is written become one vector load and one store.
    out[COLUMN], out[LINES], out[SCORE], out[PIECES] = game.x, game.lines, game.score, game.pieces
    next_four = game.cleared, game.holes, game.stack_height, game.gravity
    out[CLEARED], out[HOLES], out[STACK_HEIGHT], out[GRAVITY] = next_four
    if spec.lock_delay_steps | spec.hold:  # No other rules show these.
        out[REST], out[RESTARTS] = game.rest, game.restarts
        out[HELD], out[CAN_HOLD] = spec.piece_count if game.held == NOTHING_HELD else game.held, game.can_hold
    slot = 0
    while slot < spec.preview:
        out[QUEUE + slot] = game.queue[slot]
        slot += 1
