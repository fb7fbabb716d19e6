"""Buttons, key caps and the list of keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, NamedTuple

from tetris_cli.arcade.icons import draw_icon
from tetris_cli.arcade.keys import key_label
from tetris_cli.arcade.pointer import Order, Pointer
from tetris_env.render.backend import pygame
from tetris_env.render.pen import Pen
from tetris_env.render.themes import mix

SIDEBAR_WIDTH = 208
KEY_ROW_HEIGHT = 22
ARROW_KEYS = ("left", "right", "up", "down")


class KeyRow(NamedTuple):
    label: str
    keys: Sequence[str]
    on: bool | None = None  # for a switch


def is_band(sidebar: pygame.Rect) -> bool:
    """Whether it lies below the game, and not beside it."""
    return sidebar.width > sidebar.height


def columns(pen: Pen, rect: pygame.Rect, count: int, gap: float = 8) -> list[pygame.Rect]:
    """``rect``, cut into equal parts side by side."""
    pitch = (rect.width + pen.px(gap)) / count
    return [
        pygame.Rect(rect.x + round(place * pitch), rect.y, round(pitch) - pen.px(gap), rect.height)
        for place in range(count)
    ]


class Panel(Generic[Order]):
    """Draws one frame's buttons, and tells the pointer where they are."""

    def __init__(self, pen: Pen, pointer: Pointer[Order]) -> None:
        self.pen = pen
        self._pointer = pointer
        pointer.buttons, pointer.window_size = [], pen.surface.get_size()

    def button(
        self,
        rect: pygame.Rect,
        order: Order,
        label: str = "",
        *,
        icon: str = "",
        key: str = "",
        primary: bool = False,
    ) -> None:
        """A button with an icon, or with a label and under it the name of its ``key``."""
        pen, chrome = self.pen, self.pen.chrome
        face, ink = (chrome.accent, chrome.backdrop) if primary else (chrome.raised, chrome.text)
        pen.box(rect, mix(face, chrome.text, self._highlight(rect, order)), 8)
        if icon:
            draw_icon(pen, icon, rect.center, min(24, 0.45 * rect.height / pen.unit), ink)
            return
        x, y = rect.center
        if key:
            pen.text(key, (x, y + pen.px(10)), 11, mix(ink, face, 0.3), align="center")
        at = (x, y - pen.px(7 if key else 0))
        pen.text(
            label, at, 17 if primary else 14, ink, align="center", bold=True, fit=rect.width - pen.px(12)
        )

    def key_list(self, column: pygame.Rect, top: float, rows: Sequence[tuple[Order | None, KeyRow]]) -> None:
        """A card of what the keys do, squeezed into the column if need be. Rows with orders are buttons."""
        pen, chrome = self.pen, self.pen.chrome
        pitch = min(KEY_ROW_HEIGHT, max(0, column.height / pen.unit - top - 14) / max(1, len(rows)))
        card = pen.part(column, 0, top, SIDEBAR_WIDTH, 14 + len(rows) * pitch)
        pen.box(card, chrome.card)
        for place, (order, row) in enumerate(rows):
            line = pen.part(card, 6, 7 + place * pitch, SIDEBAR_WIDTH - 12, pitch)
            if order is not None and (highlight := self._highlight(line, order)):
                pen.box(line, mix(chrome.card, chrome.text, highlight / 2), 6)
            color = chrome.text if row.on else chrome.muted
            label = pen.text(row.label, (line.x + pen.px(8), line.centery), 13, color)
            if row.on is not None:
                _draw_switch(pen, pen.part(line, 100, pitch / 2 - 6, 22, 12), row.on)
            _draw_key_caps(pen, row.keys, line, label.right if row.on is None else line.x + pen.px(122))

    def _highlight(self, rect: pygame.Rect, order: Order) -> float:
        """Make ``rect`` a button, and return how much it should light up."""
        self._pointer.buttons.append((rect, order))
        if order in self._pointer.held.values():
            return 0.3
        return 0.14 if rect.collidepoint(self._pointer.position) else 0


def _draw_switch(pen: Pen, track: pygame.Rect, on: bool) -> None:
    pen.box(track, pen.chrome.accent if on else pen.chrome.raised)
    knob = pen.part(track, 12 if on else 2, 2, 8, 8)
    pen.box(knob, pen.chrome.card if on else pen.chrome.muted)


def _draw_key_caps(pen: Pen, keys: Sequence[str], line: pygame.Rect, left_limit: int) -> None:
    """As many of the keys as there is room for, at the line's right end."""
    keys = list({key_label(key): key for key in keys}.values())  # Both Shift keys have one label.
    caps = [(key, 20 if key in ARROW_KEYS else max(20, 12 + 6 * len(key_label(key)))) for key in keys]
    room = (line.right - left_limit) / pen.unit - 8
    while len(caps) > 1 and sum(width + 3 for _, width in caps) > room:
        caps.pop()
    left = SIDEBAR_WIDTH - 12 - 2 - sum(width + 3 for _, width in caps)
    for key, width in caps:
        cap = pen.part(line, left, 2, width, line.height / pen.unit - 4)
        pen.box(cap, pen.chrome.raised, 4)
        if key in ARROW_KEYS:
            draw_icon(pen, key, cap.center, 11, pen.chrome.text)
        else:
            pen.text(key_label(key), cap.center, 11, align="center", bold=True, fit=cap.width - pen.px(4))
        left += width + 3
