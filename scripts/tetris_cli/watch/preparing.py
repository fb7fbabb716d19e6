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
from tetris_cli.arcade.window import Size, Window
from tetris_cli.watch.controls import KEYS, Control
from tetris_cli.watch.heartbeat import heartbeat
from tetris_cli.watch.preparing_screen import Waiting, draw_waiting
from tetris_env.render.backend import pygame
from tetris_env.render.window import close_window, open_window
from tetris_env.support.interrupts import calls_are_running, stop_request

TITLE = "BigTetris: preparing"
FRAME_SECONDS = 1 / 20  # More would take time from the compiler.
UNNOTICED_SECONDS = 0.3  # A kernel comes out of the cache in less.


class _Left(KeyboardInterrupt):
    """Like Ctrl-C, it gets past an `except Exception` in the work that it ends."""


class _Screen:
    def __init__(self) -> None:
        self.was_left = False
        self._pointer: Pointer[Control] = Pointer(lambda *_: self.leave())

    def tend(self, waiting: Waiting, seconds: float) -> None:
        """Answer the events, and draw."""
        if (surface := pygame.display.get_surface()) is None:
            return  # It was left, or a user's module has called `pygame.quit`.
        for event in pygame.event.get():
            is_quit_key = event.type == pygame.KEYDOWN and key_of(event) in KEYS[Control.QUIT]
            if event.type == pygame.QUIT or is_quit_key:
                self.leave()
            self._pointer.handle(event)
        draw_waiting(surface, self._pointer, waiting, seconds)
        pygame.display.flip()

    def leave(self) -> None:
        """Only once, so that the work can clear up after itself."""
        if not self.was_left:
            self.was_left = True
            close_window()
            raise _Left


class Preparation:
    """There is no window until `show`. From then on it answers by itself, whatever the caller does."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self.window: Window | None = None
        """The show goes on in it."""
        self._stack, self._screen, self._began = stack, _Screen(), time.monotonic()
        self._terminated = threading.Event()

    @property
    def is_unwanted(self) -> bool:
        return self._screen.was_left or self._terminated.is_set()

    def show(self, waiting: Waiting, needed_size: Size) -> None:
        """The size is that of the show's picture, as far as that is known yet."""
        self._waiting = waiting
        if self.window is not None:
            self.window.needed_size = needed_size
            return
        self._terminated = self._stack.enter_context(stop_request(signals=[signal.SIGTERM]))
        self.window = Window(needed_size)
        open_window(self.window.size, TITLE)
        self._tend()  # Whatever drawing imports is then there, before a beat can come within an import.
        self._stack.enter_context(heartbeat(self._tend, FRAME_SECONDS))

    def _tend(self) -> None:
        if self._terminated.is_set():
            self._screen.leave()
        self._screen.tend(self._waiting, time.monotonic() - self._began)
        if self.window is not None and (surface := pygame.display.get_surface()):
            self.window.note_size(surface.get_size())


@contextlib.contextmanager
def preparing() -> Iterator[Preparation]:
    """The window stays open for the show. Closing it, or SIGTERM, ends the command with status 0."""
    stack = contextlib.ExitStack()
    preparation = Preparation(stack)
    try:
        with stack:
            yield preparation
        if preparation.is_unwanted:  # The work has swallowed the exception, or ended before the next beat.
            raise _Left
    except BaseException:  # A library that is interrupted as it loads may raise anything.
        if preparation.window is not None:
            close_window()
        if not preparation.is_unwanted:
            raise
        print("bigtetris: stopped before the game began.", file=sys.stderr)
        raise typer.Exit from None


@contextlib.contextmanager
def covering_late_compiles(waiting: Waiting) -> Iterator[None]:
    """A user's agent may first use a kernel during the show. The window then says so, and answers."""
    screen, seconds = _Screen(), 0.0

    def is_compiling() -> bool:
        nonlocal seconds
        seconds = seconds + FRAME_SECONDS if calls_are_running() else 0.0
        return seconds > UNNOTICED_SECONDS

    with (
        contextlib.suppress(_Left),
        heartbeat(lambda: screen.tend(waiting, seconds), FRAME_SECONDS, is_compiling),
    ):
        yield
