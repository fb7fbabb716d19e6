"""Where things go in wide and in tall windows, and the readouts."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from drawing_rig import THEME, VIEW, drawn, game_of, picture

from tetris_env import PRESETS
from tetris_env.render import pen
from tetris_env.render.backend import pygame
from tetris_env.render.layout import plan
from tetris_env.render.match import Seat, draw_match, match_size
from tetris_env.render.painter import draw_scene, surface_pixels
from tetris_env.render.view import Marks

GUIDELINE = PRESETS["guideline"]
BOARDS = {
    **PRESETS,
    "100x200": GUIDELINE.replace(width=100, height=200, preview=7),
    "60x10": PRESETS["big"].replace(width=60, height=10),
    "4x4": PRESETS["basic"].replace(width=4, height=4, hold=True, preview=0),
}
SIZES = [(1366, 768), (1920, 1080), (640, 480), (500, 1000), (400, 900), (768, 1024), (700, 701)]
READOUTS = tuple((label, "1:23.45") for label in "ABCDEF")
SIDEBAR = 208


def parts(layout):
    cards = layout.name, layout.hold, layout.queue, layout.totals, layout.close_up
    return [rect for rect in (layout.board, layout.meter, *cards) if rect]


def match(rules, size, readouts=()):
    surface = pygame.Surface(size, depth=32)
    seats = [Seat(game_of(rules).scene(), "Name", "GAME OVER", Marks(readouts=readouts))] * 2
    return draw_match(surface, seats, VIEW, SIDEBAR)


@pytest.mark.parametrize("name", BOARDS)
def test_every_part_is_in_the_window_and_none_covers_another(name):
    rules = BOARDS[name]
    for size in SIZES:
        alone, (_, sidebar, seats) = plan(rules, VIEW, size, SIDEBAR), match(rules, size)
        for layout in (alone, seats[0]):
            assert (bool(layout.hold), bool(layout.queue)) == (rules.hold, rules.preview > 0)
        for rects in ([*parts(alone), alone.sidebar], [*parts(seats[0]), *parts(seats[1]), sidebar]):
            assert pygame.Rect(0, 0, *size).contains(rects[0].unionall(rects)), size
            pairs = itertools.combinations(rects, 2)
            assert [pair for pair in pairs if pair[0].inflate(-2, -2).colliderect(pair[1])] == [], size


@pytest.mark.parametrize("size", [(1, 1), (1, 2), (3, 900), (900, 3), (15, 40)])
@pytest.mark.parametrize("name", ["guideline", "100x200"])
def test_a_window_too_small_for_anything_is_still_drawn(name, size):
    surface, marks = pygame.Surface(size, depth=32), Marks((((30, 1),),), (38,), 0.5, readouts=READOUTS)
    _, layout = draw_scene(surface, game_of(BOARDS[name]).scene(), VIEW, marks, SIDEBAR)
    assert [each.cell for each in (layout, *match(BOARDS[name], size, READOUTS).seats)] == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "size", "plain", "portrait"),
    [
        ("guideline", (500, 1000), 17, 36),
        ("guideline", (400, 900), 13, 28),
        ("guideline", (768, 1024), 26, 37),
        ("big", (500, 1000), 10, 18),
        ("60x10", (500, 1000), 5, 7),
    ],
)
def test_a_tall_window_gets_larger_cells_and_a_band(name, size, plain, portrait):
    old, new = (plan(BOARDS[name], replace(VIEW, portrait=each), size, SIDEBAR) for each in (False, True))
    assert (old.cell, new.cell) == (plain, portrait)
    assert new.sidebar.top > new.well.bottom and new.sidebar.width > 0.9 * size[0]


def test_a_wide_window_keeps_its_layout():
    old, new = (plan(GUIDELINE, replace(VIEW, portrait=each), (1366, 768), SIDEBAR) for each in (False, True))
    assert old == new


@pytest.mark.parametrize(("size", "cells"), [((1366, 768), [33, 23]), ((500, 1000), [28, 10])])
def test_the_first_seat_of_a_match_is_the_large_one(size, cells):
    surface = pygame.Surface(size, depth=32)
    seats = [
        Seat(game_of(GUIDELINE, queue="O", board=[row]).scene(), "") for row in ("#" + "." * 9, "." * 9 + "#")
    ]
    layouts = draw_match(surface, seats, VIEW, SIDEBAR).seats
    assert [layout.cell for layout in layouts] == cells
    assert [picture(surface_pixels(surface), layout)[-1] for layout in layouts] == [
        "#...++....",
        "....++...#",
    ]


def test_a_match_at_its_own_size_has_the_first_well_of_a_game_alone():
    size = match_size(GUIDELINE, VIEW, SIDEBAR)
    cells = [layout.cell for layout in match(GUIDELINE, size).seats]
    assert (size, cells, plan(GUIDELINE, VIEW, size, SIDEBAR).cell) == ((1182, 680), [29, 18], 29)


def test_the_headroom_lies_on_top_of_the_well():
    layout = plan(GUIDELINE, VIEW, (1366, 768))
    assert (layout.headroom.top, layout.well.top, layout.well.bottom) == (21, 87, 747)


@pytest.mark.parametrize("size", [(900, 680), (500, 1000)])
def test_readouts_replace_the_totals_and_only_the_first_has_the_accent(size):
    scene = game_of(GUIDELINE, queue="OOOOOO").scene()

    def card(scene, *texts):
        pixels, layout = drawn(scene, Marks(readouts=tuple(("Label", text) for text in texts)), size)
        return pixels[layout.totals.top : layout.totals.bottom, layout.totals.left : layout.totals.right]

    def accent(pixels):
        return (pixels == THEME.chrome.accent).all(axis=2)

    assert (card(scene, "1", "2") == card(replace(scene, score=99, lines=9), "1", "2")).all()
    assert (accent(card(scene, "1", "2")) == accent(card(scene, "1", "3"))).all()
    assert (accent(card(scene, "1", "2")) != accent(card(scene, "4", "2"))).any()
    assert (card(scene, *"123456") != card(scene, *"123457")).any()


@pytest.mark.parametrize("fit", [300, 50])
def test_figures_stand_still_and_are_drawn_from_the_same_few_pictures(fit):
    def written(words):
        surface = pygame.Surface((300, 40), depth=32)
        pen.Pen(surface, THEME.chrome, 1).figures(words, (0, 20), 24, (255, 255, 255), fit)
        return surface_pixels(surface)[:, :, 0]

    def last_columns(pixels):
        end = np.flatnonzero(pixels.any(axis=0))[-1]
        return end, pixels[:, end - 4 : end].tobytes()

    ends = {last_columns(written(f"{digit}:{digit}{digit}.{digit}7")) for digit in range(10)}
    assert len(ends) == 1 and ends.pop()[0] <= fit
    misses = pen._line.cache_info().misses
    written("3:14.15")
    assert pen._line.cache_info().misses == misses
