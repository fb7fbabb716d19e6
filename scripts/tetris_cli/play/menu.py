"""What the ready screen lets a player pick."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from tetris_cli.play.pace import DIFFICULTIES
from tetris_env import PRESETS, Rules
from tetris_env.rules import RULE_FIELDS

FIELDS = ("preset", "width", "height", "difficulty")
_ON_SCREEN = {"width", "height", "start_level"}


class Adjust(NamedTuple):
    """One click on a field's left (-1) or right (1) arrow."""

    field: str
    step: int


@dataclass(frozen=True)
class Choice:
    preset: str = "big"
    rules: Rules = PRESETS["big"]
    difficulty: str = "normal"

    def shown(self, field: str) -> str:
        if field == "preset":
            preset = PRESETS[self.preset]
            changed = {name for name in RULE_FIELDS if getattr(self.rules, name) != getattr(preset, name)}
            return self.preset if changed <= _ON_SCREEN else "custom"
        return self.difficulty if field == "difficulty" else str(getattr(self.rules, field))

    def adjusted(self, field: str, step: int) -> Choice:
        """The next choice in that direction; the same one where the rules allow no other."""
        if field == "preset":
            preset = _neighbour(PRESETS, self.preset, step)
            return replace(self, preset=preset, rules=PRESETS[preset])
        if field == "difficulty":
            return replace(self, difficulty=_neighbour(DIFFICULTIES, self.difficulty, step))
        try:
            return replace(self, rules=self.rules.replace(**{field: getattr(self.rules, field) + step}))
        except ValueError:
            return self


def _neighbour(names: Iterable[str], current: str, step: int) -> str:
    ring = list(names)
    return ring[(ring.index(current) + step) % len(ring)]
