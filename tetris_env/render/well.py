"""The well: cells, the falling piece, its ghost, and the marks laid over them."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from tetris_env.render.backend import pygame
from tetris_env.render.pen import Pen
from tetris_env.render.themes import RED, Chrome, Color, mix
from tetris_env.render.tiles import WHITE, Pixels, block_tile, empty_tile, ghost_tile
from tetris_env.render.view import Marks, View
from tetris_env.rules.shapes import Shape
from tetris_env.scene import GARBAGE, Scene

RUNNER_UP_COLORS = ((64, 190, 230), (240, 120, 190))

# Codes in the grid that is drawn. They continue those of `Scene.cells`.
FALLING_TILE, GHOST_TILE, HIDDEN_TILE, TILE_COUNT = range(GARBAGE + 1, GARBAGE + 5)


@dataclass(frozen=True)
class Patch:
    """A rectangle of the grid, and the size of its cells in pixels."""

    rows: range
    columns: range
    cell: int

    def corner(self, row: int, column: int) -> tuple[int, int]:
        return (column - self.columns.start) * self.cell, (row - self.rows.start) * self.cell


def rank_color(chrome: Chrome, rank: int) -> Color:
    """The colour of the outline of the best (0) or a lesser suggested placement."""
    return chrome.text if rank == 0 else RUNNER_UP_COLORS[(rank - 1) % len(RUNNER_UP_COLORS)]


def pixel_surface(pixels: Pixels) -> pygame.Surface:
    return pygame.image.frombuffer(bytearray(pixels.data), (pixels.shape[1], pixels.shape[0]), "RGB")


def patch_image(scene: Scene, view: View, marks: Marks, patch: Patch) -> pygame.Surface:
    """Draw part of the grid. The cost follows the pixels, however full the board is."""
    codes = scene.cells.copy()
    hidden = codes[: scene.rules.hidden_rows]
    hidden[hidden == 0] = HIDDEN_TILE
    for cells, code in ((scene.ghost if view.ghost else (), GHOST_TILE), (scene.falling, FALLING_TILE)):
        for row, column in cells:
            codes[row, column] = code
    codes = codes[patch.rows.start : patch.rows.stop, patch.columns.start : patch.columns.stop]
    # Row y of tile t is line t * cell + y of the atlas, so one `take` lays out the whole picture.
    lines = codes[:, None, :].astype(np.intp) * patch.cell + np.arange(patch.cell)[None, :, None]
    pixels = _atlas(scene, view, patch.cell).reshape(-1, patch.cell * 3).take(lines, axis=0)
    image = pixel_surface(pixels.reshape(len(patch.rows) * patch.cell, -1, 3))

    chrome = view.theme.chrome
    if view.guide_line and scene.falling:
        _draw_guide_line(image, scene, patch, mix(chrome.well, chrome.text, 0.45))
    for rank, cells in reversed(list(enumerate(marks.outlines))):
        _draw_outline(Pen(image, chrome, 1), cells, patch, rank)
    flash_color = WHITE if max(chrome.well) < 128 else chrome.accent
    for row in marks.flash_rows:
        bar = pygame.Rect(patch.corner(row, patch.columns.start), (image.get_width(), patch.cell))
        Pen(image, chrome, 1).shade(bar, flash_color, marks.flash)
    return image


def _atlas(scene: Scene, view: View, cell: int) -> Pixels:
    theme, rules, ground = view.theme, scene.rules, view.theme.chrome.well
    atlas = np.zeros((TILE_COUNT, cell, cell, 3), np.uint8)
    atlas[0] = empty_tile(cell, ground, theme.chrome.grid)
    atlas[HIDDEN_TILE] = empty_tile(cell, mix(ground, RED, 0.16), mix(theme.chrome.grid, RED, 0.2))
    atlas[GARBAGE] = block_tile(cell, theme.chrome.garbage, ground, theme.tiles)
    for piece in range(len(rules.piece_names)):
        atlas[1 + piece] = block_tile(cell, theme.stack_color(rules, piece), ground, theme.tiles)
    if scene.piece is not None:
        color = theme.piece_color(rules, scene.piece, scene.pieces)
        atlas[FALLING_TILE] = block_tile(cell, color, ground, theme.tiles)
        atlas[GHOST_TILE] = ghost_tile(cell, color, ground, theme.tiles)
    return atlas


def _draw_guide_line(image: pygame.Surface, scene: Scene, patch: Patch, color: Color) -> None:
    """Dashes from the piece's left edge down to the stack."""
    column = min(column for _, column in scene.falling)
    start = 1 + max(row for row, at in scene.falling if at == column)
    filled = np.flatnonzero(scene.cells[start:, column])
    x, top = patch.corner(start, column)
    bottom = patch.corner(start + int(filled[0]) if filled.size else scene.rules.rows, column)[1]
    dash = max(4, patch.cell // 4)
    # Counted from the bottom, so that the dashes stand still while the piece falls.
    for y in range(bottom - dash, max(top, 0) - 1, -2 * dash):
        pygame.draw.line(image, color, (max(x - 1, 0), y), (max(x - 1, 0), y + dash - 1))


def _draw_outline(pen: Pen, cells: Shape, patch: Patch, rank: int) -> None:
    color, side = rank_color(pen.chrome, rank), patch.cell
    line = max(1, side // (8 if rank == 0 else 12))
    # By the step to a neighbour: where the part of the cell that faces it starts, and its length.
    spans = {-1: (0, line), 0: (0, side), 1: (side - line, line)}
    for row, column in cells:
        x, y = patch.corner(row, column)
        pen.shade(pygame.Rect(x, y, side, side), color, 0.22 if rank == 0 else 0.14)
        for (down, (top, height)), (across, (left, width)) in itertools.product(spans.items(), repeat=2):
            if (row + down, column + across) not in cells:
                pygame.draw.rect(pen.surface, color, (x + left, y + top, width, height))
