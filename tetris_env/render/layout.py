"""Where the parts of the picture go, for any board and any window.

    | info | meter | well | close-up | queue | sidebar |

Only a board with tiny cells has a close-up, and the queue has a column only when it shows several pieces.
Only a seat of a match has a meter. The sidebar belongs to whoever asked for one.
Lengths are in units, which are pixels at the natural size.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from tetris_env.render.backend import pygame
from tetris_env.render.view import View, first_shown_row
from tetris_env.rules import Rules

HEIGHT = 680  # with its title bar and a task bar, this fits a screen of 768
MARGIN = 16
GAP = 16
INFO_WIDTH = 148
METER_WIDTH = 12
METER_GAP = 8
CLOSE_UP_WIDTH = 226
QUEUE_WIDTH = 112
COLUMN_HEIGHT = 612  # the least that the columns beside the well get
LARGEST_CELL = 54
SMALLEST_CLEAR_CELL = 7
WIDEST_WELL = 780


@dataclass(frozen=True)
class Layout:
    unit: float  # pixels
    cell: int  # pixels; at least 1, though a window too small for that gets a shrunken well
    first_row: int
    info: pygame.Rect
    meter: pygame.Rect
    well: pygame.Rect
    close_up: pygame.Rect
    queue: pygame.Rect
    sidebar: pygame.Rect


def natural_size(rules: Rules, view: View, sidebar: int = 0) -> tuple[int, int]:
    """The picture's size at one pixel a unit. Both sides are even, as video encoders want."""
    cell = _natural_cell(rules, rules.rows - first_shown_row(rules, view.hidden_rows))
    return 2 * math.ceil((_beside_well(rules, view, sidebar) + cell * rules.width) / 2), HEIGHT


def plan(rules: Rules, view: View, size: tuple[int, int], sidebar: int = 0) -> Layout:
    """Lay a game out in the middle of ``size``, with a sidebar ``sidebar`` units wide."""
    width, height = size
    first_row = first_shown_row(rules, view.hidden_rows)
    rows = rules.rows - first_row
    unit = min(width / natural_size(rules, view, sidebar)[0], height / HEIGHT)
    beside = _beside_well(rules, view, sidebar) * unit
    cell = min(LARGEST_CELL * unit, (height - 2 * MARGIN * unit) / rows, (width - beside) / rules.width)
    if cell >= 1:
        cell = math.floor(cell + 1e-6)
    well = pygame.Rect(0, 0, max(1, int(cell * rules.width)), max(1, int(cell * rows)))
    column_height = max(well.height, round(COLUMN_HEIGHT * unit))
    top = (height - column_height) // 2

    def column(left: float, units: int) -> pygame.Rect:
        return pygame.Rect(round(left), top, round(units * unit), column_height)

    info = column((width - beside - well.width) / 2 + MARGIN * unit, INFO_WIDTH)
    well.topleft = (round(info.right + (GAP + _meter_room(view)) * unit), (height - well.height) // 2)
    meter_width = round(METER_WIDTH * unit) if view.meter else 0
    meter = pygame.Rect(well.left - round(_meter_room(view) * unit), well.top, meter_width, well.height)
    left, right_columns = well.right + GAP * unit, []
    for units in _right_widths(rules, sidebar):
        right_columns.append(column(left, units))
        left += (units + GAP) * unit if units else 0
    return Layout(unit, max(1, int(cell)), first_row, info, meter, well, *right_columns)


def _natural_cell(rules: Rules, rows: int) -> int:
    return min(LARGEST_CELL, (HEIGHT - 2 * MARGIN) // rows, WIDEST_WELL // rules.width)


def _right_widths(rules: Rules, sidebar: int) -> tuple[int, int, int]:
    tiny = _natural_cell(rules, rules.height) < SMALLEST_CLEAR_CELL
    return CLOSE_UP_WIDTH if tiny else 0, QUEUE_WIDTH if rules.preview > 1 else 0, sidebar


def _meter_room(view: View) -> int:
    return METER_WIDTH + METER_GAP if view.meter else 0


def _beside_well(rules: Rules, view: View, sidebar: int) -> int:
    columns = sum(width + GAP for width in (INFO_WIDTH, *_right_widths(rules, sidebar)) if width)
    return 2 * MARGIN + _meter_room(view) + columns
