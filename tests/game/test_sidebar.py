"""The buttons and the list of keys, as a column and as a band."""

import itertools
from dataclasses import replace

import pytest
from drawing_rig import THEME, VIEW

from tetris_cli.arcade.pointer import Pointer
from tetris_cli.arcade.sidebar import Sidebar, draw_sidebar
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH, KeyRow, Panel
from tetris_env import PRESETS
from tetris_env.render.backend import pygame
from tetris_env.render.layout import plan
from tetris_env.render.painter import surface_pixels
from tetris_env.render.pen import Pen

PAD = [["hold", "turn_back", "turn", "drop"], ["left", "down", "right"]]
BUTTONS = ["main", "restart", "menu", "sound", *PAD[0], *PAD[1]]
SWITCHES = list("abcdefg")
SIDEBAR = Sidebar(
    ("main", "Pause"),
    [(order, order.title()) for order in BUTTONS[1:4]],
    [[(name, name) for name in row] for row in PAD],
    [
        *[(None, KeyRow("Turn", ["up", "x"]))] * 12,
        *((key, KeyRow("Switch", [key], True)) for key in SWITCHES),
    ],
)


def drawn(size, sidebar=SIDEBAR, rules=PRESETS["guideline"]):
    """The surface, the sidebar's place and the place of each order."""
    surface, pointer = pygame.Surface(size, depth=32), Pointer(print)
    layout = plan(rules, VIEW, size, SIDEBAR_WIDTH)
    draw_sidebar(Panel(Pen(surface, THEME.chrome, layout.unit), pointer), layout.sidebar, sidebar)
    return surface, layout.sidebar, {order: rect for rect, order in pointer.buttons}


@pytest.mark.parametrize(
    ("size", "orders"),
    [
        ((1366, 768), BUTTONS + SWITCHES),
        ((640, 480), BUTTONS + SWITCHES),
        ((768, 1024), SWITCHES + BUTTONS),
        ((500, 1000), BUTTONS),
    ],
)
def test_all_of_it_fits_its_place_with_nineteen_rows_of_keys(size, orders):
    low_board = PRESETS["guideline"].replace(height=8)  # Its column is the shortest.
    surface, place, buttons = drawn(size, rules=low_board)
    assert list(buttons) == orders
    assert not any(a.inflate(0, -2).colliderect(b) for a, b in itertools.combinations(buttons.values(), 2))
    surface.fill(0, place.inflate(2, 2))
    assert not surface_pixels(surface).any()


@pytest.mark.parametrize("size", [(400, 900), (500, 1000), (768, 1024)])
def test_the_bands_pad_suits_thumbs(size):
    _, _, buttons = drawn(size)
    assert min(min(buttons[name].size) for row in PAD for name in row) >= 44


@pytest.mark.parametrize("size", [(1, 1), (1, 2), (3, 900), (900, 3)])
def test_no_window_is_too_small(size):
    assert set(BUTTONS) <= set(drawn(size)[2])


def test_both_shift_keys_have_one_cap():
    def pixels(*keys):
        return surface_pixels(drawn((1366, 768), replace(SIDEBAR, keys=[(None, KeyRow("Hold", keys))]))[0])

    assert (pixels("c", "lshift", "rshift") == pixels("c", "lshift")).all()
    assert (pixels("c", "lshift") != pixels("c")).any()
