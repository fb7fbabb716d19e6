"""A scene as plain text."""

from __future__ import annotations

from tetris_env.render.view import first_shown_row
from tetris_env.rules.pieces import spawn_shape
from tetris_env.scene import Scene

LOCKED, FALLING, GHOST, EMPTY, EMPTY_HIDDEN = "#", "@", "+", ".", " "


def scene_text(scene: Scene) -> str:
    """The board between its walls, with the totals, the queue and the held piece beside it."""
    rules = scene.rules
    first_row = first_shown_row(rules, hidden_rows=True)
    grid = [
        [LOCKED if cell else EMPTY_HIDDEN if row < rules.hidden_rows else EMPTY for cell in cells]
        for row, cells in enumerate(scene.cells.tolist())
    ]
    for cells, mark in ((scene.ghost, GHOST), (scene.falling, FALLING)):
        for row, column in cells:
            grid[row][column] = mark
    board = [f"|{''.join(row)}|" for row in grid[first_row:]] + [f"+{'-' * rules.width}+"]
    notes = _notes(scene)
    board += [" " * (rules.width + 2)] * (len(notes) - len(board))
    notes += [""] * (len(board) - len(notes))
    return "".join(f"{row}  {note}".rstrip() + "\n" for row, note in zip(board, notes, strict=True))


def _notes(scene: Scene) -> list[str]:
    names = scene.rules.piece_names
    notes = [f"Lines  {scene.lines}", f"Score  {scene.score}", f"Pieces {scene.pieces}"]
    if scene.rules.hold:
        notes.append(f"Hold   {'-' if scene.hold is None else names[scene.hold]}")
    if scene.queue:
        notes.append("Next   " + " ".join(names[piece] for piece in scene.queue))
        shape = spawn_shape(scene.rules.piece_set, scene.rules.rotation, scene.queue[0])
        for row in range(1 + max(row for row, _ in shape)):
            notes.append(" " * 7 + "".join("o" if (row, column) in shape else " " for column in range(5)))
    if scene.over:
        notes.append("GAME OVER")
    return notes
