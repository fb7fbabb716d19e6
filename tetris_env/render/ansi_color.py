"""Text in a theme's colours, by 24-bit escapes. A cell is two characters wide, and so about square."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from tetris_env.render.ansi import hold_note, queue_note
from tetris_env.render.themes import INK, RED, Color, Theme, mix
from tetris_env.render.view import first_shown_row, queue_colors
from tetris_env.rules.pieces import spawn_shape
from tetris_env.rules.shapes import size
from tetris_env.scene import GARBAGE, Scene

RESET = "\x1b[0m"


class _Cell(NamedTuple):
    text: str
    ground: Color
    ink: Color | None = None


class ColorStyle:
    """Whatever has a colour also has a background, so it reads alike on dark and on light terminals."""

    def __init__(self, theme: Theme) -> None:
        self._theme = theme

    def board(self, scene: Scene) -> list[str]:
        theme, rules, chrome = self._theme.at_level(scene.level), scene.rules, self._theme.chrome
        dot = mix(chrome.well, chrome.muted, 0.45)
        empty, hidden = _Cell(" .", chrome.well, dot), _Cell(" .", mix(chrome.well, RED, 0.16), dot)
        locked = {GARBAGE: self._block(chrome.garbage)} | {
            1 + piece: self._block(theme.stack_color(rules, piece)) for piece in range(len(rules.piece_names))
        }
        grid = [
            [locked.get(code) or (hidden if row < rules.hidden_rows else empty) for code in codes]
            for row, codes in enumerate(scene.cells.tolist())
        ]
        if scene.piece is not None:
            color = theme.piece_color(rules, scene.piece, scene.pieces)
            ghost_ink = mix(INK, chrome.well, 0.45) if theme.tiles == "outline" else color
            for row, column in scene.ghost if theme.ghost else ():
                grid[row][column] = grid[row][column]._replace(text="[]", ink=ghost_ink)
            for row, column in scene.falling:
                grid[row][column] = self._block(color)
        wall = _Cell("  ", chrome.raised)
        rows = [[wall, *row, wall] for row in grid[first_shown_row(rules, hidden_rows=True) :]]
        return [*map(_line, rows), _line([wall] * (rules.width + 2))]

    def piece_notes(self, scene: Scene, room: int) -> list[str]:
        theme, rules, notes = self._theme.at_level(scene.level), scene.rules, []
        if rules.hold:
            color = theme.piece_color(rules, scene.hold or 0)
            dimmed = mix(color, theme.chrome.well, 0.6 * (not scene.can_hold))
            notes += [hold_note(scene), *self._picture(scene, scene.hold, dimmed)]
        for place, color in enumerate(queue_colors(scene, theme)):
            picture = self._picture(scene, scene.queue[place], color)
            if place and len(notes) + 1 + len(picture) > room:
                break
            notes += ["" if place else queue_note(scene), *picture]
        return notes

    def meter(self, is_pending: bool) -> str:
        return _line([_Cell("  ", RED)]) if is_pending else "  "

    def _block(self, color: Color) -> _Cell:
        return _Cell("[]", color, INK) if self._theme.tiles == "outline" else _Cell("  ", color)

    def _picture(self, scene: Scene, piece: int | None, color: Color) -> list[str]:
        """As large for one piece as for any other, so that the lines below it stand still."""
        rules = scene.rules
        shapes = [
            spawn_shape(rules.piece_set, rules.rotation, each) for each in range(len(rules.piece_names))
        ]
        height, width = map(max, zip(*map(size, shapes), strict=True))
        shape = () if piece is None else shapes[piece]
        block, empty = self._block(color), _Cell("  ", self._theme.chrome.well)
        return [
            _line(block if (row, column) in shape else empty for column in range(-1, width + 1))
            for row in range(height)
        ]


def _line(cells: Iterable[_Cell]) -> str:
    runs = []
    for cell, run in itertools.groupby(cells):
        codes = "48;2;{};{};{}".format(*cell.ground) + (
            ";38;2;{};{};{}".format(*cell.ink) if cell.ink else ""
        )
        runs.append(f"\x1b[{codes}m{cell.text * len(list(run))}")
    return "".join(runs) + RESET
