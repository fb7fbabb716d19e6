"""What to draw of a scene, and what to draw over it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from tetris_env.render.themes import Color, Theme
from tetris_env.rules import Rules
from tetris_env.rules.pieces import turnings
from tetris_env.rules.shapes import Shape, size
from tetris_env.rules.spawn import SPAWN_RULES
from tetris_env.scene import MatchScene, Scene

MOST_HIDDEN_ROWS = 4
MOST_READOUTS = 6
MATCH_TOTALS = ("attack", "pending", "lines", "pieces")
SEAT_NAMES = ("Player 0", "Player 1")

Readouts = tuple[tuple[str, str], ...]
"""Labels, each with its text."""


@dataclass(frozen=True)
class View:
    """A theme and the switches that go with it."""

    theme: Theme
    hidden_rows: bool = True
    ghost: bool = True
    guide_line: bool = False
    totals: tuple[str, ...] = ("score", "lines", "level", "pieces")  # of the scene; the first stands out
    meter: bool = False  # of the pending rows, beside the well
    headroom: bool = False  # an open strip above the well for a new piece, unless the hidden rows show
    portrait: bool = False  # whichever layout gives the largest well, and in a match the largest first well

    @classmethod
    def of(cls, theme: Theme) -> View:
        """How ``render()`` and spectators see a game."""
        return cls(theme, ghost=theme.ghost, guide_line=theme.guide_line)


@dataclass(frozen=True)
class Marks:
    """Additions to a scene that the game itself knows nothing of."""

    outlines: tuple[Shape, ...] = ()  # suggested placements, best first
    flash_rows: tuple[int, ...] = ()  # cleared rows, numbered as if they were still in the scene
    flash: float = 0.0  # 1 when the rows have just gone, shrinking to 0
    readouts: Readouts = ()  # (label, text) in place of the totals; room is kept for six


NO_MARKS = Marks()


def verdicts(scenes: MatchScene) -> tuple[str, str]:
    """What to say over each seat's board: nothing while both play."""
    first, second = (scene.over for scene in scenes)
    if first and second:
        return "DRAW", "DRAW"
    if first or second:
        return ("GAME OVER", "WINNER") if first else ("WINNER", "GAME OVER")
    return "", ""


def queue_colors(scene: Scene, theme: Theme) -> list[Color]:
    """Those that the coming pieces will fall in."""
    first_serial = scene.pieces + (scene.piece is not None or scene.over)  # one less in an entry delay
    return [
        theme.piece_color(scene.rules, piece, serial)
        for serial, piece in enumerate(scene.queue, first_serial)
    ]


def first_shown_row(rules: Rules, hidden_rows: bool) -> int:
    return max(0, rules.hidden_rows - MOST_HIDDEN_ROWS) if hidden_rows else rules.hidden_rows


def headroom_rows(rules: Rules, view: View) -> int:
    return _rows_of_a_new_piece(rules) if view.headroom and not view.hidden_rows else 0


@lru_cache(maxsize=32)
def _rows_of_a_new_piece(rules: Rules) -> int:
    """How far above the visible rows a piece reaches as it appears, and after one turn there."""
    spawn = SPAWN_RULES[rules.spawn]
    if spawn.in_view:
        return 0
    reach = (
        size(turning.shapes[orientation])[0] + max(0, -offsets[0][0])
        for turning in turnings(rules.piece_set, rules.rotation)
        for (orientation, _), offsets in turning.offsets.items()
        if orientation < spawn.orientations
    )
    return min(rules.hidden_rows, max(reach))
