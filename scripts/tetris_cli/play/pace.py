"""The timing that a game is played at: from its rules or its theme, the difficulty and the handling."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from tetris_env import Rules, Snapshot, Timing
from tetris_env.render import Theme
from tetris_env.rules.scoring import LINES_PER_LEVEL
from tetris_env.rules.timing import FRAMES_PER_SECOND, MAX_FRAMES, SHORTEST_PERIOD, frames_in

DIFFICULTIES = {"easy": 1.5, "normal": 1.0, "hard": 0.5}  # times the time that a row takes


@dataclass(frozen=True)
class Handling:
    """Rates are a second, and infinite for instant. What is `None` leaves the timing as it is."""

    repeat_delay: float | None = None
    """In milliseconds."""
    repeat_rate: float | None = None
    soft_drop_rate: float | None = None

    def applied_to(self, timing: Timing) -> Timing:
        if self.repeat_delay is not None:
            timing = _with_repeat(timing, "delay", frames_in(self.repeat_delay))
        if self.repeat_rate is not None:
            period = _period(self.repeat_rate)
            # An instant repeat is for sliding; an instant soft drop must be asked for.
            timing = _with_repeat(timing, "period", period) if period else timing.replace(shift_period=0)
        if self.soft_drop_rate is not None:
            period = _period(self.soft_drop_rate)
            timing = timing.replace(
                soft_drop_period=max(period, SHORTEST_PERIOD) if timing.soft_drop == "rush" else period
            )
            if timing.lock_delay:  # Without one, the delay is what spares the next piece from a held key.
                timing = timing.replace(soft_drop_delay=period)
        return timing


def _period(per_second: float) -> float:
    return round(FRAMES_PER_SECOND / per_second, 5)


def _with_repeat(timing: Timing, name: str, frames: float) -> Timing:
    keys = ("shift", "soft_drop") if timing.soft_drop == "repeat" else ("shift",)
    return timing.replace(**{f"{key}_{name}": frames for key in keys})


def timing_of(rules: Rules, theme: Theme) -> Timing:
    """Before the difficulty and the handling."""
    return _at_pace_of(rules, theme.name) if rules.timing is None else rules.resolved_timing


@functools.lru_cache(maxsize=16)  # Making a timing checks each of its hundreds of speeds.
def _at_pace_of(rules: Rules, theme_name: str) -> Timing:
    timing = rules.at_pace_of(theme_name)
    rows = timing.frames_per_row
    if timing.speed_by == "lines":  # A later level starts at the speed that its lines would have brought.
        rows = rows[min(LINES_PER_LEVEL * rules.start_level, len(rows) - 1) :]
    return timing.replace(frames_per_row=rows, ledge_reset=not timing.lock_delay)


def paced_rules(rules: Rules, theme: Theme, difficulty: str, handling: Handling) -> Rules:
    """The rules that the engine plays. They are the same ones wherever those already have that pace."""
    timing = timing_of(rules, theme)
    rows = (frames * DIFFICULTIES[difficulty] for frames in timing.frames_per_row)
    timing = handling.applied_to(timing).replace(
        frames_per_row=tuple(min(max(frames, SHORTEST_PERIOD), MAX_FRAMES) for frames in rows)
    )
    return rules if timing == rules.resolved_timing else rules.replace(timing=timing)


def moved_to(rules: Rules, state: Snapshot) -> Snapshot:
    """The same game under another timing, with no button held and no timer that this timing cannot reach."""
    old, new, fields = state.rules.resolved_timing, rules.resolved_timing, state.to_dict()
    fields |= dict.fromkeys(("buttons", "leftward", "shift_charge", "drop_charge"), 0)
    if not old.soft_drop == new.soft_drop == "rush":
        fields["dropping"] = 0
    # A wait of 0 would bring the locked piece back.
    fields["entry_wait"] = min(fields.get("entry_wait", 0), max(*new.entry_delay, 1))
    return Snapshot.from_dict(fields | {"rules": rules.to_dict()})
