"""The spectator's window, for `watch` and `replay`."""

from __future__ import annotations

import math
from collections.abc import Hashable
from enum import Enum, auto
from typing import Any

from tetris_cli.arcade.keys import key_of
from tetris_cli.arcade.pictures import draw_picture
from tetris_cli.arcade.pointer import Pointer
from tetris_cli.arcade.widgets import KEY_ROW_HEIGHT, SIDEBAR_WIDTH, KeyRow, Panel, columns
from tetris_cli.watch.playback import Playback
from tetris_env.render.backend import pygame

SECONDS_FOR_MOVES = 0.012  # of each frame, so that the window answers at any speed
LINGER_MS = 1_200


class Control(Enum):
    PAUSE = auto()
    STEP = auto()
    SLOWER = auto()
    FASTER = auto()
    OVERLAY = auto()
    AGAIN = auto()
    QUIT = auto()


KEYS = {
    Control.PAUSE: ("space", "p"),
    Control.STEP: ("right", "period"),
    Control.SLOWER: ("down", "minus", "kp_minus"),
    Control.FASTER: ("up", "equals", "kp_plus"),
    Control.OVERLAY: ("o",),
    Control.AGAIN: ("n",),
    Control.QUIT: ("esc",),
}
_CONTROLS = {key: control for control, keys in KEYS.items() for key in keys}


class WatchApp:
    """With ``leave_at_end``, the window closes by itself a moment after the last move."""

    def __init__(self, playback: Playback[Any], leave_at_end: bool) -> None:
        self.playback = playback
        self.done = False
        self.pointer: Pointer[Control] = Pointer(self._press)
        self._leave_at_end = leave_at_end
        self._lingered_ms = 0.0

    @property
    def moving(self) -> bool:
        playback = self.playback
        running = self._leave_at_end if playback.show.finished else not playback.paused
        return running or any(flash.rows for flash in playback.flashes)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.QUIT:
            self.done = True
        elif event.type == pygame.KEYDOWN and (key := key_of(event)) in _CONTROLS:
            self._press(_CONTROLS[key], key)
        self.pointer.handle(event)

    def advance(self, ms: float) -> None:
        self.playback.advance(ms, SECONDS_FOR_MOVES)
        self._lingered_ms = self._lingered_ms + ms if self.playback.show.finished else 0.0
        self.done |= self._leave_at_end and self._lingered_ms >= LINGER_MS

    def draw(self, surface: pygame.Surface) -> None:
        playback = self.playback
        pen, sidebar = draw_picture(surface, playback.picture(), "THE END" if playback.show.finished else "")
        panel = Panel(pen, self.pointer)
        rows = self._key_rows()
        keys_top = sidebar.height / pen.unit - 14 - len(rows) * KEY_ROW_HEIGHT
        panel.key_list(sidebar, keys_top, rows)

        card = pen.part(sidebar, 0, keys_top - 106, SIDEBAR_WIDTH, 94)
        pen.box(card, pen.chrome.card)
        pen.heading("Paused" if playback.paused else "Speed", card, 20)
        speed = "unthrottled" if playback.speed == math.inf else f"{playback.speed:g} x"
        pen.text(speed, (card.right - pen.px(14), card.y + pen.px(20)), 15, align="midright", bold=True)
        icons = {
            Control.SLOWER: "slower",
            Control.PAUSE: "play" if playback.paused else "pause",
            Control.STEP: "step",
            Control.FASTER: "faster",
        }
        places = columns(pen, pen.part(card, 14, 40, SIDEBAR_WIDTH - 28, 40), len(icons), gap=6)
        for rect, (control, icon) in zip(places, icons.items(), strict=True):
            panel.button(rect, control, icon=icon, primary=control is Control.PAUSE and playback.paused)

    def _key_rows(self) -> list[tuple[Control | None, KeyRow]]:
        is_agent = self.playback.show.is_live
        labels = {
            Control.PAUSE: "Pause",
            Control.STEP: "One step",
            Control.SLOWER: "Slower",
            Control.FASTER: "Faster",
            Control.AGAIN: "New game" if is_agent else "From the start",
            Control.QUIT: "Quit",
        }
        rows: list[tuple[Control | None, KeyRow]] = [
            (control, KeyRow(label, KEYS[control][:2])) for control, label in labels.items()
        ]
        if is_agent:
            rows.append((Control.OVERLAY, KeyRow("Overlay", KEYS[Control.OVERLAY], self.playback.overlay)))
        return rows

    def _press(self, control: Control, source: Hashable) -> None:
        playback = self.playback
        match control:
            case Control.PAUSE:
                playback.paused = not playback.paused
            case Control.STEP:
                playback.paused = True
                playback.step()
            case Control.SLOWER | Control.FASTER:
                playback.change_speed(faster=control is Control.FASTER)
            case Control.OVERLAY:
                playback.overlay = not playback.overlay
            case Control.AGAIN:
                playback.again()
            case Control.QUIT:
                self.done = True
