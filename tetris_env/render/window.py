"""Opening pygame's one window."""

from __future__ import annotations

import os
import warnings

from tetris_env.render.backend import pygame, quiet_drivers
from tetris_env.render.sprites import pixel_surface
from tetris_env.render.themes import THEMES
from tetris_env.render.tiles import block_tile

SCREEN_SHARE = 0.9  # leaves room for the title bar and a task bar
INVISIBLE_DRIVERS = ("offscreen", "dummy")


class NoDisplayError(OSError):
    """There is no screen to open a window on."""


def open_window(size: tuple[int, int], title: str) -> pygame.Surface:
    """Open a resizable window of ``size``, shrunk to fit the screen."""
    start_display()
    pygame.display.set_caption(title)
    pygame.display.set_icon(_icon())
    return _set_mode(fitted_size(size, enlarge=False), pygame.RESIZABLE)


def fitted_size(size: tuple[int, int], enlarge: bool) -> tuple[int, int]:
    """``size`` in its own shape, shrunk to fit the screen; ``enlarge`` lets it grow too."""
    screen_width, screen_height = pygame.display.get_desktop_sizes()[0]
    scale = SCREEN_SHARE * min(screen_width / size[0], screen_height / size[1])
    if scale > 1:
        scale = max(1, 0.9 * scale) if enlarge else 1
    return max(1, int(size[0] * scale)), max(1, int(size[1] * scale))


def set_fullscreen(on: bool, window_size: tuple[int, int]) -> pygame.Surface:
    """Fill the screen at its own resolution, or go back to a window of that size in its middle."""
    if on:
        return _set_mode((0, 0), pygame.FULLSCREEN)
    os.environ.setdefault("SDL_VIDEO_CENTERED", "1")  # A window that grows would leave the screen.
    with warnings.catch_warnings(action="ignore"):  # On X11 this call only ends the full screen, and says so.
        _set_mode(window_size, pygame.RESIZABLE)
    pygame.event.pump()
    return _set_mode(window_size, pygame.RESIZABLE)


def _set_mode(size: tuple[int, int], flags: int) -> pygame.Surface:
    try:
        return pygame.display.set_mode(size, flags)
    except pygame.error as error:
        raise NoDisplayError(f"the window could not be opened ({error})") from error


def start_display() -> None:
    """Connect to the screen, or raise `NoDisplayError`."""
    was_started = pygame.display.get_init()
    # Otherwise SDL takes SIGTERM for a click on the close button, and a training run could not be killed.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        with quiet_drivers():
            pygame.display.init()
    except pygame.error as error:
        raise NoDisplayError(f"there is no display ({error})") from error
    # SDL falls back on an invisible driver silently. One that is asked for by name is accepted.
    if pygame.display.get_driver() in INVISIBLE_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
        if not was_started:
            close_window()
        raise NoDisplayError("there is no display")
    if pygame.display.get_driver() == "x11":
        # By default frames go through OpenGL, which without a GPU costs several times what drawing them does.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")


def close_window() -> None:
    """Close the window and nothing else: ``pygame.quit()`` would also stop other users of pygame."""
    pygame.display.quit()


def _icon() -> pygame.Surface:
    theme = THEMES["big"]
    icon = pygame.Surface((60, 60), pygame.SRCALPHA)
    tile = pixel_surface(block_tile(20, theme.colors["T"], theme.chrome.well, theme.tiles))
    for corner in ((20, 10), (0, 30), (20, 30), (40, 30)):
        icon.blit(tile, corner)
    return icon
