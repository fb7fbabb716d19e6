"""Scenes drawn as `play` draws them, and read back as text."""

from dataclasses import replace

from tetris_env import Game
from tetris_env.render import THEMES
from tetris_env.render.backend import pygame
from tetris_env.render.painter import draw_scene, surface_pixels
from tetris_env.render.themes import mix
from tetris_env.render.tiles import WHITE
from tetris_env.render.view import NO_MARKS, View

THEME = THEMES["guideline"]
VIEW = View(THEME, hidden_rows=False, headroom=True, portrait=True)
CHROME = THEME.chrome
SIGNS = {
    **{color: letter for letter, color in THEME.colors.items()},
    **{mix(CHROME.well, color, 0.18): "+" for color in THEME.colors.values()},  # the ghost
    **{mix(CHROME.backdrop, color, 0.18): "+" for color in THEME.colors.values()},
    **{mix(CHROME.accent, WHITE, 0.4 + 0.6 * strength): "=" for strength in (0.1, 0.25, 0.5, 0.75, 1)},
    CHROME.garbage: "#",
    CHROME.well: ".",
    CHROME.grid: ".",
    CHROME.backdrop: " ",
}


def game_of(rules, **options):
    game = Game(rules, 0)
    game.reset(0, options)
    return game


def drawn(scene, marks=NO_MARKS, size=(900, 680), **switches):
    """The pixels and the layout."""
    surface = pygame.Surface(size, depth=32)
    _, layout = draw_scene(surface, scene, replace(VIEW, **switches), marks)
    return surface_pixels(surface), layout


def sign(pixel):
    return SIGNS.get(tuple(pixel), "?")


def line_at(pixels, layout, y):
    """The signs in the middle of each column, at that height."""
    well, cell = layout.well, layout.cell
    return "".join(map(sign, pixels[y, well.left + cell // 2 : well.right : cell]))


def picture(pixels, layout):
    """A line for each row of the headroom and of the well."""
    board, cell = layout.board, layout.cell
    return [line_at(pixels, layout, y) for y in range(board.top + cell // 2, board.bottom, cell)]
