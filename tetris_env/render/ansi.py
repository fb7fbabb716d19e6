"""A scene, or a match, as text."""

from __future__ import annotations

import itertools
import re
from typing import Protocol

from tetris_env.render.view import SEAT_NAMES, first_shown_row, verdicts
from tetris_env.rules.pieces import spawn_shape
from tetris_env.scene import MatchScene, Scene

LOCKED, FALLING, GHOST, EMPTY, EMPTY_HIDDEN = "#", "@", "+", ".", " "
PENDING = "!"
NOTES_WIDTH = 22  # room for the longest queue, so that the second board stands still

_ESCAPE = re.compile(r"\x1b\[[0-9;]*m")


class Style(Protocol):
    def board(self, scene: Scene) -> list[str]:
        """A line for each row between its walls, and one for the floor."""

    def piece_notes(self, scene: Scene, room: int) -> list[str]:
        """The held piece and the queue. There are `room` lines for them beside the board."""

    def meter(self, is_pending: bool) -> str:
        """What stands to the left of a row in a match."""


def scene_text(scene: Scene, style: Style) -> str:
    """The board between its walls, with the totals, the queue and the held piece beside it."""
    board = style.board(scene)
    totals = [f"Lines  {scene.lines}", f"Score  {scene.score}", f"Pieces {scene.pieces}"]
    return _text(_side_by_side(board, _notes(scene, style, len(board), totals, "GAME OVER" * scene.over)))


def match_text(scenes: MatchScene, style: Style) -> str:
    """Both boards, each with a mark on its left for every pending row."""
    first, second = map(_seat, scenes, SEAT_NAMES, verdicts(scenes), (style, style))
    return _text(_side_by_side(first, second))


def _seat(scene: Scene, name: str, verdict: str, style: Style) -> list[str]:
    board = style.board(scene)
    floor = len(board) - 1
    board = [style.meter(0 < floor - row <= scene.pending) + line for row, line in enumerate(board)]
    totals = [f"Attack {scene.attack}", f"Pending {scene.pending}", f"Lines  {scene.lines}"]
    notes = _notes(scene, style, len(board), [*totals, f"Pieces {scene.pieces}"], verdict)
    return [style.meter(False) + name, *_side_by_side(board, [_padded(note, NOTES_WIDTH) for note in notes])]


def _notes(scene: Scene, style: Style, height: int, totals: list[str], verdict: str) -> list[str]:
    return [*totals, *style.piece_notes(scene, height - len(totals) - 1), *filter(None, [verdict])]


def _side_by_side(left: list[str], right: list[str]) -> list[str]:
    width = max(map(_width, left))
    pairs = itertools.zip_longest(left, right, fillvalue="")
    return [f"{_padded(one, width)}  {other}" for one, other in pairs]


def _width(line: str) -> int:
    return len(_ESCAPE.sub("", line))


def _padded(line: str, width: int) -> str:
    return line + " " * (width - _width(line))


def _text(lines: list[str]) -> str:
    return "".join(line.rstrip() + "\n" for line in lines)


def hold_note(scene: Scene) -> str:
    return f"Hold   {'-' if scene.hold is None else scene.rules.piece_names[scene.hold]}"


def queue_note(scene: Scene) -> str:
    return "Next   " + " ".join(scene.rules.piece_names[piece] for piece in scene.queue)


class PlainStyle:
    """One character for each cell, and no escapes."""

    def board(self, scene: Scene) -> list[str]:
        rules = scene.rules
        first_row = first_shown_row(rules, hidden_rows=True)
        grid = [
            [LOCKED if cell else EMPTY_HIDDEN if row < rules.hidden_rows else EMPTY for cell in cells]
            for row, cells in enumerate(scene.cells.tolist())
        ]
        for cells, mark in ((scene.ghost, GHOST), (scene.falling, FALLING)):
            for row, column in cells:
                grid[row][column] = mark
        return [f"|{''.join(row)}|" for row in grid[first_row:]] + [f"+{'-' * rules.width}+"]

    def piece_notes(self, scene: Scene, room: int) -> list[str]:
        notes = [hold_note(scene)] if scene.rules.hold else []
        if scene.queue:
            notes.append(queue_note(scene))
            shape = spawn_shape(scene.rules.piece_set, scene.rules.rotation, scene.queue[0])
            for row in range(1 + max(row for row, _ in shape)):
                notes.append(" " * 7 + "".join("o" if (row, column) in shape else " " for column in range(5)))
        return notes

    def meter(self, is_pending: bool) -> str:
        return PENDING if is_pending else " "
