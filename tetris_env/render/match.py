"""Two boards side by side, each under its player's name and beside a meter of its pending rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tetris_env.render.backend import pygame
from tetris_env.render.layout import SMALLEST_CLEAR_CELL, Layout
from tetris_env.render.match_layout import natural_match_size, plan_match
from tetris_env.render.painter import draw_banner, draw_parts
from tetris_env.render.pen import Pen
from tetris_env.render.themes import RED
from tetris_env.render.view import MATCH_TOTALS, NO_MARKS, Marks, View
from tetris_env.rules import Rules
from tetris_env.scene import Scene


@dataclass(frozen=True)
class Seat:
    scene: Scene
    name: str
    verdict: str = ""  # across the well
    marks: Marks = NO_MARKS


class MatchLayout(NamedTuple):
    """What a caller needs to add to the picture, in the surface's own coordinates."""

    pen: Pen
    sidebar: pygame.Rect
    seats: tuple[Layout, Layout]


def match_size(rules: Rules, view: View, sidebar: int = 0) -> tuple[int, int]:
    """The picture's size at one pixel a unit, with a sidebar that many units wide on the right."""
    return natural_match_size(rules, _seat_view(view), sidebar)


def draw_match(surface: pygame.Surface, seats: Sequence[Seat], view: View, sidebar: int = 0) -> MatchLayout:
    """Fill ``surface`` with the match."""
    view = _seat_view(view)
    unit, sidebar_rect, layouts = plan_match(seats[0].scene.rules, view, surface.get_size(), sidebar)
    surface.fill(view.theme.chrome.backdrop)
    for seat, layout in zip(seats, layouts, strict=True):
        _draw_seat(surface, seat, view, layout)
    return MatchLayout(Pen(surface, view.theme.chrome, unit), sidebar_rect, layouts)


def _seat_view(view: View) -> View:
    return replace(view, totals=MATCH_TOTALS, meter=True)


def _draw_seat(surface: pygame.Surface, seat: Seat, view: View, layout: Layout) -> None:
    pen = draw_parts(surface, seat.scene, view, seat.marks, layout)
    _draw_meter(pen, layout, seat.scene)
    name, size = layout.name, 17 if layout.compact else 22
    pen.text(
        seat.name, name.center, size, pen.chrome.accent, align="center", bold=True, fit=max(1, name.width)
    )
    if seat.verdict:
        draw_banner(pen, layout, seat.verdict)


def _draw_meter(pen: Pen, layout: Layout, scene: Scene) -> None:
    """A bar as high as the pending rows would stand in the well."""
    meter, shown_rows = layout.meter, len(layout.rows)
    pen.box(meter, pen.chrome.card, 3)
    rows = min(scene.pending, shown_rows)
    height = -(-meter.height * rows // shown_rows)  # Rounded up, so that one row shows on the largest board.
    bar = pygame.Rect(meter.left, meter.bottom - height, meter.width, height)
    pen.box(bar, RED, 3)
    if layout.cell >= SMALLEST_CLEAR_CELL:
        for row in range(1, rows):
            notch = pygame.Rect(bar.left, bar.bottom - row * layout.cell - 1, bar.width, max(1, pen.px(2)))
            pen.box(notch, pen.chrome.card, 0)
