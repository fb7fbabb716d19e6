"""The open strip above the well."""

from dataclasses import replace

import pytest
from drawing_rig import THEME, VIEW, drawn, game_of, picture

from tetris_env import PRESETS, Action
from tetris_env.render.backend import pygame
from tetris_env.render.match import Seat, draw_match
from tetris_env.render.painter import surface_pixels
from tetris_env.render.view import Marks, headroom_rows

GUIDELINE = PRESETS["guideline"]
TALL_PIECES = {"P": ["##", "##", "#."], "1": ["#"]}


def test_a_new_s_is_whole_on_the_backdrop_above_the_well():
    lines = picture(*drawn(game_of(GUIDELINE, queue="S").scene()))
    assert lines == ["    SS    ", "   SS     ", *["." * 10] * 18, "....++....", "...++....."]


@pytest.mark.parametrize(
    ("rules", "rows"),
    [
        (PRESETS["big"], 4),
        (PRESETS["basic"], 2),
        (GUIDELINE, 2),
        (GUIDELINE.replace(hidden_rows=1), 1),
        (GUIDELINE.replace(spawn="scatter"), 4),
        (PRESETS["research"].replace(piece_set=TALL_PIECES), 3),
        (PRESETS["research"].replace(piece_set="O"), 2),
        (PRESETS["stone"], 0),
    ],
)
def test_it_is_as_high_as_a_new_piece_reaches_in_the_engine_before_and_after_a_turn(rules, rows):
    game, reach = game_of(rules), 0
    for seed, name in enumerate(rules.piece_names * 8):  # Some spawns are random.
        for turn in (Action.ROTATE_CW, Action.ROTATE_CCW):
            game.reset(seed, {"queue": [name]})
            cells = game.scene().falling
            game.press(turn)
            reach = max(reach, rules.hidden_rows - min(cells + game.scene().falling)[0])
    assert headroom_rows(rules, VIEW) == rows == reach


def test_nes_has_none_and_nor_has_a_view_of_the_hidden_rows():
    assert headroom_rows(PRESETS["nes"], VIEW) == 0
    scene = game_of(GUIDELINE).scene()
    with_it, without = (drawn(scene, hidden_rows=True, headroom=each)[0] for each in (True, False))
    assert (with_it == without).all()


def test_locked_cells_the_ghost_and_an_outline_show_in_it():
    scene = game_of(GUIDELINE, queue="O", board=["#........."] * 22).scene()
    scene = replace(scene, ghost=((18, 7), (19, 7), (20, 7)))
    pixels, layout = drawn(scene, Marks(outlines=(((19, 9),),)))
    assert picture(pixels, layout)[:3] == ["#   OO +  ", "#   OO + ?", "#......+.."]
    above, below = layout.well.top - layout.cell, layout.well.top + layout.cell
    assert tuple(pixels[above, layout.well.right - 1]) == THEME.chrome.text
    assert tuple(pixels[above, layout.well.right + 1]) == THEME.chrome.backdrop
    assert tuple(pixels[below, layout.well.right + 1]) == THEME.chrome.raised


@pytest.mark.parametrize("portrait", [False, True])
def test_both_seats_of_a_match_have_it(portrait):
    surface = pygame.Surface((1366, 768), depth=32)
    seats = [Seat(game_of(GUIDELINE, queue=name).scene(), name) for name in "ST"]
    layouts = draw_match(surface, seats, replace(VIEW, portrait=portrait), 208).seats
    tops = [picture(surface_pixels(surface), layout)[:2] for layout in layouts]
    assert tops == [["    SS    ", "   SS     "], ["    T     ", "   TTT    "]]
