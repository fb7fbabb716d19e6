"""A whole scene, on a pygame surface or as an array. None of this needs a display."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from tetris_env.render.backend import pygame
from tetris_env.render.cards import draw_cards
from tetris_env.render.layout import Layout, plan
from tetris_env.render.pen import Pen
from tetris_env.render.tiles import Pixels
from tetris_env.render.view import NO_MARKS, Marks, View, headroom_rows
from tetris_env.render.well import Patch, draw_patch
from tetris_env.scene import Scene


def draw_scene(
    surface: pygame.Surface, scene: Scene, view: View, marks: Marks = NO_MARKS, sidebar: int = 0
) -> tuple[Pen, Layout]:
    """Fill ``surface`` with the scene. The result is what a caller needs to add to the picture."""
    layout = plan(scene.rules, view, surface.get_size(), sidebar)
    surface.fill(view.theme.chrome.backdrop)
    return draw_parts(surface, scene, view, marks, layout), layout


def draw_parts(surface: pygame.Surface, scene: Scene, view: View, marks: Marks, layout: Layout) -> Pen:
    """The well and the cards, on a backdrop that is there already."""
    view = replace(view, theme=view.theme.at_level(scene.level))
    rules, chrome = scene.rules, view.theme.chrome
    pen = Pen(surface, chrome, layout.unit)
    rim, headroom = max(1, pen.px(3)), headroom_rows(rules, view)
    pen.box(layout.well.inflate(2 * rim, 2 * rim), chrome.raised, 4)
    if headroom:  # The well is open at the top.
        pen.box(
            pygame.Rect(layout.well.x - rim, layout.well.y - rim, layout.well.width + 2 * rim, rim),
            chrome.backdrop,
            0,
        )
    patch = Patch(range(layout.first_row - headroom, rules.rows), range(rules.width), layout.cell, headroom)
    draw_patch(surface, layout.board, scene, view, marks, patch)
    draw_cards(pen, scene, view, marks, layout)
    return pen


def draw_banner(pen: Pen, layout: Layout, words: str) -> None:
    """A word or two across the middle of the well."""
    size = min(22, layout.well.width / pen.unit / 8) if layout.compact else 22
    pen.pill(words, layout.well.center, size, pen.chrome.accent)


def draw_for_spectator(
    surface: pygame.Surface, scene: Scene, view: View, marks: Marks = NO_MARKS, sidebar: int = 0
) -> tuple[Pen, Layout]:
    """`draw_scene`, with a banner once the game is over."""
    pen, layout = draw_scene(surface, scene, view, marks, sidebar)
    if scene.over:
        draw_banner(pen, layout, "GAME OVER")
    return pen, layout


def surface_pixels(surface: pygame.Surface) -> Pixels:
    """A fresh array of shape (height, width, 3)."""
    width, height = surface.get_size()
    return np.frombuffer(bytearray(pygame.image.tobytes(surface, "RGB")), np.uint8).reshape(height, width, 3)
