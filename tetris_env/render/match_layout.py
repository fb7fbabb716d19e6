"""Where the two seats of a match and its sidebar go.

The seats are alike, each under its name. With `View.portrait` the first is as large as the window allows,
and the second gets what is left.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

from tetris_env.render import compact_layout
from tetris_env.render.backend import pygame
from tetris_env.render.compact_layout import plan_above, plan_beside, plan_small, split_tall, width_beside
from tetris_env.render.layout import (
    HEIGHT,
    MARGIN,
    NAME_HEIGHT,
    natural_cell,
    natural_size,
    needs_close_up,
    plan,
    plan_columns,
)
from tetris_env.render.places import Layout, board_rows, rect_of
from tetris_env.render.view import View
from tetris_env.rules import Rules

SECOND_SCALE = 0.6  # the least size of the second well in a wide window, against the first
WIDEST_SECOND_WELL = 240  # more than that is not worth a smaller first one
SMALL_SEAT_SHARE = 0.26  # of a tall window's width


class MatchPlan(NamedTuple):
    unit: float
    sidebar: pygame.Rect
    seats: tuple[Layout, Layout]


def natural_match_size(rules: Rules, view: View, sidebar: int) -> tuple[int, int]:
    """``view`` is a seat's, here and below."""
    first, _ = natural_size(rules, view)
    sidebar_room = sidebar and sidebar + MARGIN
    if not view.portrait:
        return 2 * first + sidebar_room, NAME_HEIGHT + HEIGHT
    cell = math.ceil(SECOND_SCALE * natural_cell(rules, board_rows(rules, view)))
    second = width_beside(view) + min(cell * rules.width, WIDEST_SECOND_WELL)
    return 2 * math.ceil((first + second + sidebar_room) / 2), HEIGHT


def plan_match(rules: Rules, view: View, size: tuple[int, int], sidebar: int) -> MatchPlan:
    width, height = natural_match_size(rules, view, sidebar)
    unit = min(size[0] / width, size[1] / height)
    if not view.portrait:
        return _plan_alike(rules, view, size, sidebar, unit)
    plans = [_plan_wide(rules, view, size, sidebar, unit)]
    if size[1] > size[0]:
        plans.append(_plan_tall(rules, view, size, sidebar))
    return max(plans, key=lambda each: each.seats[0].well.width)


def _plan_alike(rules: Rules, view: View, size: tuple[int, int], sidebar: int, unit: float) -> MatchPlan:
    width, height = natural_match_size(rules, view, sidebar)
    picture = rect_of(0, 0, width * unit, height * unit)
    picture.center = size[0] // 2, size[1] // 2
    seat_width = natural_size(rules, view)[0] * unit
    pane = plan(rules, view, (max(1, round(seat_width)), max(1, round(HEIGHT * unit))))
    half = round(min(pane.well.centerx, seat_width - pane.well.centerx) - MARGIN * unit)
    name = rect_of(pane.well.centerx - half, -24 * unit, 2 * half, 24 * unit)
    top = picture.top + round(NAME_HEIGHT * unit)
    first, second = (replace(pane, name=name).moved(picture.left + round(x), top) for x in (0, seat_width))
    column_height = (HEIGHT - 2 * MARGIN) * unit
    column = rect_of(picture.left + 2 * seat_width, top + MARGIN * unit, sidebar * unit, column_height)
    return MatchPlan(unit, column, (first, second))


def _plan_wide(rules: Rules, view: View, size: tuple[int, int], sidebar: int, unit: float) -> MatchPlan:
    width, height = size
    first_width = natural_size(rules, view)[0] * unit
    sidebar_room = (sidebar and sidebar + MARGIN) * unit
    area = rect_of(0, (height - HEIGHT * unit) / 2, first_width, HEIGHT * unit)
    first = plan_columns(rules, view, area, unit)
    second_width = min(width - first_width - sidebar_room, first.well.width + width_beside(view) * unit + 1)
    left = round((width - first_width - second_width - sidebar_room) / 2)
    area.update(left + area.width, area.top, round(second_width), area.height)
    column = rect_of(area.right, area.top + MARGIN * unit, sidebar * unit, area.height - 2 * MARGIN * unit)
    return MatchPlan(unit, column, (first.moved(left, 0), plan_beside(rules, view, area, unit)))


def _plan_tall(rules: Rules, view: View, size: tuple[int, int], sidebar: int) -> MatchPlan:
    unit, area, band = split_tall(size, sidebar)
    margin, close_up = compact_layout.MARGIN * unit, needs_close_up(rules)
    aside = SMALL_SEAT_SHARE * area.width + margin
    beside = plan_beside(rules, view, rect_of(0, 0, area.width - aside, area.height), unit, close_up)
    above = plan_above(rules, view, area, unit, close_up, aside)
    if above.well.width > beside.well.width:
        first, left, top = above, above.well.right, above.name.top
    else:
        first, left, top = beside, beside.info.right, beside.info.top
    small = rect_of(left + margin, top, aside - margin, area.bottom - margin - top)
    return MatchPlan(unit, band, (first, plan_small(rules, view, small, unit)))
