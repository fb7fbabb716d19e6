"""The timing that a game is played at: from its rules or its theme, the difficulty and the handling flags."""

from __future__ import annotations

from dataclasses import dataclass

from tetris_env import Rules, Snapshot, Timing
from tetris_env.render import Theme
from tetris_env.rules.timing import FRAMES_PER_SECOND, MAX_FRAMES, SHORTEST_PERIOD, frames_in

DIFFICULTIES = {"easy": 1.5, "normal": 1.0, "hard": 0.5}  # times the time that a row takes


@dataclass(frozen=True)
class Handling:
    """`--repeat-delay` and `--repeat-rate`. One that was not given leaves the timing as it is."""

    delay_ms: float | None = None
    per_second: float | None = None

    def applied_to(self, timing: Timing) -> Timing:
        if self.delay_ms is not None:
            timing = _with_repeat(timing, "delay", frames_in(self.delay_ms))
        if self.per_second is not None:
            timing = _with_repeat(timing, "period", round(FRAMES_PER_SECOND / self.per_second, 5))
        return timing


def _with_repeat(timing: Timing, name: str, frames: float) -> Timing:
    keys = ("shift", "soft_drop") if timing.soft_drop == "repeat" else ("shift",)
    return timing.replace(**{f"{key}_{name}": frames for key in keys})


def paced_rules(rules: Rules, theme: Theme, difficulty: str, handling: Handling) -> Rules:
    """The rules that the engine plays. They are the same ones wherever those already have that pace."""
    timing = rules.at_pace_of(theme.name) if rules.timing is None else rules.resolved_timing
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
