"""The picture of a window that is preparing."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tetris_cli.arcade.pointer import Pointer
from tetris_cli.arcade.widgets import Panel
from tetris_cli.watch.controls import Control
from tetris_env.render import Theme
from tetris_env.render.backend import pygame
from tetris_env.render.pen import Pen
from tetris_env.render.sprites import block_sprite
from tetris_env.rules import PRESETS
from tetris_env.rules.pieces import spawn_shape
from tetris_env.rules.shapes import size

CARD_SIZE = (440, 330)
NATURAL_SIZE = (480, 600)  # of the window, at one pixel a unit
CELL = 13
HOP_HEIGHT, HOP_SECONDS, HOP_LAG_SECONDS, WAVE_SECONDS = 20, 0.5, 0.16, 1.8
LONG_WAIT_SECONDS = 3
LONG_WAIT_NOTE = ("The first run compiles, which can take a minute.", "Later runs start at once.")
_PIECES = PRESETS["guideline"]


@dataclass(frozen=True)
class Waiting:
    theme: Theme
    subject: str
    """What is about to be shown."""
    work: str
    compiles: bool


def draw_waiting(
    surface: pygame.Surface, pointer: Pointer[Control], waiting: Waiting, seconds: float
) -> None:
    chrome = waiting.theme.chrome
    width, height = surface.get_size()
    pen = Pen(surface, chrome, min(width / NATURAL_SIZE[0], height / NATURAL_SIZE[1]))
    surface.fill(chrome.backdrop)
    card = pygame.Rect(0, 0, pen.px(CARD_SIZE[0]), pen.px(CARD_SIZE[1]))
    card.center = width // 2, height // 2
    pen.box(card, chrome.card, 16)
    _draw_pieces(pen, waiting.theme, (card.centerx, card.y + pen.px(84)), seconds)

    is_long = seconds >= LONG_WAIT_SECONDS
    work = f"{waiting.work}, {int(seconds)} s" if is_long else waiting.work
    lines = [(126, "Preparing", 32, chrome.text), (164, waiting.subject, 19, chrome.accent)]
    lines.append((196, work, 15, chrome.text))
    if is_long and waiting.compiles:
        lines += [(222 + 18 * at, line, 13, chrome.muted) for at, line in enumerate(LONG_WAIT_NOTE)]
    for top, words, points, color in lines:
        at, room = (card.centerx, card.y + pen.px(top)), max(1, card.width - pen.px(40))
        pen.text(words, at, points, color, align="center", bold=points > 15, fit=room)
    Panel(pen, pointer).button(pen.part(card, 160, 266, 120, 44), Control.QUIT, "Quit", key="Esc")


def _draw_pieces(pen: Pen, theme: Theme, foot: tuple[int, int], seconds: float) -> None:
    """The seven in a row, which hop one after another."""
    shapes = [spawn_shape(_PIECES.piece_set, _PIECES.rotation, piece) for piece in range(7)]
    cell = max(1, pen.px(CELL))
    left = foot[0] - cell * (sum(size(shape)[1] + 1 for shape in shapes) - 1) // 2
    for piece, shape in enumerate(shapes):
        height, width = size(shape)
        phase = min(1, (seconds - piece * HOP_LAG_SECONDS) % WAVE_SECONDS / HOP_SECONDS)
        top = foot[1] - height * cell - pen.px(HOP_HEIGHT * math.sin(math.pi * phase))
        tile = block_sprite(cell, theme.piece_color(_PIECES, piece), pen.chrome.card, theme.tiles)
        for row, column in shape:
            pen.surface.blit(tile, (left + column * cell, top + row * cell))
        left += (width + 1) * cell
