"""The window of ``render_mode="human"``. pygame has one to a process, so environments share it."""

from __future__ import annotations

import logging
import math
import time
import weakref
from collections.abc import Sequence

from tetris_env.render.backend import pygame, quiet_drivers
from tetris_env.render.frames import draw_frame, frame_size
from tetris_env.render.view import View
from tetris_env.render.window import NoDisplayError, close_window, open_window
from tetris_env.scene import MatchScene, Scene

MOST_GAMES = 8  # more would be too small to follow; a match counts as two
_MOTION_EVENTS = (pygame.MOUSEMOTION, pygame.FINGERMOTION, pygame.JOYAXISMOTION, pygame.WINDOWMOVED)
_SECONDS_TO_KEEP_MOTION = 10

_logger = logging.getLogger("tetris_env")


class Viewer:
    """One environment's share of the window."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.scenes: Sequence[Scene | MatchScene] = ()
        self.dismissed = False  # the user closed the window, or there is no screen
        self._shown_at = -math.inf

    def wait(self, period: float) -> None:
        """Until so many seconds have passed since the last frame."""
        if not self.dismissed:
            time.sleep(max(0.0, self._shown_at + period - time.monotonic()))
            self._shown_at = time.monotonic()

    def show(self, scenes: Sequence[Scene | MatchScene]) -> None:
        if self.dismissed or not scenes:
            return
        self.scenes = scenes[:MOST_GAMES]
        _window.refresh(self)

    def close(self) -> None:
        _window.leave(self)


class _SharedWindow:
    def __init__(self) -> None:
        # Weak, so that an environment dropped without `close()` gives up its place.
        self._viewers: weakref.WeakKeyDictionary[Viewer, None] = weakref.WeakKeyDictionary()
        self._opened_for = 0  # games
        self._drawn_as: tuple[object, ...] = ()
        self._motion_cleared_at = 0.0
        self._caller_uses_display = False

    def refresh(self, viewer: Viewer) -> None:
        self._viewers[viewer] = None
        games = [(owner, scene) for owner in self._viewers for scene in owner.scenes]
        widest = max((scene for _, scene in games), key=_board_count)
        games = games[: MOST_GAMES // _board_count(widest)]
        rows = 1 if len(games) * _board_count(widest) <= 3 else 2
        columns = math.ceil(len(games) / rows)
        # Another library's `pygame.quit()` takes our window with it, and then we open it again.
        if len(games) > self._opened_for or pygame.display.get_surface() is None:
            width, height = frame_size(widest, games[0][0].view)
            if not self._opened_for:
                self._caller_uses_display = pygame.display.get_init()
            try:
                open_window((width * columns, height * rows), "BigTetris")
            except NoDisplayError as error:
                _logger.warning('render_mode="human" shows nothing: %s. "rgb_array" and "ansi" work.', error)
                self._dismiss()
                return
            if not self._opened_for:
                pygame.event.clear(pygame.QUIT)  # That was for an earlier window.
            self._opened_for, self._drawn_as = len(games), ()
        if self._close_requested():
            # The caller may have an event loop of its own, which must go on working and get this event too.
            self._caller_uses_display = True
            self._dismiss()
            pygame.event.post(pygame.event.Event(pygame.QUIT))
            return

        surface = pygame.display.get_surface()
        assert surface is not None
        arrangement = (surface.get_size(), [id(owner) for owner, _ in games])
        everything, self._drawn_as = arrangement != self._drawn_as, arrangement
        if everything:
            surface.fill(viewer.view.theme.chrome.backdrop)
        width, height = surface.get_width() // columns, surface.get_height() // rows
        for place, (owner, scene) in enumerate(games):
            if everything or owner is viewer:
                pane = surface.subsurface((place % columns * width, place // columns * height, width, height))
                draw_frame(pane, scene, owner.view)
        pygame.display.flip()

    def leave(self, viewer: Viewer) -> None:
        if viewer in self._viewers:
            del self._viewers[viewer]
            if not self._viewers:
                self._dismiss()

    def _close_requested(self) -> bool:
        """The events stay for the caller. Only motion expires: unread, it would fill the queue."""
        if time.monotonic() > self._motion_cleared_at + _SECONDS_TO_KEEP_MOTION:
            self._motion_cleared_at = time.monotonic()
            pygame.event.clear(_MOTION_EVENTS, pump=False)
        return bool(pygame.event.peek(pygame.QUIT))

    def _dismiss(self) -> None:
        for viewer in self._viewers:
            viewer.dismissed = True
        self._viewers.clear()
        if self._opened_for and pygame.display.get_init():
            close_window()
            if self._caller_uses_display:
                with quiet_drivers():
                    pygame.display.init()
        self._opened_for = 0


def _board_count(scene: Scene | MatchScene) -> int:
    return 1 if isinstance(scene, Scene) else len(scene)


_window = _SharedWindow()
