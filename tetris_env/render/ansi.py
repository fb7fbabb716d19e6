"""A scene, or a match, as plain text."""

from __future__ import annotations

import itertools

from tetris_env.render.view import SEAT_NAMES, first_shown_row, verdicts
from tetris_env.rules.pieces import spawn_shape
from tetris_env.scene import MatchScene, Scene

LOCKED, FALLING, GHOST, EMPTY, EMPTY_HIDDEN = "#", "@", "+", ".", " "
PENDING = "!"
NOTES_WIDTH = 22  # room for the longest queue, so that the second board stands still


def scene_text(scene: Scene) -> str:
    """The board between its walls, with the totals, the queue and the held piece beside it."""
    totals = [f"Lines  {scene.lines}", f"Score  {scene.score}", f"Pieces {scene.pieces}"]
    notes = totals + _piece_notes(scene) + ["GAME OVER"] * scene.over
    return _text(_side_by_side(_board(scene), notes))


def match_text(scenes: MatchScene) -> str:
    """Both boards, each with a mark on its left for every pending row."""
    first, second = map(_seat, scenes, SEAT_NAMES, verdicts(scenes))
    return _text(_side_by_side(first, second))


def _seat(scene: Scene, name: str, verdict: str) -> list[str]:
    board = _board(scene)
    floor = len(board) - 1
    board = [(PENDING if 0 < floor - row <= scene.pending else " ") + line for row, line in enumerate(board)]
    totals = [f"Attack {scene.attack}", f"Pending {scene.pending}", f"Lines  {scene.lines}"]
    notes = [*totals, f"Pieces {scene.pieces}", *_piece_notes(scene), *filter(None, [verdict])]
    return [f" {name}", *_side_by_side(board, [note.ljust(NOTES_WIDTH) for note in notes])]


def _side_by_side(left: list[str], right: list[str]) -> list[str]:
    width = max(map(len, left))
    return [f"{one:{width}}  {other}" for one, other in itertools.zip_longest(left, right, fillvalue="")]


def _text(lines: list[str]) -> str:
    return "".join(line.rstrip() + "\n" for line in lines)


def _board(scene: Scene) -> list[str]:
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


def _piece_notes(scene: Scene) -> list[str]:
    names = scene.rules.piece_names
    notes = []
    if scene.rules.hold:
        notes.append(f"Hold   {'-' if scene.hold is None else names[scene.hold]}")
    if scene.queue:
        notes.append("Next   " + " ".join(names[piece] for piece in scene.queue))
        shape = spawn_shape(scene.rules.piece_set, scene.rules.rotation, scene.queue[0])
        for row in range(1 + max(row for row, _ in shape)):
            notes.append(" " * 7 + "".join("o" if (row, column) in shape else " " for column in range(5)))
    return notes
