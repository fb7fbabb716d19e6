"""Two boards side by side, in the three render modes."""

import dataclasses
import textwrap

import numpy as np
import pytest

from tetris_env import PRESETS, Game
from tetris_env.render import THEMES, Renderer
from tetris_env.render.backend import pygame
from tetris_env.render.match import Seat, draw_match
from tetris_env.render.painter import surface_pixels
from tetris_env.render.themes import RED
from tetris_env.render.view import View

SMALL = PRESETS["basic"].replace(width=6, height=5)


def scene(rules=SMALL, queue="TSO", **changes):
    game = Game(rules, 0)
    game.reset(0, {"queue": queue})
    return dataclasses.replace(game.scene(), **changes)


def frame(mode, first, second, theme="basic"):
    return Renderer(mode, theme).render_batch([(first, second)], 0)[0]


def red_height(image):
    return int((image == RED).all(axis=2).any(axis=1).sum())


def test_ansi():
    text = frame("ansi", scene(pending=2, attack=7), scene(queue="OI", pending=99, over=True))
    assert text == textwrap.dedent("""\
         Player 0                           Player 1
         |  @   |  Attack 7                !|  @@  |  Attack 0
         | @@@  |  Pending 2               !|  @@  |  Pending 99
         |......|  Lines  0                !|......|  Lines  0
         |......|  Pieces 0                !|......|  Pieces 0
         |......|  Next   S                !|......|  Next   I
        !|..+...|          oo              !|..++..|         oooo
        !|.+++..|         oo               !|..++..|  GAME OVER
         +------+  WINNER                   +------+
        """)


@pytest.mark.parametrize(
    ("theme", "rules"),
    [
        *PRESETS.items(),
        ("big", PRESETS["big"].replace(width=256, height=512, hold=True, preview=7)),
        ("research", PRESETS["research"].replace(width=4, height=4)),
    ],
    ids=lambda value: value if isinstance(value, str) else f"{value.width}x{value.height}",
)
def test_each_meter_grows_with_its_own_seats_pending_rows(theme, rules):
    quiet = scene(rules)
    images = [frame("rgb_array", quiet, scene(rules, pending=rows), theme) for rows in (0, 2, 4, 10**6)]
    assert len({image.shape for image in images}) == 1 and not images[0].shape[1] % 2
    lefts, rights = zip(*(np.hsplit(image, 2) for image in images), strict=True)
    assert all((left == lefts[0]).all() for left in lefts)
    heights = [red_height(right) for right in rights]
    assert heights == sorted(set(heights)) and heights[0] == 0


def test_swapping_the_seats_swaps_the_halves_below_the_names():
    first, second = scene(attack=3, pending=1), scene(queue="OI", over=True)
    left, right = np.hsplit(frame("rgb_array", first, second)[50:], 2)
    assert (np.hstack([right, left]) == frame("rgb_array", second, first)[50:]).all()
    assert (left != right).any()


def test_the_attack_and_the_result_are_shown():
    def left_half(first, second):
        return np.hsplit(frame("rgb_array", first, second), 2)[0].tobytes()

    playing, lost = scene(), scene(over=True)
    pairs = [(playing, playing), (scene(attack=1), playing), (playing, lost), (lost, playing), (lost, lost)]
    assert len({left_half(*pair) for pair in pairs}) == len(pairs)


@pytest.mark.parametrize("size", [(1, 1), (40, 900), (301, 77), (2500, 800)])
def test_a_match_fits_a_window_of_any_size(size):
    surface = pygame.Surface(size, depth=32)
    _, sidebar, _ = draw_match(surface, [Seat(scene(pending=3), "x" * 300)] * 2, View(THEMES["big"]), 200)
    assert sidebar.right <= size[0] and sidebar.bottom <= size[1]


def test_the_window_shows_matches_beside_single_games(monkeypatch):
    monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda: [(1920, 1080)])
    match = scene(pending=3), scene()
    first, second = Renderer("human", "basic"), Renderer("human", "basic")
    first.render_batch([match], 0)
    assert (surface_pixels(pygame.display.get_surface()) == frame("rgb_array", *match)).all()
    second.render_batch([scene(), *[match] * 9], 0)
    top, bottom = np.array_split(surface_pixels(pygame.display.get_surface()), 2)
    assert red_height(top) and red_height(bottom)
    first.close()
    second.close()
