"""The picture of one cell, as an RGB array."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from tetris_env.render.themes import INK, Color, TileStyle, mix

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
SMALLEST_DETAILED = 7  # pixels; smaller cells read best as plain squares
OVERSAMPLING = 4

# A block of the "pixel" style, by shade: 0 is the ground, 1 shadow, 2 its colour, 3 light and 4 a glint.
PIXEL_BLOCK = ("0333330", "3442221", "3422221", "3222221", "3222211", "3222111", "0111110")

Pixels = NDArray[np.uint8]


@lru_cache(maxsize=64)
def empty_tile(size: int, ground: Color, grid: Color) -> Pixels:
    tile = np.full((size, size, 3), ground, np.uint8)
    if size >= SMALLEST_DETAILED:
        tile[-1, :] = tile[:, -1] = grid
    return tile


@lru_cache(maxsize=512)
def block_tile(size: int, color: Color, ground: Color, style: TileStyle) -> Pixels:
    if size < SMALLEST_DETAILED:
        # Without room for its outline, a pale block would vanish into a pale well.
        return np.full((size, size, 3), mix(color, INK, 0.4) if style == "outline" else color, np.uint8)
    if style == "pixel":
        return _pixel_block(size, color, ground)
    side = size * OVERSAMPLING
    image = Image.new("RGB", (side, side), ground)
    draw = ImageDraw.Draw(image)
    end = side - OVERSAMPLING - 1  # the last row and column of pixels separate it from its neighbours
    if style == "bevel":
        near = side // 6
        far = end - near
        draw.polygon([(0, 0), (end, 0), (far, near), (near, near)], mix(color, WHITE, 0.55))
        draw.polygon([(0, 0), (near, near), (near, far), (0, end)], mix(color, WHITE, 0.25))
        draw.polygon([(end, 0), (end, end), (far, far), (far, near)], mix(color, BLACK, 0.25))
        draw.polygon([(0, end), (near, far), (far, far), (end, end)], mix(color, BLACK, 0.45))
        draw.rectangle((near, near, far, far), color)
    elif style == "outline":
        draw.rounded_rectangle((0, 0, end, end), side // 10, color, INK, OVERSAMPLING * max(1, size // 18))
    else:
        radius, lip = side // 7, OVERSAMPLING * max(1, size // 11)
        draw.rounded_rectangle((0, 0, end, end), radius, mix(color, BLACK, 0.28))
        draw.rounded_rectangle((0, 0, end, end - lip), radius, mix(color, WHITE, 0.35))
        draw.rounded_rectangle((0, lip, end, end - lip), radius, color)
    return np.asarray(image.reduce(OVERSAMPLING))


def _pixel_block(size: int, color: Color, ground: Color) -> Pixels:
    """Its edges are not smoothed."""
    shades = (ground, mix(color, BLACK, 0.38), color, mix(color, WHITE, 0.3), mix(color, WHITE, 0.85))
    picture = np.array([[shades[int(shade)] for shade in row] for row in PIXEL_BLOCK], np.uint8)
    side = size - max(1, size // 14)
    places = (2 * np.arange(side) + 1) * len(picture) // (2 * side)
    tile = np.full((size, size, 3), ground, np.uint8)
    tile[:side, :side] = picture[np.ix_(places, places)]
    return tile


@lru_cache(maxsize=128)
def ghost_tile(size: int, color: Color, ground: Color, style: TileStyle) -> Pixels:
    edge = mix(INK, ground, 0.45) if style == "outline" else mix(color, ground, 0.15)
    if size < SMALLEST_DETAILED:
        return np.full((size, size, 3), mix(edge, ground, 0.25), np.uint8)
    side = size * OVERSAMPLING
    end = side - OVERSAMPLING - 1
    image = Image.new("RGB", (side, side), ground)
    line = OVERSAMPLING * max(1, size // 15)
    ImageDraw.Draw(image).rounded_rectangle((0, 0, end, end), side // 7, mix(ground, color, 0.18), edge, line)
    return np.asarray(image.reduce(OVERSAMPLING))
