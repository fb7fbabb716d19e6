"""The tables of best results, and which table a game belongs to."""

from __future__ import annotations

import datetime
import functools
import hashlib
import json
import reprlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from tetris_cli.play.choice import Choice
from tetris_cli.play.modes import MODES, Mode
from tetris_cli.play.pace import timing_of
from tetris_env import Rules, Timing
from tetris_env.render import THEMES, Theme
from tetris_env.rules import nearest_preset
from tetris_env.support.checks import choose, whole_number

TABLE_LENGTH = 5
HIGHEST_COUNT = 2**63 - 1


class Result(NamedTuple):
    game_id: str
    """A marathon's result grows as it is played."""
    date: str
    score: int
    lines: int
    pieces: int
    """Those that the clock has timed."""
    frames: int

    @classmethod
    def from_fields(cls, fields: object) -> Result:
        if not (
            isinstance(fields, dict) and all(isinstance(fields.get(k), str) for k in ("game_id", "date"))
        ):
            raise ValueError(
                f"A result must be an object with a game_id and a date; got {reprlib.repr(fields)}."
            )
        counts = (whole_number(f"A result's {k}", fields.get(k), 0, HIGHEST_COUNT) for k in cls._fields[2:])
        try:
            return cls(fields["game_id"], datetime.date.fromisoformat(fields["date"]).isoformat(), *counts)
        except ValueError as error:
            raise ValueError(f"{error!s:.200}") from None


def ranked(mode: Mode, results: Iterable[Result]) -> tuple[Result, ...]:
    """The best first, each game once at its furthest. Of equal results, the earlier stays ahead."""
    by_game: dict[str, Result] = {}
    for result in results:
        by_game[result.game_id] = max(
            by_game.get(result.game_id, result), result, key=lambda each: each.frames
        )
    order = sorted(by_game.values(), key=lambda each: -each.score if mode.measure == "score" else each.frames)
    return tuple(order[:TABLE_LENGTH])


def table_name(choice: Choice, theme: Theme) -> str:
    """Fit for a file, such as ``sprint_10x20-d50c355041a6_normal``. It has all that makes a game easier."""
    rules = choice.rules
    parts = [choice.mode.name, rules_key(rules), choice.difficulty]
    if timing_of(rules, theme) != timing_of(rules, THEMES[nearest_preset(rules)]):
        parts.append(f"pace-{theme.name}")
    if choice.mode.has_opponent:
        parts.append(
            f"{choice.opponent_pace:g}-{choice.opponent_strength if choice.opponent_nodes else 'search'}"
        )
    return "_".join(parts)


def mode_of(table: str) -> Mode:
    return MODES[choose("The mode of a table of results", table.partition("_")[0], MODES)]


@functools.lru_cache(maxsize=16)
def rules_key(rules: Rules) -> str:
    """A name for a set of rules, fit for a file, such as ``20x36-1f2e3d4c5b6a``.

    Only the fields that differ from the default count, so a field added later renames nobody's save.
    """
    fields = rules.to_dict()
    if isinstance(rules.timing, Timing):
        fields["timing"] = _changes(fields["timing"], Timing().to_dict())
    changes = _changes(fields, Rules().to_dict())
    digest = hashlib.sha256(json.dumps(changes).encode()).hexdigest()
    return f"{rules.width}x{rules.height}-{digest[:12]}"


def _changes(fields: dict[str, Any], default: dict[str, Any]) -> list[tuple[str, Any]]:
    return sorted((name, value) for name, value in fields.items() if value != default.get(name))
