"""Real time as data: how many frames each thing takes, and the timings that have names."""

from __future__ import annotations

import dataclasses
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np

from tetris_env.support.checks import choose, finite_number, flag, unknown_keyword, whole_number

FRAMES_PER_SECOND = 60
MAX_FRAMES = 3_600
"""The longest delay or period: a minute."""
SHORTEST_PERIOD = 0.001
MAX_LOCK_DELAY = 6_000_000
MAX_ENTRIES = 512
"""The longest that `frames_per_row` and `entry_delay` may be."""
FRAMES_PER_LOCK_STEP = 6
"""What each of the rules' `lock_delay_steps` lasts, where they have no timing of their own."""

SOFT_DROPS = ("repeat", "exclusive", "rush")
_CHOICES = {"speed_by": ("level", "lines"), "left_and_right": ("latest", "right"), "soft_drop": SOFT_DROPS}
_WHOLE_NUMBERS = {
    "lock_delay": (0, MAX_LOCK_DELAY),
    "start_delay": (0, MAX_FRAMES),
    "clear_delay": (0, MAX_FRAMES),
    "clear_cycle": (1, MAX_FRAMES),
}


@dataclass(frozen=True, kw_only=True)
class Timing:
    """How a game runs in real time. Every length is in frames, of which there are 60 a second.

    docs/frames.md defines each field. A value or combination that cannot work raises `ValueError`.
    """

    gravity: bool = True
    frames_per_row: tuple[float, ...] = (60,)
    """From the lowest level, or from 0 lines. The last entry repeats."""
    speed_by: str = "level"
    falls_into_view: bool = True
    """Whether gravity brings a new piece out of the hidden rows at once."""
    shift_delay: float = 10.2
    """From a press of left or right to its first repeat."""
    shift_period: float = 2
    """Between repeats; at 0 the piece slides as far as it can."""
    wall_charge: bool = False
    """Whether a blocked shift makes the next repeat due at once."""
    left_and_right: str = "latest"
    """Which acts while both are held: "latest" or "right"."""
    soft_drop: str = "repeat"
    """What down does: "repeat", "exclusive" or "rush"."""
    soft_drop_delay: float = 10.2
    soft_drop_period: float = 2
    hard_drop: bool = True
    lock_delay: int = 0
    """How long a piece may rest; at 0, a blocked fall locks it."""
    ledge_reset: bool = False
    """Without lock delay: whether a piece that steps off a ledge gets a whole row's time."""
    start_delay: int = 0
    """How long the first piece hangs, unless down is pressed."""
    entry_delay: tuple[int, ...] = (0,)
    """From a lock to the next piece, by the height of the lock. The last entry repeats."""
    clear_delay: int = 0
    """Added after a clear."""
    clear_cycle: int = 1
    """After a clear, the piece also waits for a frame whose number is `clear_phase` modulo this."""
    clear_phase: int = 0

    def __post_init__(self) -> None:
        checked: dict[str, object] = {
            "frames_per_row": tuple(
                _frames("frames_per_row", entry, SHORTEST_PERIOD)
                for entry in _entries("frames_per_row", self.frames_per_row)
            ),
            "entry_delay": tuple(
                whole_number("The timing's entry_delay", entry, 0, MAX_FRAMES)
                for entry in _entries("entry_delay", self.entry_delay)
            ),
        }
        for name in ("gravity", "falls_into_view", "wall_charge", "hard_drop", "ledge_reset"):
            checked[name] = flag(f"The timing's {name}", getattr(self, name))
        for name in ("shift_delay", "shift_period", "soft_drop_delay", "soft_drop_period"):
            checked[name] = _frames(name, getattr(self, name), 0)
        for name, choices in _CHOICES.items():
            checked[name] = choose(f"The timing's {name}", getattr(self, name), choices)
        for name, limits in _WHOLE_NUMBERS.items():
            checked[name] = whole_number(f"The timing's {name}", getattr(self, name), *limits)
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        what = f"The timing's clear_phase (with clear_cycle={self.clear_cycle})"
        object.__setattr__(self, "clear_phase", whole_number(what, self.clear_phase, 0, self.clear_cycle - 1))
        if self.soft_drop == "rush" and self.soft_drop_period < SHORTEST_PERIOD:
            raise ValueError(
                f"The timing's soft_drop_period is the frames a row of its rush, so it must be at least "
                f"{SHORTEST_PERIOD}; got {self.soft_drop_period}."
            )

    @property
    def longest_entry_delay(self) -> int:
        """The most frames between a lock and the next piece, the delay after a clear included."""
        return max(self.entry_delay) + self.clear_delay + self.clear_cycle - 1

    def replace(self, **fields: Any) -> Timing:
        """Return this timing with some fields changed. An unknown field raises `TypeError`."""
        for name in fields.keys() - TIMING_FIELDS:
            raise unknown_keyword("Timing.replace", name, TIMING_FIELDS)
        return dataclasses.replace(self, **fields)

    def to_dict(self) -> dict[str, Any]:
        """Return every field as plain data, fit for JSON or TOML."""
        values = {name: getattr(self, name) for name in TIMING_FIELDS}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}

    @classmethod
    def from_dict(cls, fields: object) -> Timing:
        """Undo `to_dict`. A missing field takes its default; anything wrong raises `ValueError`."""
        if not isinstance(fields, Mapping):
            raise ValueError(f"timing must be a mapping from names to values; got {reprlib.repr(fields)}.")
        return cls(**{choose("A field of timing", k, TIMING_FIELDS): v for k, v in fields.items()})


TIMING_FIELDS: tuple[str, ...] = tuple(field.name for field in dataclasses.fields(Timing))


def _entries(name: str, value: object) -> Iterable[object]:
    """One number stands for a table of one entry."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple | range):
        return (value,)
    if not 1 <= len(value) <= MAX_ENTRIES:
        raise ValueError(f"The timing's {name} must have 1 to {MAX_ENTRIES} entries; got {len(value):,}.")
    return value


def _frames(name: str, value: object, least: float) -> float:
    frames = finite_number(f"The timing's {name}", value)
    if not least <= frames <= MAX_FRAMES:
        raise ValueError(f"The timing's {name} must be from {least} to {MAX_FRAMES:,} frames; got {value}.")
    return int(frames) if frames.is_integer() else frames


def frames_in(milliseconds: float) -> float:
    return round(milliseconds * FRAMES_PER_SECOND / 1000, 5)


def _steady(milliseconds: float) -> Timing:
    return Timing(frames_per_row=(frames_in(milliseconds),))


TIMINGS: Mapping[str, Timing] = MappingProxyType(
    {
        "big": Timing(
            frames_per_row=tuple(map(frames_in, range(400, 49, -1))),
            speed_by="lines",
            soft_drop="rush",
            soft_drop_period=frames_in(10),
        ),
        "stone": _steady(500),
        "compact": _steady(1000),
        "mini": _steady(1000),
        "basic": _steady(583),
        "guideline": Timing(
            frames_per_row=tuple(frames_in(1000 * (0.8 - 0.007 * n) ** n) for n in range(20)), lock_delay=30
        ),
        "research": _steady(583),
        "nes": Timing(
            frames_per_row=(48, 43, 38, 33, 28, 23, 18, 13, 8, 6, 5, 5, 5, 4, 4, 4, 3, 3, 3, *[2] * 10, 1),
            falls_into_view=False,
            shift_delay=16,
            shift_period=6,
            wall_charge=True,
            left_and_right="right",
            soft_drop="exclusive",
            soft_drop_delay=2,
            soft_drop_period=2,
            hard_drop=False,
            start_delay=96,
            entry_delay=(10, 10, *[12] * 4, *[14] * 4, *[16] * 4, 18),
            clear_delay=17,
            clear_cycle=4,
            clear_phase=2,
        ),
    }
)
"""The timing of each preset, by its name."""


def checked_timing(timing: object) -> Timing | str | None:
    """What `Rules.timing` holds for a `Timing`, its dict, a name or `None`."""
    if timing is None or isinstance(timing, Timing):
        return timing
    if isinstance(timing, Mapping):
        return Timing.from_dict(timing)
    return choose("timing, unless it is a Timing or its dict,", timing, TIMINGS)
