"""A card over the game, filled from the top down."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from tetris_cli.arcade.keys import key_label
from tetris_cli.arcade.pointer import Pointer
from tetris_cli.arcade.widgets import Panel, columns
from tetris_cli.play.bindings import LABELS, Bindings, Command
from tetris_cli.play.screens.orders import Adjust, Order
from tetris_env.render.backend import pygame
from tetris_env.render.layout import HEIGHT
from tetris_env.render.pen import Pen
from tetris_env.render.themes import Color, mix

WIDTH = 372
MARGIN = 20
PADDING = 14
FIELD_HEIGHT = 36


class Field(NamedTuple):
    name: str
    label: str
    value: str
    note: str = ""


class Button(NamedTuple):
    order: Order
    label: str
    key: str = ""


class Card:
    """Rows are collected first, since its height follows from them. Its scale goes by the window alone."""

    def __init__(self, pen: Pen, pointer: Pointer[Order], bindings: Bindings) -> None:
        width, height = pen.surface.get_size()
        self.pen = replace(pen, unit=min(height / HEIGHT, width / (WIDTH + 2 * PADDING)))
        self.chrome = pen.chrome
        self._pointer, self._bindings = pointer, bindings
        beneath = pointer.buttons
        self.panel = Panel(self.pen, pointer)
        pointer.buttons = beneath
        self._rows: list[tuple[float, Callable[[pygame.Rect], object]]] = []

    def add(self, height: float, draw: Callable[[pygame.Rect], object] = lambda rect: None) -> None:
        self._rows.append((height, draw))

    def show(self, center: tuple[int, int], room: float = 0) -> None:
        """With `room`, its top is that of a card of so many units, and stays put as rows come and go."""
        pen, height = self.pen, sum(height for height, _ in self._rows) + 2 * PADDING
        card = pygame.Rect(0, 0, pen.px(WIDTH), pen.px(max(height, room)))
        card.center = center
        card.clamp_ip(pen.surface.get_rect().inflate(-pen.px(2 * PADDING), -pen.px(8)))
        card.height = pen.px(height)
        pen.box(card.inflate(pen.px(4), pen.px(4)), self.chrome.raised, 16)
        pen.box(card, self.chrome.card, 14)
        self._pointer.buttons.append((card, None))
        top: float = PADDING
        for row_height, draw in self._rows:
            draw(pen.part(card, MARGIN, top, WIDTH - 2 * MARGIN, row_height))
            top += row_height

    def title(self, words: str, height: int = 48) -> None:
        self.add(height, lambda rect: self.centered(words, rect, 28, bold=True))

    def line(self, words: str, color: Color | None = None, height: int = 32) -> None:
        self.add(height, lambda rect: self.centered(words, rect, 14, color or self.chrome.muted))

    def figures(self, figures: Sequence[tuple[str, str]], size: int = 20, color: Color | None = None) -> None:
        """Side by side, each under its label."""

        def draw(row: pygame.Rect) -> None:
            for rect, (label, text) in zip(columns(self.pen, row, len(figures)), figures, strict=True):
                label_place = pygame.Rect(rect.x, rect.y, rect.width, self.pen.px(22))
                self.centered(label.upper(), label_place, 11, self.chrome.muted, bold=True)
                self.centered(text, rect.move(0, self.pen.px(8)), size, color, bold=True)

        self.add(30 + size, draw)

    def field(self, field: Field, selected: bool) -> None:
        pen, chrome = self.pen, self.chrome

        def draw(rect: pygame.Rect) -> None:
            self.highlight(rect, selected)
            less, shown, more = (
                pen.part(rect, left, 4, width, 28) for left, width in ((136, 30), (170, 128), (302, 30))
            )
            pen.text(field.label, (rect.x, shown.centery), 14, chrome.text if selected else chrome.muted)
            self.panel.button(less, Adjust(field.name, -1), icon="back")
            self.panel.button(more, Adjust(field.name, 1), icon="play")
            self.centered(field.value, shown, 16, chrome.accent if selected else chrome.text, bold=True)
            if field.note:
                pen.text(field.note, (rect.x, rect.y + pen.px(44)), 12, chrome.muted, fit=rect.width)

        self.add(FIELD_HEIGHT + 20 * bool(field.note), draw)

    def button_for(self, command: Command, label: str = "") -> Button:
        return Button(command, label or LABELS[command], next(map(key_label, self._bindings[command]), ""))

    def buttons(self, *buttons: Button | Command, primary: bool = False) -> None:
        """Each names its key. Only the first can be the primary one."""
        height = 48 if primary else 40

        def draw(row: pygame.Rect) -> None:
            rects = columns(self.pen, self.pen.part(row, 0, 6, WIDTH - 2 * MARGIN, height), len(buttons))
            for place, (rect, each) in enumerate(zip(rects, buttons, strict=True)):
                order, label, key = each if isinstance(each, Button) else self.button_for(each)
                self.panel.button(rect, order, label, key=key, primary=primary and place == 0)

        self.add(height + 8, draw)

    def highlight(self, row: pygame.Rect, selected: bool) -> None:
        if selected:
            self.pen.box(row.inflate(self.pen.px(16), 0), mix(self.chrome.card, self.chrome.accent, 0.12), 8)

    def centered(
        self, words: str, rect: pygame.Rect, size: int, color: Color | None = None, bold: bool = False
    ) -> None:
        self.pen.text(words, rect.center, size, color, align="center", bold=bold, fit=max(1, rect.width))
