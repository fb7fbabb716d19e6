"""One moment of a game or a match as a spectator sees it, in a window or in a movie."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tetris_cli.arcade.commentary import AnyCommentary, Commentary, draw_commentary
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH
from tetris_env.render.backend import pygame
from tetris_env.render.layout import natural_size
from tetris_env.render.match import Seat, draw_match, match_size
from tetris_env.render.painter import draw_banner, draw_for_spectator, surface_pixels
from tetris_env.render.pen import Pen
from tetris_env.render.tiles import Pixels
from tetris_env.render.view import Marks, View
from tetris_env.scene import Scene


@dataclass(frozen=True)
class Picture:
    scene: Scene
    view: View
    marks: Marks
    commentary: Commentary | None = None
    verdict: str = ""  # across the well, unless the game is over

    @property
    def sidebar(self) -> int:
        return 0 if self.commentary is None else SIDEBAR_WIDTH


@dataclass(frozen=True)
class MatchPicture:
    seats: tuple[Seat, ...]
    view: View
    commentary: AnyCommentary | None = None

    @property
    def sidebar(self) -> int:
        return 0 if self.commentary is None else SIDEBAR_WIDTH


AnyPicture = Picture | MatchPicture


def picture_size(picture: AnyPicture) -> tuple[int, int]:
    if isinstance(picture, MatchPicture):
        return match_size(picture.seats[0].scene.rules, picture.view, picture.sidebar)
    return natural_size(picture.scene.rules, picture.view, picture.sidebar)


def draw_picture(
    surface: pygame.Surface, picture: AnyPicture, idle_verdict: str = ""
) -> tuple[Pen, pygame.Rect]:
    """Return a pen, and the place of the sidebar. `idle_verdict` goes over a game that has no other."""
    if isinstance(picture, MatchPicture):
        seats = [replace(seat, verdict=seat.verdict or idle_verdict) for seat in picture.seats]
        pen, sidebar, _ = draw_match(surface, seats, picture.view, picture.sidebar)
        if picture.commentary is not None:
            draw_commentary(pen, sidebar, picture.commentary, seats[0].scene.rules)
        return pen, sidebar
    pen, layout = draw_for_spectator(surface, picture.scene, picture.view, picture.marks, picture.sidebar)
    if (verdict := picture.verdict or idle_verdict) and not picture.scene.over:
        draw_banner(pen, layout, verdict)
    if picture.commentary is not None:
        draw_commentary(pen, layout.sidebar, picture.commentary, picture.scene.rules)
    return pen, layout.sidebar


def picture_pixels(picture: AnyPicture, size: tuple[int, int]) -> Pixels:
    surface = pygame.Surface(size, depth=32)
    draw_picture(surface, picture)
    return surface_pixels(surface)
