"""Layouts with small cards, for tall windows and for the second seat of a match. Lengths are in units."""

from __future__ import annotations

from dataclasses import replace

from tetris_env.render.backend import pygame
from tetris_env.render.places import Layout, fit_board, meter_room, nowhere, rect_of
from tetris_env.render.view import View
from tetris_env.rules import Rules

TALL_SIZE = (440, 900)  # a tall window at one pixel a unit
BAND_HEIGHT = 146
WIDEST_BAND = 680
MARGIN = 12
GAP = 8
RIM_GAP = 12  # between the well and the cards
COLUMN_WIDTH = 92
CLOSE_UP_SIDE = 156
NAME_HEIGHT = 26
HOLD_HEIGHT = 70
HEADING_HEIGHT = 30  # of a card, with its lower margin
SLOT_HEIGHT = 44
SLOT_WIDTH = 64
TOTALS_HEIGHT = 250  # six, one under another
TOTALS_ROW_HEIGHT = 50  # or side by side
WIDEST_STRIP = 640


def split_tall(size: tuple[int, int], sidebar: int) -> tuple[float, pygame.Rect, pygame.Rect]:
    """A tall window's unit, the area for the game, and the band below it if a sidebar is wanted."""
    width, height = size
    unit = min(width / TALL_SIZE[0], height / TALL_SIZE[1])
    if not sidebar:
        return unit, pygame.Rect(0, 0, width, height), nowhere()
    band_width = min(width - 2 * MARGIN * unit, WIDEST_BAND * unit)
    top = height - (BAND_HEIGHT + MARGIN) * unit
    band = rect_of((width - band_width) / 2, top, band_width, BAND_HEIGHT * unit)
    return unit, pygame.Rect(0, 0, width, band.top), band


def width_beside(view: View, close_up: bool = False) -> int:
    """What `plan_beside` needs besides the well."""
    return 2 * MARGIN + meter_room(view) + RIM_GAP + (CLOSE_UP_SIDE if close_up else COLUMN_WIDTH)


def plan_beside(rules: Rules, view: View, area: pygame.Rect, unit: float, close_up: bool = False) -> Layout:
    """All the cards in one narrow column on the right of the well."""
    room = area.height - 2 * MARGIN * unit
    beside = width_beside(view, close_up) * unit
    layout = fit_board(rules, view, unit, area.width - beside, room)
    board = layout.board

    heights = {
        "name": NAME_HEIGHT * view.meter,
        "hold": HOLD_HEIGHT * rules.hold,
        "queue": rules.preview and HEADING_HEIGHT + rules.preview * SLOT_HEIGHT,
        "close_up": CLOSE_UP_SIDE * close_up,
        "totals": TOTALS_HEIGHT,
    }
    needed = sum(height + GAP for height in heights.values() if height) - GAP
    if rules.preview:  # The queue gives way where the column is too short.
        heights["queue"] -= max(0, needed - int(room / unit))
    column_height = min(room, needed * unit)

    # The cards start level with the well's rim where they can.
    drop = min(layout.headroom.height, room - column_height)
    top = area.top + (area.height - max(board.height, drop + column_height)) / 2
    left = area.left + (area.width - beside - board.width) / 2 + (MARGIN + meter_room(view)) * unit
    layout = layout.moved(round(left), round(top))
    width = (CLOSE_UP_SIDE if close_up else COLUMN_WIDTH) * unit
    info = rect_of(layout.well.right + RIM_GAP * unit, top + drop, width, column_height)
    top, cards = info.top, {}
    for part, height in heights.items():
        if height:
            cards[part] = rect_of(info.left, top, info.width, height * unit)
            top += (height + GAP) * unit
    return replace(layout, info=info, compact=True, **cards)  # type: ignore[arg-type]


def plan_above(
    rules: Rules, view: View, area: pygame.Rect, unit: float, close_up: bool = False, aside: float = 0
) -> Layout:
    """The cards in a strip above the well. ``aside`` pixels on the well's right stay free."""
    pieces_height = HOLD_HEIGHT + GAP if rules.hold or rules.preview > 1 else 0
    cards_height = CLOSE_UP_SIDE if close_up else pieces_height + TOTALS_ROW_HEIGHT
    above = (cards_height + (NAME_HEIGHT + GAP if view.meter else RIM_GAP)) * unit
    beside = (2 * MARGIN + meter_room(view)) * unit + aside
    layout = fit_board(rules, view, unit, area.width - beside, area.height - 2 * MARGIN * unit - above)
    board = layout.board
    top = area.top + (area.height - above - board.height) / 2
    left = area.left + (area.width - beside - board.width) / 2 + (MARGIN + meter_room(view)) * unit
    layout = layout.moved(round(left), round(top + above))

    width = min(area.width - 2 * MARGIN * unit, WIDEST_STRIP * unit)
    info = rect_of(area.centerx - width / 2, top, width, cards_height * unit)
    free = info.copy()

    def cut(wanted: bool, units: float, height: float) -> pygame.Rect:
        """A card from the left of what is free."""
        card = rect_of(free.left, free.top, min(units * unit, free.width), height * unit)
        taken = min(free.width, round((units + GAP) * unit)) * wanted
        free.update(free.left + taken, free.top, free.width - taken, free.height)
        return card if wanted else nowhere()

    magnified = cut(close_up, CLOSE_UP_SIDE, CLOSE_UP_SIDE)
    if pieces_height:
        totals = rect_of(
            free.left, top + pieces_height * unit, free.width, free.height - pieces_height * unit
        )
        hold = cut(rules.hold, COLUMN_WIDTH, HOLD_HEIGHT)
        queue = cut(rules.preview > 0, max(COLUMN_WIDTH, free.width / unit), HOLD_HEIGHT)
    else:
        hold = nowhere()
        queue = cut(rules.preview > 0, COLUMN_WIDTH, min(HOLD_HEIGHT, cards_height))
        totals = free
    name = rect_of(left, top + above - NAME_HEIGHT * unit, board.width * view.meter, NAME_HEIGHT * unit)
    layout = replace(layout, info=info, name=name, hold=hold, queue=queue, totals=totals)
    return replace(layout, close_up=magnified, compact=True)


def plan_small(rules: Rules, view: View, area: pygame.Rect, unit: float) -> Layout:
    """A name, a well and the totals, one under another from the top of ``area``."""
    others = (NAME_HEIGHT + RIM_GAP + TOTALS_HEIGHT) * unit
    meter = meter_room(view) * unit
    layout = fit_board(rules, view, unit, area.width - meter, area.height - others)
    left = area.left + (area.width + meter - layout.well.width) / 2
    layout = layout.moved(round(left), round(area.top + NAME_HEIGHT * unit))
    name = rect_of(area.left, area.top, area.width, NAME_HEIGHT * unit)
    totals = rect_of(area.left, layout.well.bottom + RIM_GAP * unit, area.width, TOTALS_HEIGHT * unit)
    return replace(layout, info=totals, name=name, totals=totals, compact=True)
