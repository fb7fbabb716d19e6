"""What ``render()`` shows of a game or of a match."""

from __future__ import annotations

from tetris_env.render.backend import pygame
from tetris_env.render.layout import natural_size
from tetris_env.render.match import Seat, draw_match, match_size
from tetris_env.render.painter import draw_for_spectator, surface_pixels
from tetris_env.render.tiles import Pixels
from tetris_env.render.view import SEAT_NAMES, View, verdicts
from tetris_env.scene import MatchScene, Scene


def frame_size(scene: Scene | MatchScene, view: View) -> tuple[int, int]:
    return natural_size(scene.rules, view) if isinstance(scene, Scene) else match_size(scene[0].rules, view)


def draw_frame(surface: pygame.Surface, scene: Scene | MatchScene, view: View) -> None:
    if isinstance(scene, Scene):
        draw_for_spectator(surface, scene, view)
    else:
        draw_match(surface, list(map(Seat, scene, SEAT_NAMES, verdicts(scene))), view)


def frame_image(scene: Scene | MatchScene, view: View) -> Pixels:
    """The frame at its natural size."""
    surface = pygame.Surface(frame_size(scene, view), depth=32)
    draw_frame(surface, scene, view)
    return surface_pixels(surface)
