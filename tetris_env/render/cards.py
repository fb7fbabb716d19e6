"""The cards beside the well: hold, next pieces, totals, and a close-up of boards with tiny cells."""

from __future__ import annotations

from tetris_env.render.backend import pygame
from tetris_env.render.layout import CLOSE_UP_WIDTH, INFO_WIDTH, QUEUE_WIDTH, Layout
from tetris_env.render.pen import Pen
from tetris_env.render.themes import Color, mix
from tetris_env.render.tiles import block_tile
from tetris_env.render.view import Marks, View
from tetris_env.render.well import Patch, patch_image, pixel_surface
from tetris_env.rules.pieces import spawn_shape
from tetris_env.scene import Scene

CARD_GAP = 12
PIECE_CARD_HEIGHT = 96
TOTAL_HEIGHT = 50
QUEUE_SLOT_HEIGHT = 64
CLOSE_UP_CELL = 14


def draw_cards(pen: Pen, scene: Scene, view: View, marks: Marks, layout: Layout) -> None:
    rules, theme = scene.rules, view.theme
    top = 0

    def next_card(height: int, heading: str) -> pygame.Rect:
        nonlocal top
        card = pen.part(layout.info, 0, top, INFO_WIDTH, height)
        top += height + CARD_GAP
        pen.box(card, pen.chrome.card)
        pen.heading(heading, card)
        return card

    if rules.hold:
        slot = pen.part(next_card(PIECE_CARD_HEIGHT, "Hold"), 14, 32, INFO_WIDTH - 28, 52)
        if scene.hold is not None:
            color = theme.piece_color(rules, scene.hold)
            _draw_piece(
                pen, scene, view, scene.hold, slot, mix(color, pen.chrome.card, 0.6 * (not scene.can_hold))
            )
    if rules.preview == 1:
        slots = [pen.part(next_card(PIECE_CARD_HEIGHT, "Next"), 14, 32, INFO_WIDTH - 28, 52)]
    else:
        slots = _draw_queue_card(pen, layout.queue, rules.preview)
    first_serial = scene.pieces + (scene.piece is not None or scene.over)  # one less in an entry delay
    for place, (piece, slot) in enumerate(zip(scene.queue, slots, strict=False)):
        _draw_piece(pen, scene, view, piece, slot, theme.piece_color(rules, piece, first_serial + place))

    totals = [(name, getattr(scene, name)) for name in view.totals]
    if marks.best_score is not None:
        totals[-1] = ("Best", marks.best_score)
    _draw_totals(pen, next_card(len(totals) * TOTAL_HEIGHT + 12, ""), totals)

    if layout.close_up.width:
        _draw_close_up(pen, scene, view, marks, layout)


def _draw_queue_card(pen: Pen, column: pygame.Rect, length: int) -> list[pygame.Rect]:
    if length:
        card = pen.part(column, 0, 0, QUEUE_WIDTH, 34 + length * QUEUE_SLOT_HEIGHT)
        pen.box(card, pen.chrome.card)
        pen.heading("Next", card)
    return [
        pen.part(column, 14, 32 + place * QUEUE_SLOT_HEIGHT, QUEUE_WIDTH - 28, 52) for place in range(length)
    ]


def _draw_totals(pen: Pen, card: pygame.Rect, totals: list[tuple[str, int]]) -> None:
    for place, (name, value) in enumerate(totals):
        top = 18 + place * TOTAL_HEIGHT
        pen.heading(name, card, top)
        at = (card.x + pen.px(14), card.y + pen.px(top + 21))
        color = pen.chrome.accent if place == 0 else pen.chrome.text
        pen.text(f"{value:,}", at, 24, color, bold=True, fit=card.width - pen.px(28))


def _draw_piece(pen: Pen, scene: Scene, view: View, piece: int, slot: pygame.Rect, color: Color) -> None:
    shape = spawn_shape(scene.rules.piece_set, scene.rules.rotation, piece)
    height, width = (1 + max(axis) for axis in zip(*shape, strict=True))
    cell = max(1, min(pen.px(22), slot.width // max(4, width), slot.height // height))
    tile = pixel_surface(block_tile(cell, color, pen.chrome.card, view.theme.tiles))
    left, top = slot.centerx - width * cell // 2, slot.centery - height * cell // 2
    for row, column in shape:
        pen.surface.blit(tile, (left + column * cell, top + row * cell))


def _draw_close_up(pen: Pen, scene: Scene, view: View, marks: Marks, layout: Layout) -> None:
    """Magnify the place where the piece would land, or else the top of the stack."""
    card = layout.close_up
    pen.box(card, pen.chrome.card)
    pen.heading("Close-up", card)
    area = pen.part(card, 8, 32, CLOSE_UP_WIDTH - 16, card.height / pen.unit - 40)
    cell = max(1, pen.px(CLOSE_UP_CELL))
    highest = divmod(int((scene.cells != 0).argmax()), scene.rules.width)
    rows, columns = zip(*scene.ghost or [highest], strict=True)

    def around(places: tuple[int, ...], room: int, low: int, high: int) -> range:
        count = max(1, min(room // cell, high - low))
        start = min(max((min(places) + max(places) + 1 - count) // 2, low), high - count)
        return range(start, start + count)

    patch = Patch(
        around(rows, area.height, layout.first_row, scene.rules.rows),
        around(columns, area.width, 0, scene.rules.width),
        cell,
    )
    image = patch_image(scene, view, marks, patch)
    pen.surface.blit(image, image.get_rect(center=area.center))
