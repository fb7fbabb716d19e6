"""The window while an agent loads and the game compiles."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator

import typer

from tetris_cli.arcade.keys import key_of
from tetris_cli.arcade.pointer import Pointer
from tetris_cli.watch.controls import KEYS, Control
from tetris_cli.watch.heartbeat import heartbeat
from tetris_cli.watch.preparing_screen import Waiting, draw_waiting
from tetris_env.render.backend import pygame
from tetris_env.render.window import close_window, open_window
from tetris_env.support.interrupts import stop_request

TITLE = "BigTetris: preparing"
FRAME_SECONDS = 1 / 20  # More would take time from the compiler.


class _Left(KeyboardInterrupt):
    """Like Ctrl-C, it gets past an `except Exception` in the work that it ends."""


class PreparingWindow:
    """There is none until `show`. From then on it answers by itself, whatever the caller is doing."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self.was_left = False
        self.pointer: Pointer[Control] = Pointer(lambda *_: self._leave())
        self._stack = stack
        self._waiting: Waiting | None = None
        self._terminated = threading.Event()
        self._began = time.monotonic()

    @property
    def is_open(self) -> bool:
        return self._waiting is not None

    def show(self, waiting: Waiting, size: tuple[int, int]) -> None:
        was_open, self._waiting = self.is_open, waiting
        if not was_open:
            self._terminated = self._stack.enter_context(stop_request(signals=[signal.SIGTERM]))
            open_window(size, TITLE, enlarge=True)
            self.tend()  # Whatever drawing imports is then there, before a beat can come within an import.
            self._stack.enter_context(heartbeat(self.tend, FRAME_SECONDS))

    def tend(self) -> None:
        """Answer the events, and draw."""
        if self.was_left:
            return
        if self._terminated.is_set():
            self._leave()
        if self._waiting is None or (surface := pygame.display.get_surface()) is None:
            return  # A user's module may have called `pygame.quit`.
        for event in pygame.event.get():
            is_quit_key = event.type == pygame.KEYDOWN and key_of(event) in KEYS[Control.QUIT]
            if event.type == pygame.QUIT or is_quit_key:
                self._leave()
            self.pointer.handle(event)
        draw_waiting(surface, self.pointer, self._waiting, time.monotonic() - self._began)
        pygame.display.flip()

    @property
    def is_unwanted(self) -> bool:
        return self.was_left or self._terminated.is_set()

    def _leave(self) -> None:
        self.was_left = True
        close_window()
        raise _Left


@contextlib.contextmanager
def preparing() -> Iterator[PreparingWindow]:
    """The window stays open for the show. Closing it, or SIGTERM, ends the command with status 0."""
    stack = contextlib.ExitStack()
    window = PreparingWindow(stack)
    try:
        with stack:
            yield window
        if window.is_unwanted:  # The work has swallowed the exception, or ended before the next beat.
            raise _Left
    except BaseException:  # A library that is interrupted as it loads may raise anything.
        if window.is_open:
            close_window()
        if not window.is_unwanted:
            raise
        print("bigtetris: stopped before the game began.", file=sys.stderr)
        raise typer.Exit from None
