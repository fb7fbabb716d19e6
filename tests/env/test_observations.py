"""What the "pixels", "afterstates" and "features" observations show."""

import numpy as np
import pytest

from tetris_env import Action

from .pairs import for_each_pair
from .pictures import IDS, bare, frames, staged
from .trajectories import differ

PALETTE = {
    0x000000: ".",
    0x400000: "-",  # an empty hidden cell
    0x404040: "|",
    0x0080FF: "#",
    0xFFFFFF: "o",
    0x00FF00: "n",
    0xFFFF00: "H",
    0x808000: "h",  # held, and not to be had again before a lock
}


def pixel_cells(image, scale):
    cells = image[::scale, ::scale]
    assert np.array_equal(image, cells.repeat(scale, 0).repeat(scale, 1))
    return ["".join(PALETTE[int.from_bytes(colour.tobytes())] for colour in row) for row in cells]


def test_pixels_show_the_grid_the_preview_and_the_held_piece():
    expected = frames("""
        --o---|............  --oo--|............  ------|............
        -ooo--|............  --oo--|............  -oooo-|............
        ......|............  ......|............  ......|............
        ......|.nn.........  ......|........h...  ..##..|..nn....H...
        ......|.nn.........  ......|.nnnn..hhh..  ..##..|.nn....HHH..
        ##.###|............  ##.###|............  ##.###|............
    """)
    keywords = {"hidden_rows": 2, "preview": 1, "hold": True, "obs_type": "pixels"}
    env = bare(rules="basic", width=6, height=4, gravity_steps=0, **keywords)
    images = [env.reset(seed=0, options={"board": ["##.###"], "queue": "TOIS"})[0]]
    images += [env.step(action)[0] for action in (Action.HOLD, Action.HARD_DROP)]
    assert [pixel_cells(image, scale=6) for image in images] == expected


@pytest.mark.parametrize(("width", "height"), [(4, 4), (20, 36), (256, 4), (4, 512)])
def test_an_image_has_a_pixel_for_every_cell_and_suits_a_cnn(width, height):
    space = bare(width=width, height=height, obs_type="pixels").observation_space
    rows, columns, channels = space.shape
    assert (space.dtype, channels, space.low.max(), space.high.min()) == (np.uint8, 3, 0, 255)
    assert rows >= max(36, height + 4)
    assert columns >= max(36, width)


def test_pixels_do_not_depend_on_the_theme():
    images = [bare(obs_type="pixels", theme=theme).reset(seed=0)[0] for theme in ("big", "stone")]
    assert np.array_equal(*images)


def slots(rows, piece, **keywords):
    """The valid slots as a picture: a row for each count of clockwise turns, a column for each distance."""
    observation = staged(rows, piece, **keywords).game.observe("afterstates")
    return ["".join(".v"[flag] for flag in row) for row in observation["valid"].reshape(4, -1)]


def test_afterstates_for_keys_go_by_turns_and_columns_away():
    rows = [".o....", "ooo...", "......", "......", "......", "......"]
    assert slots(rows, "T") == [".....vvvv..", "....vvvvv..", ".....vvvv..", ".....vvvvv."]
    assert slots(rows, "T", teleport=True) == ["..vvvv.", ".vvvvv.", "..vvvv.", ".vvvvv."]


def test_afterstates_for_keys_leave_out_twins_and_drops_that_the_piece_has_passed():
    rows = ["......", "......", ".....#", "oo...#", "oo...#", ".....#"]
    assert slots(rows, "O") == [".....vvvv..", *["..........."] * 3]


@pytest.mark.parametrize(
    "change",
    [
        {"board": ["###......."]},
        {"queue": "SIL"},
        {"queue": "TOL"},
        {"queue": "TIJ"},
    ],
    ids=["board", "piece", "next piece", "last of the preview"],
)
@for_each_pair(obs_types=["board", "features", "pixels"])
def test_the_observation_tells_games_apart(env_id, obs_type, change):
    env = bare(env_id, rules="guideline", preview=2, obs_type=obs_type)
    options = {"board": ["##........"], "queue": "TIL"}
    assert differ(env.reset(seed=0, options=options)[0], env.reset(seed=0, options=options | change)[0])


@pytest.mark.parametrize("env_id", IDS)
def test_features_are_one_flat_vector_between_minus_one_and_one(env_id):
    space = bare(env_id, obs_type="features").observation_space
    assert (space.dtype, len(space.shape), space.low.min(), space.high.max()) == (np.float32, 1, -1, 1)
