"""The well: cells, the falling piece, its ghost, and the marks laid over them."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from tetris_env.render.backend import pygame
from tetris_env.render.pen import Pen
from tetris_env.render.sprites import block_sprite, ghost_sprite, grid_sprite, stack_sprite
from tetris_env.render.themes import RED, Chrome, Color, mix
from tetris_env.render.tiles import WHITE
from tetris_env.render.view import Marks, View
from tetris_env.rules.shapes import Shape
from tetris_env.scene import Scene

RUNNER_UP_COLORS = ((64, 190, 230), (240, 120, 190))


@dataclass(frozen=True)
class Patch:
    """A rectangle of the grid, and the size of its cells in pixels."""

    rows: range
    columns: range
    cell: int
    headroom: int = 0  # so many of its first rows lie on the backdrop, above the well

    @property
    def size(self) -> tuple[int, int]:
        return len(self.columns) * self.cell, len(self.rows) * self.cell

    def corner(self, row: int, column: int) -> tuple[int, int]:
        return (column - self.columns.start) * self.cell, (row - self.rows.start) * self.cell


def rank_color(chrome: Chrome, rank: int) -> Color:
    """The colour of the outline of the best (0) or a lesser suggested placement."""
    return chrome.text if rank == 0 else RUNNER_UP_COLORS[(rank - 1) % len(RUNNER_UP_COLORS)]


def draw_patch(
    surface: pygame.Surface, at: pygame.Rect, scene: Scene, view: View, marks: Marks, patch: Patch
) -> None:
    """Draw part of the grid, shrunk if it must be."""
    if at.size == patch.size and surface.get_rect().contains(at):
        _Painter(surface.subsurface(at), scene, view, marks, patch).draw()
    else:
        image = pygame.Surface(patch.size, depth=32)
        image.fill(view.theme.chrome.backdrop)
        _Painter(image, scene, view, marks, patch).draw()
        surface.blit(pygame.transform.smoothscale(image, at.size), at)


class _Painter:
    """Cleared rows are gone from the scene. Each leaves a band, which holds up the rows above it."""

    def __init__(self, image: pygame.Surface, scene: Scene, view: View, marks: Marks, patch: Patch) -> None:
        self.image, self.scene, self.view, self.marks, self.patch = image, scene, view, marks, patch
        self.chrome = view.theme.chrome
        self.band_height = math.ceil(patch.cell * marks.flash)
        gone = sorted(marks.flash_rows) if self.band_height else []
        # From the top down, the row of the scene that lies just below each band.
        self.seams = [row + len(gone) - place for place, row in enumerate(gone)]

    def draw(self) -> None:
        scene, view = self.scene, self.view
        self._draw_grid()
        self._draw_stack()
        self._draw_bands()
        if scene.piece is not None:
            color, cell = view.theme.piece_color(scene.rules, scene.piece, scene.pieces), self.patch.cell
            for row, column in scene.ghost if view.ghost else ():
                if (row, column) not in scene.falling:
                    tile = ghost_sprite(cell, color, self._ground(row), view.theme.tiles)
                    self.image.blit(tile, self._lifted_corner(row, column))
            for row, column in scene.falling:
                tile = block_sprite(cell, color, self._ground(row), view.theme.tiles)
                self.image.blit(tile, self.patch.corner(row, column))
        if view.guide_line and scene.falling:
            self._draw_guide_line()
        for rank, cells in reversed(list(enumerate(self.marks.outlines))):
            self._draw_outline(cells, rank)

    def _lifted_corner(self, row: int, column: int) -> tuple[int, int]:
        x, y = self.patch.corner(row, column)
        return x, y - self.band_height * sum(seam > row for seam in self.seams)

    def _ground(self, row: int) -> Color:
        in_headroom = self.patch.headroom and row < self.patch.rows.start + self.patch.headroom
        return self.chrome.backdrop if in_headroom else self.chrome.well

    def _draw_grid(self) -> None:
        patch, chrome = self.patch, self.chrome
        top, bottom = patch.rows.start + patch.headroom, patch.rows.stop
        visible = min(max(top, self.scene.rules.hidden_rows), bottom)
        for rows, ground, grid in (
            (range(top, visible), mix(chrome.well, RED, 0.16), mix(chrome.grid, RED, 0.2)),
            (range(visible, bottom), chrome.well, chrome.grid),
        ):
            line = grid_sprite(len(patch.columns), patch.cell, ground, grid)
            self.image.blits([(line, patch.corner(row, patch.columns.start)) for row in rows], False)

    def _draw_stack(self) -> None:
        """In runs of rows that share their lift and their ground."""
        patch, rules, theme = self.patch, self.scene.rules, self.view.theme
        cells = self.scene.cells[:, patch.columns.start : patch.columns.stop]
        filled = np.flatnonzero(cells.any(axis=1))
        if not filled.size:
            return
        top = max(patch.rows.start, int(filled[0]))
        bottom = min(patch.rows.stop + len(self.seams), rules.rows)  # The bands lift these into a close-up.
        cuts = [cut for cut in (patch.rows.start + patch.headroom, *self.seams) if top < cut < bottom]
        colors = tuple(theme.stack_color(rules, piece) for piece in range(len(rules.piece_names)))
        for start, stop in itertools.pairwise(sorted({top, *cuts, bottom}) if top < bottom else ()):
            run = stack_sprite(
                cells[start:stop], patch.cell, colors, self.chrome.garbage, self._ground(start), theme.tiles
            )
            self.image.blit(run, self._lifted_corner(start, patch.columns.start))

    def _draw_bands(self) -> None:
        accent, strength = self.chrome.accent, self.marks.flash
        dark = max(self.chrome.well) < 128
        color = mix(accent, WHITE, 0.4 + 0.6 * strength if dark else 0.5 - 0.4 * strength)
        for place, seam in enumerate(self.seams):
            top = self.patch.corner(seam, 0)[1] - self.band_height * (len(self.seams) - place)
            band = pygame.Rect(0, top, self.image.get_width(), self.band_height)
            self.image.fill(color, band.clip(self.image.get_rect()))

    def _draw_guide_line(self) -> None:
        """Dashes from the piece's left edge down to the stack."""
        scene, color = self.scene, mix(self.chrome.well, self.chrome.text, 0.45)
        column = min(column for _, column in scene.falling)
        start = 1 + max(row for row, at in scene.falling if at == column)
        filled = np.flatnonzero(scene.cells[start:, column])
        x, top = self.patch.corner(start, column)
        last = (start + int(filled[0]) if filled.size else scene.rules.rows) - 1
        bottom = self._lifted_corner(last, column)[1] + self.patch.cell
        dash = max(4, self.patch.cell // 4)
        # Counted from the bottom, so that the dashes stand still while the piece falls.
        for y in range(bottom - dash, max(top, 0) - 1, -2 * dash):
            pygame.draw.line(self.image, color, (max(x - 1, 0), y), (max(x - 1, 0), y + dash - 1))

    def _draw_outline(self, cells: Shape, rank: int) -> None:
        pen, color, side = Pen(self.image, self.chrome, 1), rank_color(self.chrome, rank), self.patch.cell
        line = max(1, side // (8 if rank == 0 else 12))
        # By the step to a neighbour: where the part of the cell that faces it starts, and its length.
        spans = {-1: (0, line), 0: (0, side), 1: (side - line, line)}
        for row, column in cells:
            x, y = self._lifted_corner(row, column)
            pen.shade(pygame.Rect(x, y, side, side), color, 0.22 if rank == 0 else 0.14)
            for (down, (top, height)), (across, (left, width)) in itertools.product(spans.items(), repeat=2):
                if (row + down, column + across) not in cells:
                    pygame.draw.rect(self.image, color, (x + left, y + top, width, height))
