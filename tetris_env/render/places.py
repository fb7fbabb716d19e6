"""The places of a game's parts on a surface, and the size of the well in a given room."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

from tetris_env.render.backend import pygame
from tetris_env.render.view import View, first_shown_row, headroom_rows
from tetris_env.rules import Rules

LARGEST_CELL = 54
METER_WIDTH = 12
METER_GAP = 8


def nowhere() -> pygame.Rect:
    return pygame.Rect(0, 0, 0, 0)


@dataclass(frozen=True)
class Layout:
    """Rectangles are in pixels. A part that is not shown has an empty one."""

    unit: float  # pixels
    cell: int  # pixels; at least 1, though a window too small for that gets a shrunken well
    rows: range  # of the grid, in the well
    well: pygame.Rect
    headroom: pygame.Rect  # the open strip above the well
    meter: pygame.Rect
    info: pygame.Rect = field(default_factory=nowhere)  # the column or strip that has the totals
    name: pygame.Rect = field(default_factory=nowhere)  # of a seat's player
    hold: pygame.Rect = field(default_factory=nowhere)
    queue: pygame.Rect = field(default_factory=nowhere)
    totals: pygame.Rect = field(default_factory=nowhere)  # the most that they may take
    close_up: pygame.Rect = field(default_factory=nowhere)
    sidebar: pygame.Rect = field(default_factory=nowhere)  # a column, or a band if it is wider than high
    compact: bool = False  # the cards are small

    @property
    def first_row(self) -> int:
        return self.rows.start

    @property
    def board(self) -> pygame.Rect:
        """The well with its headroom."""
        return self.well.union(self.headroom)

    def moved(self, right: int, down: int) -> Layout:
        rects = {
            name: rect.move(right, down) for name, rect in vars(self).items() if isinstance(rect, pygame.Rect)
        }
        return replace(self, **rects)  # type: ignore[arg-type]


def board_rows(rules: Rules, view: View) -> int:
    """Those of the well and of its headroom."""
    return rules.rows - first_shown_row(rules, view.hidden_rows) + headroom_rows(rules, view)


def meter_room(view: View) -> int:
    return METER_WIDTH + METER_GAP if view.meter else 0


def fit_board(rules: Rules, view: View, unit: float, width: float, height: float) -> Layout:
    """The largest board within so many pixels, with its corner at (0, 0) and any meter to the left."""
    rows = range(first_shown_row(rules, view.hidden_rows), rules.rows)
    cell = max(0, min(LARGEST_CELL * unit, height / board_rows(rules, view), width / rules.width))
    if cell >= 1:
        cell = math.floor(cell + 1e-6)
    headroom = pygame.Rect(0, 0, max(1, int(cell * rules.width)), int(cell * headroom_rows(rules, view)))
    well = pygame.Rect(0, headroom.bottom, headroom.width, max(1, int(cell * len(rows))))
    meter_width = round(METER_WIDTH * unit) if view.meter else 0
    meter = pygame.Rect(-round(meter_room(view) * unit), well.top, meter_width, well.height)
    return Layout(unit, max(1, int(cell)), rows, well, headroom, meter)


def rect_of(left: float, top: float, width: float, height: float) -> pygame.Rect:
    return pygame.Rect(round(left), round(top), max(0, round(width)), max(0, round(height)))
