"""A whole scene, on a pygame surface or as an array. None of this needs a display."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from tetris_env.render.backend import pygame
from tetris_env.render.cards import draw_cards
from tetris_env.render.layout import Layout, plan
from tetris_env.render.pen import Pen
from tetris_env.render.tiles import Pixels
from tetris_env.render.view import NO_MARKS, Marks, View
from tetris_env.render.well import Patch, patch_image
from tetris_env.scene import Scene


def draw_scene(
    surface: pygame.Surface, scene: Scene, view: View, marks: Marks = NO_MARKS, sidebar: int = 0
) -> tuple[Pen, Layout]:
    """Fill ``surface`` with the scene. The result is what a caller needs to add to the picture."""
    view = replace(view, theme=view.theme.at_level(scene.level))
    rules, chrome = scene.rules, view.theme.chrome
    layout = plan(rules, view, surface.get_size(), sidebar)
    pen = Pen(surface, chrome, layout.unit)
    surface.fill(chrome.backdrop)
    rim = 2 * max(1, pen.px(3))
    pen.box(layout.well.inflate(rim, rim), chrome.raised, 4)
    patch = Patch(range(layout.first_row, rules.rows), range(rules.width), layout.cell)
    image = patch_image(scene, view, marks, patch)
    if image.get_size() != layout.well.size:
        image = pygame.transform.smoothscale(image, layout.well.size)
    surface.blit(image, layout.well)
    draw_cards(pen, scene, view, marks, layout)
    return pen, layout


def draw_banner(pen: Pen, layout: Layout, words: str) -> None:
    """A word or two across the middle of the well."""
    pen.pill(words, layout.well.center, 22, pen.chrome.accent)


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
