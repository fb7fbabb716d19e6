"""The buttons and the list of keys, in a column beside the game or in a band below it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

from tetris_cli.arcade.pointer import Order
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH, KeyRow, Panel, columns, is_band
from tetris_env.render.backend import pygame

GAP = 8
MAIN_HEIGHT = 42
BUTTON_HEIGHT = 36
PAD_ROW_HEIGHT = 50
SECTION_GAP = 12
NARROWEST_PAD = 360  # a band has the switches only if they leave the buttons this much


@dataclass(frozen=True)
class Sidebar(Generic[Order]):
    main: tuple[Order, str]
    buttons: Sequence[tuple[Order, str]]  # two or three small ones
    pad: Sequence[Sequence[tuple[Order, str]]]  # rows of orders and the names of their icons
    keys: Sequence[tuple[Order | None, KeyRow]]


def draw_sidebar(panel: Panel[Order], rect: pygame.Rect, sidebar: Sidebar[Order]) -> None:
    if is_band(rect):
        _draw_band(panel, rect, sidebar)
    else:
        _draw_column(panel, rect, sidebar)


def _draw_column(panel: Panel[Order], column: pygame.Rect, sidebar: Sidebar[Order]) -> None:
    pen = panel.pen
    panel.button(pen.part(column, 0, 0, SIDEBAR_WIDTH, MAIN_HEIGHT), *sidebar.main)
    _draw_buttons(
        panel, pen.part(column, 0, MAIN_HEIGHT + GAP, SIDEBAR_WIDTH, BUTTON_HEIGHT), sidebar.buttons
    )
    top = MAIN_HEIGHT + GAP + BUTTON_HEIGHT + SECTION_GAP
    if rows := [row for row in sidebar.pad if row]:
        height = len(rows) * (PAD_ROW_HEIGHT + GAP) - GAP
        _draw_pad(panel, pen.part(column, 0, top, SIDEBAR_WIDTH, height), rows)
        top += height + SECTION_GAP
    if sidebar.keys:
        panel.key_list(column, top, sidebar.keys)


def _draw_band(panel: Panel[Order], band: pygame.Rect, sidebar: Sidebar[Order]) -> None:
    pen = panel.pen
    width, height = band.width / pen.unit, band.height / pen.unit
    switches = [(order, row) for order, row in sidebar.keys if row.on is not None]
    if switches and width >= NARROWEST_PAD + SECTION_GAP + SIDEBAR_WIDTH:
        panel.key_list(pen.part(band, width - SIDEBAR_WIDTH, 0, SIDEBAR_WIDTH, height), 0, switches)
        width -= SECTION_GAP + SIDEBAR_WIDTH
    top = BUTTON_HEIGHT - 4
    _draw_buttons(panel, pen.part(band, 0, 0, width, top), [sidebar.main, *sidebar.buttons])
    if rows := [row for row in sidebar.pad if row]:
        _draw_pad(panel, pen.part(band, 0, top + GAP, width, height - top - GAP), rows)


def _draw_buttons(panel: Panel[Order], line: pygame.Rect, buttons: Sequence[tuple[Order, str]]) -> None:
    for rect, button in zip(columns(panel.pen, line, max(1, len(buttons))), buttons, strict=False):
        panel.button(rect, *button)


def _draw_pad(panel: Panel[Order], area: pygame.Rect, rows: Sequence[Sequence[tuple[Order, str]]]) -> None:
    gap = panel.pen.px(GAP)
    pitch = (area.height + gap) / len(rows)
    for place, row in enumerate(rows):
        line = pygame.Rect(area.x, area.y + round(place * pitch), area.width, round(pitch) - gap)
        for rect, (order, icon) in zip(columns(panel.pen, line, len(row)), row, strict=True):
            panel.button(rect, order, icon=icon)
