"""What the first screen lets a player pick."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tetris_agents.shipped.rival import unlike_its_game
from tetris_cli.play.modes import MODES, Mode
from tetris_cli.play.pace import DIFFICULTIES
from tetris_env import PRESETS, Rules
from tetris_env.support.checks import choose, finite_number

STRENGTHS = {"light": 1, "medium": 300, "full": 20_000}
"""The nodes that `rival` may search for a move."""
SLOWEST_RIVAL, FASTEST_RIVAL, RIVAL_PACE_STEP = 0.25, 10.0, 0.25
RULES_ON_SCREEN = ("width", "height", "start_level")


@dataclass(frozen=True)
class Choice:
    preset: str = "big"
    rules: Rules = PRESETS["big"]
    difficulty: str = "normal"
    mode: Mode = MODES["marathon"]
    rival_pace: float = 0.5
    """In pieces a second."""
    rival_strength: str = "light"

    def __post_init__(self) -> None:
        self.mode.rules_for(self.rules)
        checked_rival_pace(self.rival_pace)

    @property
    def slot(self) -> tuple[str, Rules]:
        """Each has one saved game."""
        return self.mode.name, self.rules

    @property
    def rival_nodes(self) -> int | None:
        """`None` under rules that `rival` was not made for. `search` plays there, and has one strength."""
        return None if unlike_its_game(self.rules) else STRENGTHS[self.rival_strength]

    @property
    def rival_name(self) -> str:
        return "search" if self.rival_nodes is None else f"rival, {self.rival_strength}"

    def adjusted(self, field: str, step: int) -> Choice:
        """The next choice in that direction that can be played; this one if there is none."""
        for changes in self._changes(field, step):
            with contextlib.suppress(ValueError):
                if field in RULES_ON_SCREEN:
                    changes = {"rules": self.rules.replace(**changes)}
                return replace(self, **changes)
        return self

    def _changes(self, field: str, step: int) -> Iterator[dict[str, Any]]:
        if field in RULES_ON_SCREEN:
            yield {field: getattr(self.rules, field) + step}
        elif field == "rival_pace":
            yield {field: (round(self.rival_pace / RIVAL_PACE_STEP) + step) * RIVAL_PACE_STEP}
        elif field == "preset":
            yield from ({field: name, "rules": PRESETS[name]} for name in _after(PRESETS, self.preset, step))
        elif field == "mode":
            yield from ({field: MODES[name]} for name in _after(MODES, self.mode.name, step))
        else:
            names = DIFFICULTIES if field == "difficulty" else STRENGTHS
            yield from ({field: name} for name in _after(names, getattr(self, field), step))

    def to_fields(self) -> dict[str, Any]:
        """As saves and the profile store it, beside the rules."""
        rival = {"rival_pace": self.rival_pace, "rival_strength": self.rival_strength}
        return {"difficulty": self.difficulty, "mode": self.mode.name, **rival}

    @classmethod
    def from_fields(cls, preset: str, rules: Rules, fields: Mapping[str, Any]) -> Choice:
        return cls(
            preset,
            rules,
            choose("difficulty", fields.get("difficulty"), DIFFICULTIES),
            MODES[choose("mode", fields.get("mode", cls.mode.name), MODES)],
            checked_rival_pace(fields.get("rival_pace", cls.rival_pace)),
            choose("rival_strength", fields.get("rival_strength", cls.rival_strength), STRENGTHS),
        )


def checked_rival_pace(value: object) -> float:
    pace = finite_number("The rival's pace", value)
    if not SLOWEST_RIVAL <= pace <= FASTEST_RIVAL:
        raise ValueError(
            f"The rival's pace must be {SLOWEST_RIVAL} to {FASTEST_RIVAL:g} pieces a second; got {pace:g}."
        )
    return pace


def _after(names: Mapping[str, object], current: str, step: int) -> list[str]:
    ring = list(names)[::step]
    place = ring.index(current)
    return ring[place + 1 :] + ring[:place]
