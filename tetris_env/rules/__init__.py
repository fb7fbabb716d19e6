"""The rules of a game as plain data, checked once, and the presets."""

from __future__ import annotations

import dataclasses
import functools
import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from tetris_env.rules import shapes
from tetris_env.rules.piece_sets import STANDARD_LETTERS, PieceSet, checked_piece_set
from tetris_env.rules.pieces import turnings
from tetris_env.rules.presets import PRESET_FIELDS
from tetris_env.rules.randomizers import RANDOMIZERS
from tetris_env.rules.rotation import ROTATION_SYSTEMS
from tetris_env.rules.scoring import SCORINGS
from tetris_env.rules.spawn import SPAWN_RULES
from tetris_env.rules.timing import FRAMES_PER_LOCK_STEP, TIMINGS, Timing, checked_timing
from tetris_env.support.checks import choose, flag, unknown_keyword, whole_number

MAX_WIDTH = 256
MAX_HEIGHT = 512
MAX_HIDDEN_ROWS = 32
MAX_ROWS = MAX_HEIGHT + MAX_HIDDEN_ROWS
MAX_PREVIEW = 7
MAX_COUNT = 1_000_000
MAX_START_LEVEL = 29

LIMITS: Mapping[str, tuple[int, int]] = {
    "width": (4, MAX_WIDTH),
    "height": (4, MAX_HEIGHT),
    "hidden_rows": (0, MAX_HIDDEN_ROWS),
    "preview": (0, MAX_PREVIEW),
    "soft_drop_rows": (1, MAX_COUNT),
    "lock_delay_steps": (0, MAX_COUNT),
    "gravity_steps": (0, MAX_COUNT),
    "garbage_rows": (0, MAX_HEIGHT - 4),
    "garbage_every": (0, MAX_COUNT),
    "start_level": (0, MAX_START_LEVEL),
}
CHOICES: Mapping[str, tuple[str, ...]] = {
    "rotation": tuple(ROTATION_SYSTEMS),
    "spawn": tuple(SPAWN_RULES),
    "randomizer": tuple(RANDOMIZERS),
    "top_out": ("block_out", "ceiling", "partial_lock_out", "lock_out"),
    "scoring": tuple(SCORINGS),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """One version of the game. The defaults are the `big` preset: a 20x40 grid, 36 rows of it visible.

    Every field combines with every other. A value or combination that cannot work raises `ValueError`.
    """

    width: int = 20
    height: int = 36
    """Visible rows; the grid has `hidden_rows` more above them."""
    hidden_rows: int = 4
    teleport: bool = True
    """Whether a piece pushed against one wall jumps to the other."""
    rotation: str = "corner"
    spawn: str = "random"
    randomizer: str = "uniform"
    preview: int = 1
    """How many coming pieces are shown."""
    hold: bool = False
    top_out: str = "ceiling"
    scoring: str = "lines"
    soft_drop_rows: int = 1
    lock_delay_steps: int = 0
    """Steps that a piece may rest before it locks; at 0, gravity or a soft drop locks it."""
    gravity_steps: int = 4
    """Key steps for each row of fall; 0 turns gravity off."""
    piece_set: PieceSet = STANDARD_LETTERS
    """Standard letters, or a mapping from a letter to rows such as `{"P": ["##", "##", "#."]}`."""
    garbage_rows: int = 0
    """Rows with one gap that start on the board."""
    garbage_every: int = 0
    """One more garbage row rises after this many pieces; 0 is never."""
    start_level: int = 0
    """How many levels above its lowest the game starts."""
    timing: Timing | str | None = None
    """For play by frames: a `Timing`, its dict, the name of one, or `None` for the nearest preset's pace."""

    def __post_init__(self) -> None:
        checked: dict[str, object] = {"piece_set": checked_piece_set(self.piece_set)}
        checked["timing"] = checked_timing(self.timing)
        checked |= {name: whole_number(name, getattr(self, name), *span) for name, span in LIMITS.items()}
        checked |= {name: choose(name, getattr(self, name), names) for name, names in CHOICES.items()}
        checked |= {name: flag(name, getattr(self, name)) for name in ("teleport", "hold")}
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        whole_number(f"garbage_rows (with height={self.height})", self.garbage_rows, 0, self.height - 4)
        self._check_that_pieces_fit()

    def _check_that_pieces_fit(self) -> None:
        for name, turning in zip(self.piece_names, turnings(self.piece_set, self.rotation), strict=True):
            length = max(shapes.size(turning.shapes[0]))
            what = f"piece_set's piece {name!r} is {length} cells long"
            if length > self.width:
                raise ValueError(f"{what}, wider than the board (width={self.width}).")
            if length > self.rows:
                raise ValueError(f"{what}, taller than the grid (height + hidden_rows = {self.rows}).")
            spawn = SPAWN_RULES[self.spawn]
            room = (self.height if spawn.in_view else self.rows) - self.garbage_rows
            if max(shapes.size(shape)[0] for shape in turning.shapes[: spawn.orientations]) > room:
                raise ValueError(
                    f"{what}, and has no room to appear above garbage_rows={self.garbage_rows} "
                    f"(with height={self.height} and spawn={self.spawn!r})."
                )

    @property
    def rows(self) -> int:
        """The rows of the whole grid, hidden and visible."""
        return self.hidden_rows + self.height

    @property
    def piece_names(self) -> str:
        """One letter for each piece. A piece's number in observations is its index here."""
        return "".join(self.piece_set)

    @property
    def resolved_timing(self) -> Timing:
        """The table that `timing` stands for."""
        if self.timing is None:
            return _usual_timing(self)
        return TIMINGS[self.timing] if isinstance(self.timing, str) else self.timing

    def at_pace_of(self, name: str) -> Timing:
        """A named timing, with the lock delay of these rules, and with gravity only if they have it."""
        return TIMINGS[choose("timing", name, TIMINGS)].replace(
            gravity=self.gravity_steps > 0, lock_delay=FRAMES_PER_LOCK_STEP * self.lock_delay_steps
        )

    def replace(self, **fields: Any) -> Rules:
        """Return these rules with some fields changed. An unknown field raises `TypeError`."""
        for name in fields.keys() - RULE_FIELDS:
            raise unknown_keyword("Rules.replace", name, RULE_FIELDS)
        return dataclasses.replace(self, **fields) if fields else self

    def differences(self, other: Rules) -> str:
        """Name the fields in which `other` differs, as in "width is 10, not 20"."""
        return "; ".join(_differences(self, other))

    def to_dict(self) -> dict[str, Any]:
        """Return every field as plain data, fit for JSON or TOML. A `timing` of `None` is left out."""
        fields = {name: value for name in RULE_FIELDS if (value := getattr(self, name)) is not None}
        if isinstance(self.timing, Timing):
            fields["timing"] = self.timing.to_dict()
        if not isinstance(self.piece_set, str):
            fields["piece_set"] = {name: list(rows) for name, rows in self.piece_set.items()}
        return fields

    @classmethod
    def from_dict(cls, fields: object) -> Rules:
        """Undo `to_dict`. A missing field takes its default; anything wrong raises `ValueError`."""
        if not isinstance(fields, Mapping):
            raise ValueError(
                f"rules must be a mapping from rule names to values; got {reprlib.repr(fields)}."
            )
        return cls(**{choose("A rule's name", name, RULE_FIELDS): value for name, value in fields.items()})


@functools.lru_cache(maxsize=256)
def _usual_timing(rules: Rules) -> Timing:
    return rules.at_pace_of(nearest_preset(rules))


def _differences(ours: Rules | Timing, theirs: Rules | Timing, prefix: str = "") -> Iterator[str]:
    for field in dataclasses.fields(ours):
        our, their = getattr(ours, field.name), getattr(theirs, field.name)
        if isinstance(our, Timing) and isinstance(their, Timing):
            yield from _differences(our, their, "timing's ")
        elif our != their:
            yield f"{prefix}{field.name} is {_shown(their)}, not {_shown(our)}"


def _shown(value: object) -> str:
    """A timing's tables can have hundreds of entries."""
    if isinstance(value, Timing):
        return "a Timing"
    return reprlib.repr(value) if isinstance(value, tuple) else repr(value)


RULE_FIELDS: tuple[str, ...] = tuple(field.name for field in dataclasses.fields(Rules))

PRESETS: Mapping[str, Rules] = MappingProxyType(
    {name: Rules(**fields) for name, fields in PRESET_FIELDS.items()}
)


def resolve_rules(rules: str | Rules | Mapping[str, Any] = "big", **overrides: Any) -> Rules:
    """Return the rules that a preset's name, a `Rules` or its dict stands for, with fields overridden."""
    if isinstance(rules, Mapping):
        rules = Rules.from_dict(rules)
    elif not isinstance(rules, Rules):
        rules = PRESETS[choose("rules", rules, PRESETS)]
    return rules.replace(**overrides)


def nearest_preset(rules: Rules) -> str:
    """Return the name of the preset that shares the most fields with `rules`.

    Rules without a timing are compared only with the presets without one, as they take their pace from it.
    """
    names = [name for name, preset in PRESETS.items() if preset.timing is None or rules.timing is not None]
    return max(
        names, key=lambda name: sum(getattr(PRESETS[name], f) == getattr(rules, f) for f in RULE_FIELDS)
    )
