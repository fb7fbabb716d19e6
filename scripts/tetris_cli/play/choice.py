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
SLOWEST_OPPONENT, FASTEST_OPPONENT, OPPONENT_PACE_STEP = 0.25, 10.0, 0.25
RULES_ON_SCREEN = ("width", "height", "start_level")


@dataclass(frozen=True)
class Choice:
    preset: str = "big"
    rules: Rules = PRESETS["big"]
    difficulty: str = "normal"
    mode: Mode = MODES["marathon"]
    opponent_pace: float = 0.5
    """In pieces a second."""
    opponent_strength: str = "light"

    def __post_init__(self) -> None:
        self.mode.rules_for(self.rules)
        checked_opponent_pace(self.opponent_pace)

    @property
    def slot(self) -> tuple[str, Rules]:
        """Each has one saved game."""
        return self.mode.name, self.rules

    @property
    def opponent_nodes(self) -> int | None:
        """`None` under rules that `rival` was not made for. `search` plays there, and has one strength."""
        return None if unlike_its_game(self.rules) else STRENGTHS[self.opponent_strength]

    @property
    def opponent_name(self) -> str:
        return "search" if self.opponent_nodes is None else f"rival, {self.opponent_strength}"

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
        elif field == "opponent_pace":
            yield {field: (round(self.opponent_pace / OPPONENT_PACE_STEP) + step) * OPPONENT_PACE_STEP}
        elif field == "preset":
            yield from ({field: name, "rules": PRESETS[name]} for name in _after(PRESETS, self.preset, step))
        elif field == "mode":
            yield from ({field: MODES[name]} for name in _after(MODES, self.mode.name, step))
        else:
            names = DIFFICULTIES if field == "difficulty" else STRENGTHS
            yield from ({field: name} for name in _after(names, getattr(self, field), step))

    def to_fields(self) -> dict[str, Any]:
        """As saves and the profile store it, beside the rules."""
        opponent = {"opponent_pace": self.opponent_pace, "opponent_strength": self.opponent_strength}
        return {"difficulty": self.difficulty, "mode": self.mode.name, **opponent}

    @classmethod
    def from_fields(cls, preset: str, rules: Rules, fields: Mapping[str, Any]) -> Choice:
        return cls(
            preset,
            rules,
            choose("difficulty", fields.get("difficulty"), DIFFICULTIES),
            MODES[choose("mode", fields.get("mode", cls.mode.name), MODES)],
            checked_opponent_pace(fields.get("opponent_pace", cls.opponent_pace)),
            choose("opponent_strength", fields.get("opponent_strength", cls.opponent_strength), STRENGTHS),
        )


def checked_opponent_pace(value: object) -> float:
    pace = finite_number("The opponent's pace", value)
    if not SLOWEST_OPPONENT <= pace <= FASTEST_OPPONENT:
        allowed = f"{SLOWEST_OPPONENT} to {FASTEST_OPPONENT:g} pieces a second"
        raise ValueError(f"The opponent's pace must be {allowed}; got {pace:g}.")
    return pace


def _after(names: Mapping[str, object], current: str, step: int) -> list[str]:
    ring = list(names)[::step]
    place = ring.index(current)
    return ring[place + 1 :] + ring[:place]
