"""Layouts with small cards, for tall windows and for the second seat of a match. Lengths are in units."""

from __future__ import annotations

from dataclasses import replace

from tetris_env.render.backend import pygame
from tetris_env.render.places import Layout, fit_board, meter_room, nowhere, rect_of
from tetris_env.render.view import MOST_READOUTS, View
from tetris_env.rules import Rules

TALL_SIZE = (440, 900)  # a tall window at one pixel a unit
BAND_HEIGHT = 146
WIDEST_BAND = 680
MARGIN = 12
GAP = 8
RIM_GAP = 10  # between the well and the cards
COLUMN_WIDTH = 90
CLOSE_UP_SIDE = 136
NAME_HEIGHT = 26
HOLD_HEIGHT = 70
HEADING_HEIGHT = 30  # of a card, with its lower margin
SLOT_HEIGHT = 44
TOTAL_SIZE = (68, 40)  # the least for one total
TOTALS_MARGIN = 10
TOTALS_HEIGHT = MOST_READOUTS * TOTAL_SIZE[1] + TOTALS_MARGIN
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

    left = area.left + (area.width - beside - board.width) / 2 + (MARGIN + meter_room(view)) * unit
    layout = layout.moved(round(left), area.top + (area.height - board.height) // 2)
    top = min(layout.well.top, area.bottom - MARGIN * unit - column_height)  # level with the rim if it can be
    width = (CLOSE_UP_SIDE if close_up else COLUMN_WIDTH) * unit
    info = rect_of(layout.well.right + RIM_GAP * unit, top, width, column_height)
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
    width = min(area.width / unit - 2 * MARGIN, WIDEST_STRIP)
    cards = _strip(rules, width, close_up)
    height = max(card.bottom for card in cards.values())
    above = (height + (NAME_HEIGHT + GAP if view.meter else RIM_GAP)) * unit
    beside = (2 * MARGIN + meter_room(view)) * unit + aside
    layout = fit_board(rules, view, unit, area.width - beside, area.height - 2 * MARGIN * unit - above)
    board = layout.board
    top = area.top + (area.height - above - board.height) / 2
    left = area.left + (area.width - beside - board.width) / 2 + (MARGIN + meter_room(view)) * unit
    layout = layout.moved(round(left), round(top + above))
    info = rect_of(area.centerx - width * unit / 2, top, width * unit, height * unit)
    name = rect_of(left, top + above - NAME_HEIGHT * unit, board.width * view.meter, NAME_HEIGHT * unit)
    places = {
        part: rect_of(*(length * unit for length in card)).move(info.topleft) for part, card in cards.items()
    }
    return replace(layout, info=info, name=name, compact=True, **places)  # type: ignore[arg-type]


def _strip(rules: Rules, width: float, close_up: bool) -> dict[str, pygame.Rect]:
    """The cards, in units from the strip's corner. The totals go beside a lone next piece, and below more."""
    cards, left, top = {}, 0, 0
    if close_up:
        left = CLOSE_UP_SIDE + GAP
    lone_piece = rules.preview == 1 and not (rules.hold or close_up)
    if lone_piece:
        left = COLUMN_WIDTH + GAP
    elif rules.hold or rules.preview:
        top, taken = HOLD_HEIGHT + GAP, (COLUMN_WIDTH + GAP) * rules.hold
        if rules.hold:
            cards["hold"] = rect_of(left, 0, COLUMN_WIDTH, HOLD_HEIGHT)
        if rules.preview:
            cards["queue"] = rect_of(left + taken, 0, width - left - taken, HOLD_HEIGHT)
    lines = 1 if width - left >= MOST_READOUTS * TOTAL_SIZE[0] else 2
    height = max(lines * TOTAL_SIZE[1] + TOTALS_MARGIN, HOLD_HEIGHT * lone_piece)
    cards["totals"] = rect_of(left, top, width - left, height)
    if lone_piece:
        cards["queue"] = rect_of(0, 0, COLUMN_WIDTH, height)
    if close_up:
        cards["close_up"] = rect_of(0, 0, CLOSE_UP_SIDE, max(CLOSE_UP_SIDE, top + height))
    return cards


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
