"""Tiles and runs of tiles as surfaces, kept from frame to frame. Callers must not draw on them."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tetris_env.render.backend import pygame
from tetris_env.render.themes import Color, TileStyle
from tetris_env.render.tiles import Pixels, block_tile, empty_tile, ghost_tile
from tetris_env.scene import GARBAGE


def pixel_surface(pixels: Pixels) -> pygame.Surface:
    """With four bytes a pixel, as the window has, so that a blit is a plain copy."""
    size = pixels.shape[1], pixels.shape[0]
    surface = pygame.Surface(size, depth=32)
    surface.blit(pygame.image.frombuffer(pixels.tobytes(), size, "RGB"), (0, 0))
    return surface


@lru_cache(maxsize=512)
def block_sprite(size: int, color: Color, ground: Color, style: TileStyle) -> pygame.Surface:
    return pixel_surface(block_tile(size, color, ground, style))


@lru_cache(maxsize=128)
def ghost_sprite(size: int, color: Color, ground: Color, style: TileStyle) -> pygame.Surface:
    return pixel_surface(ghost_tile(size, color, ground, style))


@lru_cache(maxsize=32)
def grid_sprite(columns: int, size: int, ground: Color, grid: Color) -> pygame.Surface:
    """One empty row."""
    return pixel_surface(np.tile(empty_tile(size, ground, grid), (1, columns, 1)))


def stack_sprite(
    cells: NDArray[np.uint8],
    size: int,
    colors: tuple[Color, ...],
    garbage: Color,
    ground: Color,
    style: TileStyle,
) -> pygame.Surface:
    """Rows of `Scene.cells`, transparent where they are empty. ``colors`` are by piece."""
    return _stack(cells.tobytes(), cells.shape[1], size, (colors, garbage, ground, style))


Palette = tuple[tuple[Color, ...], Color, Color, TileStyle]


@lru_cache(maxsize=16)
def _stack(cells: bytes, width: int, size: int, palette: Palette) -> pygame.Surface:
    codes = np.frombuffer(cells, np.uint8).reshape(-1, 1, width).astype(np.intp)
    # Row y of tile t is line t * size + y of the atlas, so one `take` lays out the whole picture.
    pixels = _atlas(size, palette).take(codes * size + np.arange(size)[:, None], axis=0)
    return pygame.image.frombuffer(pixels.data, (width * size, len(codes) * size), "BGRA")


@lru_cache(maxsize=16)
def _atlas(size: int, palette: Palette) -> Pixels:
    colors, garbage, ground, style = palette
    atlas = np.zeros((GARBAGE + 1, size, size, 4), np.uint8)
    for code, color in (*enumerate(colors, 1), (GARBAGE, garbage)):
        atlas[code, :, :, :3] = block_tile(size, color, ground, style)[:, :, ::-1]
        atlas[code, :, :, 3] = 255
    return atlas.reshape(-1, size * 4)
