"""What to draw of a scene, and what to draw over it."""

from __future__ import annotations

from dataclasses import dataclass

from tetris_env.render.themes import Theme
from tetris_env.rules import Rules
from tetris_env.rules.shapes import Shape

MOST_HIDDEN_ROWS = 4


@dataclass(frozen=True)
class View:
    """A theme and the switches that go with it."""

    theme: Theme
    hidden_rows: bool = True
    ghost: bool = True
    guide_line: bool = False

    @classmethod
    def of(cls, theme: Theme) -> View:
        """How ``render()`` and spectators see a game."""
        return cls(theme, guide_line=theme.guide_line)


@dataclass(frozen=True)
class Marks:
    """Additions to a scene that the game itself knows nothing of."""

    outlines: tuple[Shape, ...] = ()  # suggested placements, best first
    flash_rows: tuple[int, ...] = ()
    flash: float = 0.0  # 1 when the rows have just gone, fading to 0
    best_score: int | None = None  # shown in place of the piece count


NO_MARKS = Marks()


def first_shown_row(rules: Rules, hidden_rows: bool) -> int:
    return max(0, rules.hidden_rows - MOST_HIDDEN_ROWS) if hidden_rows else rules.hidden_rows
