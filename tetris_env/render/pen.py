"""Smooth text and rounded boxes.

Pillow draws both: pygame's shapes have jagged edges, and its fonts die whenever anyone in the process
calls ``pygame.quit()``.
"""

from __future__ import annotations

import re
import string
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

from tetris_env.render.backend import pygame
from tetris_env.render.themes import Chrome, Color

OVERSAMPLING = 3

Align = Literal["midleft", "center", "midright"]


@dataclass(frozen=True)
class Pen:
    """Draws on a surface. Positions are in pixels, and sizes of type and corners in layout units."""

    surface: pygame.Surface
    chrome: Chrome
    unit: float

    def px(self, units: float) -> int:
        return round(units * self.unit)

    def part(self, within: pygame.Rect, left: float, top: float, width: float, height: float) -> pygame.Rect:
        """A rectangle given in units from the top-left corner of another."""
        return pygame.Rect(within.x + self.px(left), within.y + self.px(top), self.px(width), self.px(height))

    def box(self, rect: pygame.Rect, color: Color, radius: float = 10) -> None:
        if rect.width > 0 and rect.height > 0:
            radius_px = min(self.px(radius), rect.width // 2, rect.height // 2)
            self.surface.blit(_box(rect.size, radius_px, color), rect)

    def shade(self, rect: pygame.Rect, color: Color, opacity: float) -> None:
        overlay = pygame.Surface(rect.size, pygame.SRCALPHA)
        overlay.fill((*color, round(255 * opacity)))
        self.surface.blit(overlay, rect)

    def text(
        self,
        words: str,
        at: tuple[float, float],
        size: float,
        color: Color | None = None,
        *,
        align: Align = "midleft",
        bold: bool = False,
        fit: int | None = None,
    ) -> pygame.Rect:
        """Write one line, in smaller type if that is what it takes to ``fit`` that many pixels."""
        size_px = max(1, self.px(size))
        image = _line(words, size_px, color or self.chrome.text, bold)
        if fit is not None and image.get_width() > fit:
            image = _line(words, max(1, size_px * fit // image.get_width()), color or self.chrome.text, bold)
        rect = image.get_rect(**{align: (round(at[0]), round(at[1]))})
        self.surface.blit(image, rect)
        return rect

    def figures(self, words: str, at: tuple[int, int], size: float, color: Color, fit: int) -> None:
        """Bold text that may change every frame: each digit is drawn once, and all are equally wide."""
        runs = re.findall(r"[0-9]|[^0-9]+", words)
        size_px = max(1, self.px(size))
        width = sum(_advance(run, size_px) for run in runs)
        if width > fit:
            size_px = max(1, size_px * fit // width)
        x = at[0]
        for run in runs:
            image = _line(run, size_px, color, True)
            self.surface.blit(image, image.get_rect(midleft=(x, at[1])))
            x += _advance(run, size_px)

    def pill(self, words: str, center: tuple[int, int], size: float, color: Color) -> None:
        """Words on a rounded label, kept inside the surface."""
        line = _line(words, max(1, self.px(size)), self.chrome.backdrop, True)
        label = line.get_rect(center=center).inflate(self.px(2 * size), self.px(0.7 * size))
        label.clamp_ip(self.surface.get_rect())
        self.box(label, color, 2 * size)
        self.surface.blit(line, line.get_rect(center=label.center))

    def heading(self, words: str, card: pygame.Rect, top: float = 18) -> None:
        """A small label, ``top`` units down a card."""
        at = (card.x + self.px(14), card.y + self.px(top))
        self.text(words.upper(), at, 11, self.chrome.muted, bold=True, fit=card.width - self.px(28))


def stencil(mask: Image.Image, color: Color) -> pygame.Surface:
    """A mask drawn ``OVERSAMPLING`` times too large, shrunk and filled with one colour."""
    alpha = mask.reduce(OVERSAMPLING)
    image = Image.new("RGBA", alpha.size, color)
    image.putalpha(alpha)
    # In the window's order of bytes, for which SDL has its fast blits.
    return pygame.image.frombuffer(image.tobytes("raw", "BGRA"), image.size, "BGRA")


@lru_cache(maxsize=64)
def _box(size: tuple[int, int], radius: int, color: Color) -> pygame.Surface:
    """Kept whole, since SDL copies a rectangle several times as fast as it fills one."""
    box = pygame.Surface(size, pygame.SRCALPHA)
    box.fill(color)
    if radius:
        side = 2 * radius * OVERSAMPLING
        mask = Image.new("L", (side, side))
        ImageDraw.Draw(mask).ellipse((0, 0, side - 1, side - 1), fill=255)
        disc = stencil(mask, color)
        for x, from_x in ((0, 0), (size[0] - radius, radius)):
            for y, from_y in ((0, 0), (size[1] - radius, radius)):
                box.blit(disc, (x, y), (from_x, from_y, radius, radius), pygame.BLEND_RGBA_MIN)
    return box


@lru_cache(maxsize=32)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=512)
def _advance(run: str, size: int) -> int:
    font = _font(size * OVERSAMPLING)
    return round(max(map(font.getlength, string.digits if run.isdigit() else [run])) / OVERSAMPLING)


@lru_cache(maxsize=512)
def _line(words: str, size: int, color: Color, bold: bool) -> pygame.Surface:
    # The built-in font has no accents, and a run folder's name may.
    words = "".join(c for c in unicodedata.normalize("NFKD", words) if not unicodedata.combining(c))
    large = size * OVERSAMPLING
    font = _font(large)
    stroke = round(large / 40) if bold else 0
    width, height = round(font.getlength(words)) + 2 * stroke + OVERSAMPLING, round(large * 1.4)
    mask = Image.new("L", (width, height))
    # The baseline is put where capitals come out centred on the line's middle.
    baseline = OVERSAMPLING * round(size * 1.05)
    ImageDraw.Draw(mask).text((stroke, baseline), words, 255, font, "ls", stroke_width=stroke)
    return stencil(mask, color)
