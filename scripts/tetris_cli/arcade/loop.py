"""The window's loop."""

from __future__ import annotations

import signal
import time
from typing import Protocol

from rich.console import Console
from rich.status import Status

from tetris_cli.arcade.window import Window
from tetris_env.render.backend import pygame
from tetris_env.render.window import NoDisplayError, close_window, open_window, set_fullscreen, start_display
from tetris_env.support.interrupts import stop_request

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)  # as requests, so that no save or recording is cut off halfway
FRAMES_PER_SECOND = 60
IDLE_LOOKS_PER_SECOND = 25  # `pygame.event.wait` would look a thousand times
LONGEST_FRAME_MS = 100  # after a stall, the game does not hurry to catch up


class App(Protocol):
    @property
    def window(self) -> Window: ...

    @property
    def done(self) -> bool: ...

    @property
    def moving(self) -> bool:
        """Whether the picture can change without an event."""

    def handle(self, event: pygame.event.Event) -> None: ...

    def advance(self, ms: float) -> None: ...

    def draw(self, surface: pygame.Surface) -> None: ...


def require_display(advice: str) -> None:
    try:
        start_display()
    except NoDisplayError as error:
        raise NoDisplayError(f"{error}, so no window can open. {advice}") from None


def starting() -> Status:
    """A spinner for the terminal, since compiling takes long enough to look like a hang."""
    return Console(stderr=True).status("Starting")


def run_window(app: App, title: str) -> None:
    """Show the app until it is done, its window is closed, or the process is asked to stop."""
    try:
        start_display()  # A user's agent may have called `pygame.quit`.
        surface = open_window(app.window.size, title)
        app.draw(set_fullscreen(True, app.window.size) if app.window.is_fullscreen else surface)
        pygame.display.flip()
        pygame.key.stop_text_input()  # or an input method, such as Pinyin, would swallow the letter keys
        due = last = time.perf_counter()
        with stop_request(signals=STOP_SIGNALS) as stop:
            while not (app.done or stop.is_set()):
                # A timetable, where pygame's `Clock` would let every late wake-up lower the frame rate.
                period = 1 / (FRAMES_PER_SECOND if app.moving else IDLE_LOOKS_PER_SECOND)
                due = max(due + period, last - period)
                time.sleep(max(0.0, due - time.perf_counter()))
                previous, last = last, time.perf_counter()
                run_frame(app, min(1000 * (last - previous), LONGEST_FRAME_MS))
    finally:
        close_window()


def run_frame(app: App, ms: float) -> None:
    """Hand over the events, let ``ms`` pass, and draw unless nothing can have changed."""
    events, was_moving = pygame.event.get(), app.moving
    for event in events:
        app.handle(event)
    if was_moving:
        app.advance(ms)
    surface = pygame.display.get_surface()
    if surface is not None and (events or was_moving):
        app.draw(surface)
        pygame.display.flip()
