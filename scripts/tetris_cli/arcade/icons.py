"""Small symbols for buttons and key caps. The font has none."""

from __future__ import annotations

from functools import lru_cache

from PIL import Image, ImageDraw

from tetris_env.render.backend import pygame
from tetris_env.render.pen import OVERSAMPLING, Pen, stencil
from tetris_env.render.themes import Color

Polygon = tuple[tuple[float, float], ...]

# On a grid of 24 by 24.
_ARROW: Polygon = ((12, 22), (3, 12), (9.5, 12), (9.5, 2), (14.5, 2), (14.5, 12), (21, 12))
_BAR: Polygon = ((2, 9.5), (22, 9.5), (22, 14.5), (2, 14.5))
_POLYGONS: dict[str, tuple[Polygon, ...]] = {
    "down": (_ARROW,),
    "up": (tuple((x, 24 - y) for x, y in _ARROW),),
    "right": (tuple((y, x) for x, y in _ARROW),),
    "drop": (
        ((12, 18), (4, 9), (9.5, 9), (9.5, 1), (14.5, 1), (14.5, 9), (20, 9)),
        ((3, 19.5), (21, 19.5), (21, 23), (3, 23)),
    ),
    "turn": (((23, 1.5), (23, 11.5), (13, 11.5)),),
    "hold": (
        ((23, 6.5), (16, 12), (16, 8.3), (3, 8.3), (3, 4.7), (16, 4.7), (16, 1)),
        ((1, 17.5), (8, 12), (8, 15.7), (21, 15.7), (21, 19.3), (8, 19.3), (8, 23)),
    ),
    "play": (((6, 3), (21, 12), (6, 21)),),
    "pause": (((5, 3), (10, 3), (10, 21), (5, 21)), ((14, 3), (19, 3), (19, 21), (14, 21))),
    "step": (((3, 3), (16, 12), (3, 21)), ((17, 3), (21, 3), (21, 21), (17, 21))),
    "forward": (((1, 4), (12, 12), (1, 20)), ((12, 4), (23, 12), (12, 20))),
    "start": (
        ((0, 4), (3.5, 4), (3.5, 20), (0, 20)),
        ((14, 4), (4, 12), (14, 20)),
        ((24, 4), (14, 12), (24, 20)),
    ),
    "minus": (_BAR,),
    "plus": (_BAR, tuple((y, x) for x, y in _BAR)),
}
_ARCS = {"turn": (30, 325)}  # degrees, clockwise from the right
_MIRROR_IMAGES = {
    "left": "right",
    "turn_back": "turn",
    "rewind": "forward",
    "step_back": "step",
    "back": "play",
}


def draw_icon(pen: Pen, name: str, center: tuple[int, int], size: float, color: Color) -> None:
    image = _icon(name, max(1, pen.px(size)), color)
    pen.surface.blit(image, image.get_rect(center=center))


@lru_cache(maxsize=128)
def _icon(name: str, size: int, color: Color) -> pygame.Surface:
    if name in _MIRROR_IMAGES:
        return pygame.transform.flip(_icon(_MIRROR_IMAGES[name], size, color), True, False)
    side = size * OVERSAMPLING
    scale = (side - 1) / 24
    mask = Image.new("L", (side, side))
    draw = ImageDraw.Draw(mask)
    for polygon in _POLYGONS[name]:
        draw.polygon([(x * scale, y * scale) for x, y in polygon], 255)
    if name in _ARCS:
        draw.arc([edge * scale for edge in (1.5, 2, 21.5, 22)], *_ARCS[name], 255, max(1, round(4 * scale)))
    return stencil(mask, color)
