"""The spectator's buttons and list of keys: under the commentary in a column, or beside it in a band."""

from __future__ import annotations

import math
from typing import Any

from tetris_cli.arcade.commentary import band_halves
from tetris_cli.arcade.widgets import KEY_ROW_HEIGHT, SIDEBAR_WIDTH, KeyRow, Panel, columns, is_band
from tetris_cli.watch.controls import AGENT_KEYS, REPLAY_KEYS, SKIP_SECONDS, Control
from tetris_cli.watch.playback import Playback
from tetris_env.render.backend import pygame

SPEED_CARD_HEIGHT = 94


def draw_controls(
    panel: Panel[Control], sidebar: pygame.Rect, playback: Playback[Any], quit_label: str
) -> None:
    pen = panel.pen
    if is_band(sidebar):
        _, half = band_halves(pen, sidebar)
        width, below = half.width / pen.unit, SPEED_CARD_HEIGHT + 8
        _draw_speed_card(panel, pen.part(half, 0, 0, width, SPEED_CARD_HEIGHT), playback)
        _draw_buttons(
            panel, pen.part(half, 0, below, width, half.height / pen.unit - below), playback, quit_label
        )
        return
    rows = _key_rows(playback, quit_label)
    top = sidebar.height / pen.unit - 14 - len(rows) * KEY_ROW_HEIGHT
    panel.key_list(sidebar, top, rows)
    card = pen.part(sidebar, 0, top - 12 - SPEED_CARD_HEIGHT, SIDEBAR_WIDTH, SPEED_CARD_HEIGHT)
    _draw_speed_card(panel, card, playback)


def _draw_speed_card(panel: Panel[Control], card: pygame.Rect, playback: Playback[Any]) -> None:
    pen, width = panel.pen, card.width / panel.pen.unit
    pen.box(card, pen.chrome.card)
    pen.heading("Paused" if playback.paused else "Speed", card, 24)
    panel.button(pen.part(card, width - 124, 10, 30, 28), Control.SLOWER, icon="minus")
    panel.button(pen.part(card, width - 40, 10, 30, 28), Control.FASTER, icon="plus")
    speed = "max" if playback.speed == math.inf else f"{playback.speed:g} x"
    pen.text(
        speed, pen.part(card, width - 67, 24, 0, 0).topleft, 15, align="center", bold=True, fit=pen.px(48)
    )

    icons = {Control.PAUSE: "play" if playback.paused else "pause", Control.STEP: "step"}
    if not playback.show.is_live:
        backward = {Control.START: "start", Control.BACK: "rewind", Control.STEP_BACK: "step_back"}
        icons = backward | icons | {Control.FORWARD: "forward"}
    places = columns(pen, pen.part(card, 10, 46, width - 20, 38), len(icons), gap=3)
    for rect, (control, icon) in zip(places, icons.items(), strict=True):
        panel.button(rect, control, icon=icon, primary=control is Control.PAUSE and playback.paused)


def _draw_buttons(panel: Panel[Control], row: pygame.Rect, playback: Playback[Any], quit_label: str) -> None:
    """A band has no room for the list of keys."""
    buttons = [(Control.FULL_SCREEN, "Full screen", "F11"), (Control.QUIT, quit_label, "Esc")]
    if playback.show.is_live:
        buttons[:1] = [(Control.AGAIN, "New game", "N"), (Control.OVERLAY, "Overlay", "O")]
    for rect, (control, label, key) in zip(
        columns(panel.pen, row, len(buttons), gap=4), buttons, strict=True
    ):
        panel.button(rect, control, label, key=key)


def _key_rows(playback: Playback[Any], quit_label: str) -> list[tuple[Control | None, KeyRow]]:
    keys = AGENT_KEYS if playback.show.is_live else REPLAY_KEYS

    def one(label: str, control: Control, on: bool | None = None) -> tuple[Control, KeyRow]:
        return control, KeyRow(label, keys[control][:2], on)

    def pair(label: str, *controls: Control) -> tuple[None, KeyRow]:
        return None, KeyRow(label, [keys[control][0] for control in controls])

    speed = pair("Slower, faster", Control.SLOWER, Control.FASTER)
    rows: list[tuple[Control | None, KeyRow]]
    if playback.show.is_live:
        rows = [one("One step", Control.STEP), speed, one("New game", Control.AGAIN)]
        rows.append(one("Overlay", Control.OVERLAY, playback.overlay))
    else:
        rows = [pair("One step", Control.STEP_BACK, Control.STEP)]
        rows += [pair(f"{SKIP_SECONDS} seconds", Control.BACK, Control.FORWARD), speed]
        rows.append(pair("Start, end", Control.START, Control.END))
    return [
        one("Pause", Control.PAUSE),
        *rows,
        one("Full screen", Control.FULL_SCREEN),
        one(quit_label, Control.QUIT),
    ]
