"""Where the parts of the picture go, for any board and any window.

    | info | meter | well | close-up | queue | sidebar |

Only a board with tiny cells has a close-up, and the queue has a column only when it shows several pieces.
Only a seat of a match has a meter. The sidebar belongs to whoever asked for one.
With `View.portrait`, a tall window may have the sidebar along the bottom, and a compact layout above it.
Lengths are in units, which are pixels at the natural size.
"""

from __future__ import annotations

import math
from dataclasses import replace

from tetris_env.render.backend import pygame
from tetris_env.render.compact_layout import plan_above, plan_beside, split_tall
from tetris_env.render.places import LARGEST_CELL, Layout, board_rows, fit_board, meter_room, nowhere, rect_of
from tetris_env.render.view import View
from tetris_env.rules import Rules

__all__ = ["HEIGHT", "Layout", "natural_size", "plan"]

HEIGHT = 680  # with its title bar and a task bar, this fits a screen of 768
MARGIN = 16
GAP = 16
INFO_WIDTH = 148
CLOSE_UP_WIDTH = 226
QUEUE_WIDTH = 112
COLUMN_HEIGHT = 612  # the least that the columns beside the well get
NAME_HEIGHT = 40
CARD_GAP = 12
PIECE_CARD_HEIGHT = 96
QUEUE_SLOT_HEIGHT = 64
SMALLEST_CLEAR_CELL = 7
WIDEST_WELL = 780


def natural_size(rules: Rules, view: View, sidebar: int = 0) -> tuple[int, int]:
    """The picture's size at one pixel a unit. Both sides are even, as video encoders want."""
    cell = natural_cell(rules, board_rows(rules, view))
    return 2 * math.ceil((_beside_well(rules, view, sidebar) + cell * rules.width) / 2), HEIGHT


def plan(rules: Rules, view: View, size: tuple[int, int], sidebar: int = 0) -> Layout:
    """Lay a game out in the middle of ``size``, with a sidebar ``sidebar`` units wide."""
    width, height = size
    unit = min(width / natural_size(rules, view, sidebar)[0], height / HEIGHT)
    layouts = [plan_columns(rules, view, pygame.Rect(0, 0, width, height), unit, sidebar)]
    if view.portrait and height > width:
        unit, area, band = split_tall(size, sidebar)
        close_up = needs_close_up(rules)
        tall = (
            plan_columns(rules, view, area, unit),
            plan_beside(rules, view, area, unit, close_up),
            plan_above(rules, view, area, unit, close_up),
        )
        layouts += [replace(layout, sidebar=band) for layout in tall]
    return max(layouts, key=lambda layout: layout.well.width)


def plan_columns(rules: Rules, view: View, area: pygame.Rect, unit: float, sidebar: int = 0) -> Layout:
    """Full-size cards on both sides of the well."""
    width, height = area.size
    beside = _beside_well(rules, view, sidebar) * unit
    slack = MARGIN * unit * view.portrait  # Half of each margin may go, where that gains a pixel a cell.
    layout = fit_board(rules, view, unit, width - beside + slack, height - 2 * MARGIN * unit)
    board = layout.board
    column_height = max(board.height, round(COLUMN_HEIGHT * unit))

    def column(left: float, units: int) -> pygame.Rect:
        return rect_of(left, (height - column_height) // 2, units * unit, column_height)

    info = column((width - beside - board.width) / 2 + MARGIN * unit, INFO_WIDTH)
    layout = layout.moved(round(info.right + (GAP + meter_room(view)) * unit), (height - board.height) // 2)
    left, right_columns = layout.well.right + GAP * unit, []
    for units in _right_widths(rules, sidebar):
        right_columns.append(column(left, units))
        left += (units + GAP) * unit if units else 0
    close_up, queue, sidebar_column = right_columns
    queue.height = round((34 + rules.preview * QUEUE_SLOT_HEIGHT) * unit)

    top = 0

    def next_card(wanted: bool, units: int = PIECE_CARD_HEIGHT, gap: int = CARD_GAP) -> pygame.Rect:
        nonlocal top
        card = rect_of(info.x, info.y + round(top * unit), info.width, units * unit)
        top += (units + gap) * wanted
        return card if wanted else nowhere()

    name = next_card(view.meter and view.portrait, NAME_HEIGHT, 0)
    hold = next_card(rules.hold)
    if rules.preview == 1:
        queue = next_card(True)
    totals = next_card(True, COLUMN_HEIGHT - top)
    layout = replace(layout, info=info, name=name, hold=hold, queue=queue, totals=totals)
    return replace(layout, close_up=close_up, sidebar=sidebar_column).moved(*area.topleft)


def natural_cell(rules: Rules, rows: int) -> int:
    return min(LARGEST_CELL, (HEIGHT - 2 * MARGIN) // rows, WIDEST_WELL // rules.width)


def needs_close_up(rules: Rules) -> bool:
    return natural_cell(rules, rules.height) < SMALLEST_CLEAR_CELL


def _right_widths(rules: Rules, sidebar: int) -> tuple[int, int, int]:
    return CLOSE_UP_WIDTH if needs_close_up(rules) else 0, QUEUE_WIDTH if rules.preview > 1 else 0, sidebar


def _beside_well(rules: Rules, view: View, sidebar: int) -> int:
    columns = sum(width + GAP for width in (INFO_WIDTH, *_right_widths(rules, sidebar)) if width)
    return 2 * MARGIN + meter_room(view) + columns
