"""Two boards side by side, each under its player's name and beside a meter of its pending rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tetris_env.render.backend import pygame
from tetris_env.render.layout import HEIGHT, MARGIN, SMALLEST_CLEAR_CELL, Layout, natural_size
from tetris_env.render.painter import draw_banner, draw_scene
from tetris_env.render.pen import Pen
from tetris_env.render.themes import RED
from tetris_env.render.view import NO_MARKS, Marks, View
from tetris_env.rules import Rules
from tetris_env.scene import Scene

NAME_HEIGHT = 40


@dataclass(frozen=True)
class Seat:
    scene: Scene
    name: str
    verdict: str = ""  # across the well
    marks: Marks = NO_MARKS


def match_size(rules: Rules, view: View, sidebar: int = 0) -> tuple[int, int]:
    """The picture's size at one pixel a unit, with a sidebar that many units wide on the right."""
    seat_width, _ = natural_size(rules, _seat_view(view))
    return 2 * seat_width + (sidebar and sidebar + MARGIN), NAME_HEIGHT + HEIGHT


def draw_match(
    surface: pygame.Surface, seats: Sequence[Seat], view: View, sidebar: int = 0
) -> tuple[Pen, pygame.Rect]:
    """Fill ``surface`` with the match. The result is a pen, and the place of the sidebar."""
    rules, view = seats[0].scene.rules, _seat_view(view)
    width, height = match_size(rules, view, sidebar)
    pen = Pen(surface, view.theme.chrome, min(surface.get_width() / width, surface.get_height() / height))
    surface.fill(pen.chrome.backdrop)
    picture = pygame.Rect(0, 0, pen.px(width), pen.px(height))
    picture.center = surface.get_rect().center
    seat_width, _ = natural_size(rules, view)
    for place, seat in enumerate(seats):
        pane = pen.part(picture, place * seat_width, NAME_HEIGHT, seat_width, HEIGHT).clip(surface.get_rect())
        if pane.width and pane.height:
            well = _draw_seat(surface.subsurface(pane), seat, view).well.move(pane.topleft)
            room = 2 * (min(well.centerx - pane.left, pane.right - well.centerx) - pen.px(MARGIN))
            at = well.centerx, picture.top + pen.px(NAME_HEIGHT - 12)
            pen.text(seat.name, at, 22, pen.chrome.accent, align="center", bold=True, fit=max(1, room))
    return pen, pen.part(picture, 2 * seat_width, NAME_HEIGHT + MARGIN, sidebar, HEIGHT - 2 * MARGIN)


def _seat_view(view: View) -> View:
    return replace(view, totals=("attack", "pending", "lines", "pieces"), meter=True)


def _draw_seat(pane: pygame.Surface, seat: Seat, view: View) -> Layout:
    pen, layout = draw_scene(pane, seat.scene, view, seat.marks)
    _draw_meter(pen, layout, seat.scene)
    if seat.verdict:
        draw_banner(pen, layout, seat.verdict)
    return layout


def _draw_meter(pen: Pen, layout: Layout, scene: Scene) -> None:
    """A bar as high as the pending rows would stand in the well."""
    meter, shown_rows = layout.meter, scene.rules.rows - layout.first_row
    pen.box(meter, pen.chrome.card, 3)
    rows = min(scene.pending, shown_rows)
    height = -(-meter.height * rows // shown_rows)  # Rounded up, so that one row shows on the largest board.
    bar = pygame.Rect(meter.left, meter.bottom - height, meter.width, height)
    pen.box(bar, RED, 3)
    if layout.cell >= SMALLEST_CLEAR_CELL:
        for row in range(1, rows):
            notch = pygame.Rect(bar.left, bar.bottom - row * layout.cell - 1, bar.width, max(1, pen.px(2)))
            pen.box(notch, pen.chrome.card, 0)
