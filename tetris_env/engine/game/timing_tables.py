"""Filling a `Spec`'s `FrameTiming` from the rules' timing."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.levels import levels_above_lowest
from tetris_env.engine.game.spec import MOST_TIMED_LINES, TICKS, Spec
from tetris_env.rules import Rules
from tetris_env.rules.scoring import LINES_PER_LEVEL
from tetris_env.rules.timing import MAX_ENTRIES, SOFT_DROPS, Timing

_AS_GIVEN = (
    "wall_charge",
    "hard_drop",
    "lock_delay",
    "start_delay",
    "clear_delay",
    "clear_cycle",
    "clear_phase",
)
_IN_TICKS = ("shift_delay", "shift_period", "soft_drop_delay", "soft_drop_period")


def add_timing(spec: Spec, rules: Rules) -> None:
    """The spec must have its scoring already."""
    record, timing = spec.timing, rules.resolved_timing
    for name in _AS_GIVEN:
        record[name] = getattr(timing, name)
    for name in _IN_TICKS:
        record[name] = round(TICKS * getattr(timing, name))
    record.hidden_from = rules.height if timing.gravity and timing.falls_into_view else rules.rows + 1
    record.latest_direction = timing.left_and_right == "latest"
    record.ledge_reset = timing.ledge_reset and not timing.lock_delay
    record.soft_drop = SOFT_DROPS.index(timing.soft_drop)
    record.entry_delay[:] = np.take(timing.entry_delay, range(MAX_ENTRIES), mode="clip")
    record.row_ticks[:] = gravity = _gravity_by_lines(spec, timing)
    if timing.soft_drop == "rush":
        rush = record.soft_drop_period
        record.row_ticks[1] = np.minimum(gravity, rush) if timing.gravity else rush


def _gravity_by_lines(spec: Spec, timing: Timing) -> NDArray[np.int64]:
    entries = np.arange(MOST_TIMED_LINES + 1)
    if timing.speed_by == "level":
        levels = [levels_above_lowest(spec, lines) for lines in entries[::LINES_PER_LEVEL].tolist()]
        entries = np.take(levels, entries // LINES_PER_LEVEL)
    frames = np.take(timing.frames_per_row, entries, mode="clip") * timing.gravity
    ticks: NDArray[np.int64] = np.rint(TICKS * frames).astype(np.int64)
    return ticks
