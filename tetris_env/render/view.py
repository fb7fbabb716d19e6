"""What to draw of a scene, and what to draw over it."""

from __future__ import annotations

from dataclasses import dataclass

from tetris_env.render.themes import Theme
from tetris_env.rules import Rules
from tetris_env.rules.shapes import Shape
from tetris_env.scene import MatchScene

MOST_HIDDEN_ROWS = 4
SEAT_NAMES = ("Player 0", "Player 1")


@dataclass(frozen=True)
class View:
    """A theme and the switches that go with it."""

    theme: Theme
    hidden_rows: bool = True
    ghost: bool = True
    guide_line: bool = False
    totals: tuple[str, ...] = (
        "score",
        "lines",
        "level",
        "pieces",
    )  # fields of the scene; the first stands out
    meter: bool = False  # of the pending rows, beside the well

    @classmethod
    def of(cls, theme: Theme) -> View:
        """How ``render()`` and spectators see a game."""
        return cls(theme, ghost=theme.ghost, guide_line=theme.guide_line)


@dataclass(frozen=True)
class Marks:
    """Additions to a scene that the game itself knows nothing of."""

    outlines: tuple[Shape, ...] = ()  # suggested placements, best first
    flash_rows: tuple[int, ...] = ()
    flash: float = 0.0  # 1 when the rows have just gone, fading to 0
    best_score: int | None = None  # shown in place of the piece count


NO_MARKS = Marks()


def verdicts(scenes: MatchScene) -> tuple[str, str]:
    """What to say over each seat's board: nothing while both play."""
    first, second = (scene.over for scene in scenes)
    if first and second:
        return "DRAW", "DRAW"
    if first or second:
        return ("GAME OVER", "WINNER") if first else ("WINNER", "GAME OVER")
    return "", ""


def first_shown_row(rules: Rules, hidden_rows: bool) -> int:
    return max(0, rules.hidden_rows - MOST_HIDDEN_ROWS) if hidden_rows else rules.hidden_rows
