"""By frames: the timers that a player could know, in the order of `actions.TIMERS`."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import TIMERS, Button
from tetris_env.engine.game.frames import frames_left_to_hang, ticks_per_row
from tetris_env.engine.game.spec import RUSH, TICKS, Spec
from tetris_env.engine.game.state import MAX_RESTARTS, GameState
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.rules import Rules

(
    _FRAMES_PER_ROW,
    _FALL_WAIT,
    _SHIFT_WAIT,
    _LEFTWARD,
    _SOFT_DROP_WAIT,
    _DROPPING,
    _LOCK_WAIT,
    _RESTARTS,
    _ENTRY_WAIT,
    _START_WAIT,
    _CYCLE,
) = range(len(TIMERS))
_TIMER_COUNT, _BUTTON_COUNT = len(TIMERS), len(Button)
SCALED_LENGTH = _TIMER_COUNT + _BUTTON_COUNT
_HALF_SCALE = 8.0
"""Scaled, a timer of t is t / (t + this): the last few frames of a wait matter most."""


def timer_limits(rules: Rules) -> NDArray[np.float32]:
    """The highest value of each under the rules' timing. None is 0, of which Gymnasium would warn."""
    timing = rules.resolved_timing
    slowest = max(*timing.frames_per_row, timing.soft_drop_period if timing.soft_drop == "rush" else 0)
    limits = {
        "frames_per_row": slowest,
        "fall_wait": slowest,
        "shift_wait": max(timing.shift_delay, timing.shift_period),
        "soft_drop_wait": max(timing.soft_drop_delay, timing.soft_drop_period),
        "lock_wait": timing.lock_delay,
        "restarts": MAX_RESTARTS,
        "entry_wait": timing.longest_entry_delay,
        "start_wait": timing.start_delay,
        "cycle": timing.clear_cycle - 1,
    }
    highest: NDArray[np.float32] = np.ceil([max(limits.get(name, 1), 1) for name in TIMERS]).astype(
        np.float32
    )
    return highest


@inlined
def _frames(ticks: int) -> float:
    return max(ticks, 0) * (1 / TICKS)


@inlined
def write_timers(spec: Spec, game: GameState, out: NDArray[np.float32]) -> None:
    timing, period = spec.timing, ticks_per_row(spec, game)
    out[_FRAMES_PER_ROW], out[_FALL_WAIT] = _frames(period), _frames(period - game.fall_ticks)
    out[_SHIFT_WAIT], out[_LEFTWARD] = _frames(timing.shift_delay - game.shift_charge), game.leftward
    repeats = game.dropping & (timing.soft_drop != RUSH)
    out[_SOFT_DROP_WAIT] = _frames((timing.soft_drop_delay - game.drop_charge) * repeats)
    out[_DROPPING] = game.dropping
    out[_LOCK_WAIT], out[_RESTARTS] = max(timing.lock_delay - game.rest_frames, 0), game.restarts
    out[_ENTRY_WAIT], out[_START_WAIT] = game.entry_wait, max(frames_left_to_hang(spec, game), 0)
    out[_CYCLE] = game.frame % timing.clear_cycle if timing.clear_cycle > 1 else 0


@routine
def write_scaled_timers(spec: Spec, game: GameState, out: NDArray[np.float32]) -> None:
    """The timers from 0 to 1, and then a 0 or 1 for each button."""
    write_timers(spec, game, out)
    for timer in range(_TIMER_COUNT):
        if timer != _LEFTWARD and timer != _DROPPING:
            out[timer] /= out[timer] + np.float32(_HALF_SCALE)
    for button in range(_BUTTON_COUNT):
        out[_TIMER_COUNT + button] = game.buttons >> button & 1
