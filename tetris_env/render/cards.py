"""The cards beside the well: hold, next pieces, totals, and a close-up of boards with tiny cells."""

from __future__ import annotations

import math

from tetris_env.render.backend import pygame
from tetris_env.render.compact_layout import TOTAL_SIZE, TOTALS_HEIGHT, TOTALS_MARGIN
from tetris_env.render.layout import QUEUE_SLOT_HEIGHT
from tetris_env.render.pen import Pen
from tetris_env.render.places import Layout, rect_of
from tetris_env.render.sprites import block_sprite
from tetris_env.render.themes import Color, mix
from tetris_env.render.view import Marks, Readouts, View, headroom_rows, queue_colors
from tetris_env.render.well import Patch, draw_patch
from tetris_env.rules.pieces import spawn_shape
from tetris_env.scene import Scene

TOTAL_HEIGHT = 50
CLOSE_UP_CELL = 14


def draw_cards(pen: Pen, scene: Scene, view: View, marks: Marks, layout: Layout) -> None:
    rules, theme = scene.rules, view.theme
    if layout.hold:
        [slot] = _draw_piece_card(pen, layout.hold, "Hold", 1, layout.compact)
        if scene.hold is not None:
            color = mix(theme.piece_color(rules, scene.hold), pen.chrome.card, 0.6 * (not scene.can_hold))
            _draw_piece(pen, scene, view, scene.hold, slot, color)
    if layout.queue:
        slots = _draw_piece_card(pen, layout.queue, "Next", rules.preview, layout.compact)
        for piece, slot, color in zip(scene.queue, slots, queue_colors(scene, theme), strict=False):
            _draw_piece(pen, scene, view, piece, slot, color)
    totals = marks.readouts or tuple((name, f"{getattr(scene, name):,}") for name in view.totals)
    if layout.compact:
        _draw_small_totals(pen, layout.totals, totals)
    else:
        _draw_totals(pen, layout.totals, totals, changing=bool(marks.readouts))
    if layout.close_up:
        _draw_close_up(pen, scene, view, marks, layout)


def _draw_card(pen: Pen, card: pygame.Rect, heading: str, compact: bool) -> None:
    pen.box(card, pen.chrome.card)
    if compact:
        _draw_small_heading(pen, heading, card)
    else:
        pen.heading(heading, card)


def _draw_small_heading(pen: Pen, words: str, rect: pygame.Rect) -> None:
    at = rect.x + pen.px(10), rect.y + pen.px(13)
    pen.text(words.upper(), at, 10, pen.chrome.muted, bold=True, fit=rect.width - pen.px(14))


def _draw_piece_card(
    pen: Pen, card: pygame.Rect, heading: str, count: int, compact: bool
) -> list[pygame.Rect]:
    """Return a slot for each piece."""
    _draw_card(pen, card, heading, compact)
    width, height = card.width / pen.unit, card.height / pen.unit
    if not compact:
        return [pen.part(card, 14, 32 + place * QUEUE_SLOT_HEIGHT, width - 28, 52) for place in range(count)]
    area = pen.part(card, 6, 20, width - 12, height - 24)
    arrangements = (_cut(area, across, count) for across in range(1, count + 1))
    slots = max(arrangements, key=lambda slots: min(slots[0].width, 1.5 * slots[0].height))
    return [slot.inflate(-slot.width // 8, -slot.height // (4 if count > 1 else 8)) for slot in slots]


def _cut(area: pygame.Rect, across: int, count: int) -> list[pygame.Rect]:
    """Equal parts in reading order."""
    width, height = area.width / across, area.height / math.ceil(count / across)
    return [
        rect_of(area.x + place % across * width, area.y + place // across * height, width, height)
        for place in range(count)
    ]


def _draw_totals(pen: Pen, card: pygame.Rect, totals: Readouts, changing: bool) -> None:
    card = pygame.Rect(card.topleft, (card.width, pen.px(len(totals) * TOTAL_HEIGHT + 12)))
    pen.box(card, pen.chrome.card)
    for place, (name, text) in enumerate(totals):
        top, color = 18 + place * TOTAL_HEIGHT, pen.chrome.text if place else pen.chrome.accent
        pen.heading(name, card, top)
        at, fit = (card.x + pen.px(14), card.y + pen.px(top + 21)), card.width - pen.px(28)
        if changing:
            pen.figures(text, at, 24, color, fit)
        else:
            pen.text(text, at, 24, color, bold=True, fit=fit)


def _draw_small_totals(pen: Pen, room: pygame.Rect, totals: Readouts) -> None:
    """A card in a column is as high as its totals, and one in a strip fills its room."""
    width, height = room.width / pen.unit, room.height / pen.unit
    across = math.ceil(len(totals) / max(1, round((height - TOTALS_MARGIN) / TOTAL_SIZE[1] - 0.25)))
    needed = math.ceil(len(totals) / across) * TOTAL_SIZE[1]
    if room.height > pen.px(TOTALS_HEIGHT - TOTAL_SIZE[1]):
        height = needed + TOTALS_MARGIN
    pen.box(pen.part(room, 0, 0, width, height), pen.chrome.card)
    rects = _cut(pen.part(room, 0, (height - needed) / 2 - 3, width - 4, needed), across, len(totals))
    for place, ((name, text), rect) in enumerate(zip(totals, rects, strict=True)):
        _draw_small_heading(pen, name, rect)
        color = pen.chrome.text if place else pen.chrome.accent
        size = min(18, rect.width / pen.unit / 4.6)  # Seven characters fit, so that all are of one size.
        pen.figures(text, (rect.x + pen.px(10), rect.y + pen.px(31)), size, color, rect.width - pen.px(10))


def _draw_piece(pen: Pen, scene: Scene, view: View, piece: int, slot: pygame.Rect, color: Color) -> None:
    shape = spawn_shape(scene.rules.piece_set, scene.rules.rotation, piece)
    height, width = (1 + max(axis) for axis in zip(*shape, strict=True))
    cell = max(1, min(pen.px(22), slot.width // max(4, width), slot.height // max(2, height)))
    tile = block_sprite(cell, color, pen.chrome.card, view.theme.tiles)
    left, top = slot.centerx - width * cell // 2, slot.centery - height * cell // 2
    for row, column in shape:
        pen.surface.blit(tile, (left + column * cell, top + row * cell))


def _draw_close_up(pen: Pen, scene: Scene, view: View, marks: Marks, layout: Layout) -> None:
    """Magnify the place where the piece would land, or else the top of the stack."""
    card, top = layout.close_up, 24 if layout.compact else 32
    _draw_card(pen, card, "Close-up", layout.compact)
    area = pen.part(card, 8, top, card.width / pen.unit - 16, card.height / pen.unit - top - 8)
    cell = max(1, pen.px(CLOSE_UP_CELL - 4 * layout.compact))
    highest = divmod(int((scene.cells != 0).argmax()), scene.rules.width)
    rows, columns = zip(*scene.ghost or [highest], strict=True)

    def around(places: tuple[int, ...], room: int, low: int, high: int) -> range:
        count = max(1, min(room // cell, high - low))
        start = min(max((min(places) + max(places) + 1 - count) // 2, low), high - count)
        return range(start, start + count)

    patch = Patch(
        around(rows, area.height, layout.first_row - headroom_rows(scene.rules, view), scene.rules.rows),
        around(columns, area.width, 0, scene.rules.width),
        cell,
    )
    at = pygame.Rect((0, 0), patch.size)
    at.center = area.center
    draw_patch(pen.surface, at, scene, view, marks, patch)
