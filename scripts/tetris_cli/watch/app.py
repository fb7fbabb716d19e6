"""The spectator's window, for `watch` and `replay`."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from tetris_cli.arcade.keys import key_of
from tetris_cli.arcade.pictures import draw_picture, picture_size
from tetris_cli.arcade.pointer import Pointer
from tetris_cli.arcade.widgets import Panel
from tetris_cli.arcade.window import Window
from tetris_cli.watch import timeline
from tetris_cli.watch.control_cards import draw_controls
from tetris_cli.watch.controls import AGENT_KEYS, REPLAY_KEYS, SKIP_SECONDS, Control
from tetris_cli.watch.playback import Playback
from tetris_cli.watch.replay_playback import ReplayPlayback
from tetris_env.render.backend import pygame
from tetris_env.render.pen import Pen

SECONDS_FOR_MOVES = 0.012  # of each frame, so that the window answers at any speed
SECONDS_TO_LOOK_AHEAD = 0.004
LINGER_MS = 1_200
NARROW = 1.5  # width to height. In a wider window, or one of their own shape, a match's boards stay alike.


class WatchApp:
    """With ``leave_at_end``, the window closes by itself a moment after the last move."""

    keys = AGENT_KEYS
    quit_label = "Quit"

    def __init__(self, playback: Playback[Any], window: Window, leave_at_end: bool) -> None:
        self.playback = playback
        self.window = window
        self.done = False
        self.pointer: Pointer[Control] = Pointer(self._press)
        self._controls = {key: control for control, keys in self.keys.items() for key in keys}
        self._leave_at_end = leave_at_end
        self._lingered_ms = 0.0

    @property
    def moving(self) -> bool:
        playback = self.playback
        return playback.is_running or self._is_leaving or any(flash.rows for flash in playback.flashes)

    @property
    def _is_leaving(self) -> bool:
        return self._leave_at_end and bool(self.playback.show.finished)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.QUIT:
            self.done = True
        elif event.type == pygame.KEYDOWN and (key := key_of(event)) in self._controls:
            self._press(self._controls[key], key)
        self.pointer.handle(event)

    def advance(self, ms: float) -> None:
        self.playback.advance(ms, SECONDS_FOR_MOVES)
        self._lingered_ms = self._lingered_ms + ms if self._is_leaving else 0.0
        self.done |= self._lingered_ms >= LINGER_MS

    def draw(self, surface: pygame.Surface) -> None:
        self._draw_show(surface, surface.get_height())

    def _draw_show(self, surface: pygame.Surface, height: int) -> tuple[Pen, pygame.Rect]:
        """On so much of the surface. Return a pen, and the place of the sidebar."""
        playback, width = self.playback, surface.get_width()
        self.window.note_size(surface.get_size())
        picture = playback.picture()
        natural_width, natural_height = picture_size(picture)
        is_narrow = width / height < max(1, min(NARROW, 0.9 * natural_width / natural_height))
        picture = replace(picture, view=replace(picture.view, portrait=is_narrow))
        verdict = "THE END" if playback.show.finished else ""
        pen, sidebar = draw_picture(surface.subsurface(0, 0, width, height), picture, verdict)
        pen = replace(pen, surface=surface)
        draw_controls(Panel(pen, self.pointer), sidebar, playback, self.quit_label)
        return pen, sidebar

    def _press(self, control: Control, source: Hashable) -> None:
        playback = self.playback
        match control:
            case Control.PAUSE:
                playback.paused = not playback.paused
            case Control.STEP:
                playback.step()
            case Control.SLOWER | Control.FASTER:
                playback.change_speed(faster=control is Control.FASTER)
            case Control.OVERLAY:
                playback.overlay = not playback.overlay
            case Control.AGAIN:
                playback.again()
            case Control.FULL_SCREEN:
                self.window.toggle_fullscreen()
            case Control.QUIT:
                self.done = True


class ReplayApp(WatchApp):
    keys = REPLAY_KEYS
    playback: ReplayPlayback[Any]

    def __init__(self, playback: ReplayPlayback[Any], window: Window, leave_at_end: bool) -> None:
        super().__init__(playback, window, leave_at_end)
        self.timeline = timeline.Timeline(self.pointer)

    @property
    def _is_leaving(self) -> bool:
        playback = self.playback
        return super()._is_leaving and not (playback.paused or playback.is_held or playback.is_seeking)

    def handle(self, event: pygame.event.Event) -> None:
        super().handle(event)
        self.playback.is_held = self.timeline.is_held
        if (share := self.timeline.share_of(event)) is not None:
            self.playback.seek(share * self.playback.show.length_ms)

    def advance(self, ms: float) -> None:
        super().advance(ms)
        if not self.playback.is_seeking and self.playback.speed < math.inf:
            self.playback.rewinder.look_ahead(SECONDS_TO_LOOK_AHEAD)

    def draw(self, surface: pygame.Surface) -> None:
        playback, (width, height) = self.playback, surface.get_size()
        unit = timeline.timeline_unit((width, height))
        top = max(1, height - round(timeline.HEIGHT * unit))
        pen, sidebar = self._draw_show(surface, top)
        surface.fill(pen.chrome.backdrop, (0, top, width, height - top))
        half = min(width // 2, sidebar.right - width // 2 + round(timeline.MARGIN * unit))
        strip = pygame.Rect(width // 2 - half, top, 2 * half, height - top)
        ms = playback.position_ms
        shown_ms = min(ms, playback.show.ms) if playback.is_seeking else ms
        self.timeline.draw(replace(pen, unit=unit), strip, ms, shown_ms, playback.show.length_ms)

    def _press(self, control: Control, source: Hashable) -> None:
        playback = self.playback
        match control:
            case Control.STEP_BACK:
                playback.step_back()
            case Control.BACK:
                playback.seek(playback.position_ms - 1000 * SKIP_SECONDS)
            case Control.FORWARD:
                playback.seek(playback.position_ms + 1000 * SKIP_SECONDS)
            case Control.START:
                playback.seek(0)
            case Control.END:
                playback.seek(math.inf)
            case _:
                super()._press(control, source)
