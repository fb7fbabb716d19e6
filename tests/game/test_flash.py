"""The bands that cleared rows leave, and the stack that rides down on them."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from drawing_rig import THEME, drawn, game_of, line_at, picture, sign

from tetris_cli.arcade.flash import FLASH_MS, Flash
from tetris_env import PRESETS, Action
from tetris_env.render.view import Marks
from tetris_env.scene import GARBAGE

RULES = PRESETS["guideline"].replace(width=6, height=10, hidden_rows=2)
BOARD = [
    "#.....",
    "#####.",
    "##.##.",
    "#####.",
    "#.###.",
]  # An I on the right clears two rows that lie apart.


def cleared(rules=RULES):
    game, flash = game_of(rules, board=BOARD, queue="IOT", position=(1, 2, 5)), Flash()
    drop(game, flash)
    return game, flash


def drop(game, flash):
    flash.start(game.press(Action.HARD_DROP).cleared_rows, game.scene())


def filled(lines):
    """Garbage has its gaps at random."""
    return ["garbage" if line.count("#") == 5 else line for line in lines]


def test_at_first_the_rows_that_went_are_lit_and_every_other_is_where_it_was():
    game, flash = cleared()
    assert flash.marks() == Marks((), (8, 10), 1.0)
    assert picture(*drawn(game.scene(), flash.marks())) == [
        *["  OO  "] * 2,
        *["......"] * 4,
        "..++..",
        "#.++..",
        "======",
        "##.##I",
        "======",
        "#.###I",
    ]


@pytest.mark.parametrize("share", [0.25, 0.5, 0.75])
def test_the_bands_shrink_and_the_stack_and_an_outline_ride_on_them(share):
    game, flash = cleared()
    flash.advance(FLASH_MS * (1 - share))
    pixels, layout = drawn(game.scene(), flash.marks(outlines=(((9, 5),),)), size=(900, 700))
    cell, band = layout.cell, int(np.ceil(layout.cell * share))
    lit = [y for y in range(layout.well.top, layout.well.bottom) if line_at(pixels, layout, y) == "======"]
    row_10 = layout.well.top + (10 - layout.first_row) * layout.cell
    lower, upper = row_10 + layout.cell - band, row_10 - 2 * band
    assert lit == [*range(upper, upper + band), *range(lower, lower + band)]
    assert line_at(pixels, layout, upper - cell // 2) == "#.++.?"
    assert line_at(pixels, layout, lower - cell // 2) == "##.##I"
    assert tuple(pixels[upper - cell, layout.well.right - 1]) == THEME.chrome.text
    assert picture(pixels, layout)[:2] == ["  OO  "] * 2


def test_at_the_end_nothing_is_left():
    game, flash = cleared()
    flash.advance(FLASH_MS)
    assert flash.marks(readouts=(("a", "b"),)) == Marks(readouts=(("a", "b"),))
    assert picture(*drawn(game.scene(), flash.marks()))[-3:] == ["#.++..", "##.##I", "#.###I"]


def test_garbage_that_rises_with_the_same_lock_lifts_the_bands():
    game, flash = cleared(RULES.replace(garbage_every=1))
    lines = filled(picture(*drawn(game.scene(), flash.marks())))
    assert lines[-6:] == ["#.++..", "======", "##.##I", "======", "#.###I", "garbage"]


def test_a_lock_during_the_flash_rides_too_and_its_garbage_lifts_the_bands():
    game, flash = cleared(RULES.replace(garbage_every=2))
    drop(game, flash)
    lines = filled(picture(*drawn(game.scene(), flash.marks(), ghost=False)))
    assert lines[-7:] == ["..OO..", "#.OO..", "======", "##.##I", "======", "#.###I", "garbage"]


def test_an_opponents_rows_lift_the_bands_by_their_number():
    game, flash = cleared()
    scene = game.scene()
    cells = np.vstack([scene.cells[3:], [[GARBAGE] * 5 + [0]] * 3]).astype(np.uint8)
    for _ in range(2):
        flash.start((), replace(scene, cells=cells))
        assert flash.rows == (5, 7)


def test_another_clear_takes_the_place_of_the_first():
    game, flash = game_of(RULES, board=["##..##"] * 4, queue="OOT"), Flash()
    drop(game, flash)
    flash.advance(FLASH_MS / 2)
    game.reset(0, {"board": ["#....#", "##..##", "#####."], "queue": "OT"})
    drop(game, flash)
    lines = picture(*drawn(game.scene(), flash.marks(), ghost=False))
    assert lines[-4:] == ["......", "#.OO.#", "======", "#####."]


def test_tiny_cells_and_the_close_up_have_their_bands():
    rules = PRESETS["guideline"].replace(width=100, height=200)
    scene = game_of(rules, board=["#" * 99 + "."] * 3, queue="O").scene()
    pixels, layout = drawn(scene, Marks(flash_rows=(216, 219), flash=0.1), size=(1200, 680), ghost=False)

    def runs(x, rect):
        column = pixels[rect.top : rect.bottom, x]
        return [(mark, len(list(run))) for mark, run in itertools.groupby(map(sign, column))]

    assert layout.cell == 3
    assert runs(layout.well.left, layout.well)[1:] == [("#", 3), ("=", 1), ("#", 6), ("=", 1)]
    close_up = [run for run in runs(layout.close_up.centerx + 5, layout.close_up) if run[0] in "#="]
    assert [mark if mark == "#" else length for mark, length in close_up] == ["#", 2, "#", "#", 2]
