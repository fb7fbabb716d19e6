"""The modes: what ends a game, and what makes one result better than another."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from tetris_env import Rules
from tetris_env.rules.timing import FRAMES_PER_SECOND


@dataclass(frozen=True)
class Mode:
    name: str
    title: str
    summary: str
    measure: Literal["score", "time"]
    """The highest score is best, or the shortest time to the goal."""
    readouts: tuple[str, ...]
    """Beside the well; the first stands out."""
    lines: int | None = None
    frames: int | None = None
    garbage_rows: int = 0
    """To be cleared, unless the rules bring their own."""
    has_opponent: bool = False

    @property
    def has_goal(self) -> bool:
        return bool(self.lines or self.frames or self.garbage_rows or self.has_opponent)

    def rules_for(self, rules: Rules) -> Rules:
        """The rules that the engine plays in this mode. Raises `ValueError` if it cannot."""
        if self.has_opponent and rules.hold and not rules.preview:
            raise ValueError("The opponent cannot play with hold and preview=0. Set preview to 1 or more.")
        if not self.garbage_rows or rules.garbage_rows:
            return rules
        for rows in range(min(self.garbage_rows, rules.height // 2), 0, -1):
            with contextlib.suppress(ValueError):  # A small board takes as many as leave room for a piece.
                return rules.replace(garbage_rows=rows)
        raise ValueError(f"A board of height={rules.height} has no room for garbage to dig through.")


MODES: Mapping[str, Mode] = {
    mode.name: mode
    for mode in (
        Mode(
            "marathon",
            "Marathon",
            "Play until you top out.",
            "score",
            ("Score", "Lines", "Level", "Time", "Pieces/s"),
        ),
        Mode(
            "sprint",
            "Sprint",
            "Clear 40 lines as fast as you can.",
            "time",
            ("Time", "Lines left", "Pieces/s", "Pieces"),
            lines=40,
        ),
        Mode(
            "score-attack",
            "Score attack",
            "Score all that you can in two minutes.",
            "score",
            ("Time left", "Score", "Lines", "Level", "Pieces/s"),
            frames=120 * FRAMES_PER_SECOND,
        ),
        Mode(
            "dig",
            "Dig",
            "Clear the garbage rows as fast as you can.",
            "time",
            ("Time", "Garbage left", "Pieces/s", "Pieces"),
            garbage_rows=10,
        ),
        Mode(
            "match",
            "Match",
            "Send garbage until the agent tops out.",
            "time",
            ("Time", "Attack", "Lines", "Pieces/s"),
            has_opponent=True,
        ),
    )
}
