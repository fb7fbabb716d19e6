"""The environments' three render modes."""

import copy
import logging
import pickle
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from game_rig import post
from gymnasium.utils.play import play as gymnasium_play

from tetris_env import PRESETS, Action, Button, Game
from tetris_env.render import THEMES, viewer
from tetris_env.render.backend import pygame
from tetris_env.render.layout import HEIGHT, natural_size, plan
from tetris_env.render.painter import surface_pixels
from tetris_env.render.view import View

OPTIONS = {"board": ["##..##"], "queue": "TSO", "position": (0, 1, 1)}
SMALL = {"rules": "basic", "width": 6, "height": 5}


def made(render_mode, env_id="BigTetris-v0", options=None, **keywords):
    env = gym.make(env_id, render_mode=render_mode, **keywords)
    env.reset(seed=0, options=options)
    return env


def cell_colors(env, theme):
    """The colour in the middle of each cell of the rendered well."""
    image = env.render()
    layout = plan(env.unwrapped.rules, View(THEMES[theme]), image.shape[1::-1])
    well, cell = layout.well, layout.cell
    return image[well.top + cell // 2 : well.bottom : cell, well.left + cell // 2 : well.right : cell]


def test_ansi():
    assert made("ansi", options=OPTIONS, **SMALL).render() == textwrap.dedent("""\
        |      |  Lines  0
        |  @   |  Score  0
        |.@@@..|  Pieces 0
        |......|  Next   S
        |..+...|          oo
        |.+++..|         oo
        |##..##|
        +------+
        """)


def test_rgb_array_shows_the_board_the_piece_its_ghost_and_red_hidden_rows():
    theme = THEMES["basic"]
    colors = cell_colors(made("rgb_array", options=OPTIONS, **SMALL), "basic")
    marks = {theme.chrome.well: ".", theme.chrome.garbage: "#", theme.colors["T"]: "@"}
    marks |= {tuple(colors[0, 0]): "r", tuple(colors[4, 2]): "+"}
    picture = ["".join(marks[tuple(color)] for color in row) for row in colors]
    assert picture == ["rrrrrr", "rr@rrr", ".@@@..", "......", "..+...", ".+++..", "##..##"]
    assert colors[0, 0, 0] > colors[0, 0, 1:].max()


def test_rgb_array_shows_the_next_piece_and_the_lines():
    def info_column(**options):
        env = made("rgb_array", options=OPTIONS | options, **SMALL)
        env.step(Action.HARD_DROP)
        return env.render()[:, :170]

    usual = info_column(queue="OOT", position=(0, 1, 0))
    assert (usual != info_column(queue="OOS", position=(0, 1, 0)))[:130].any()
    assert (usual != info_column(queue="OOT", position=(0, 1, 2)))[200:260].any()


def test_stone_turns_grey_and_a_theme_can_be_chosen():
    for theme, color in ((None, (0x7F, 0x8C, 0x8D)), ("big", (0xFF, 0xD7, 0x00))):
        env = made("rgb_array", options={"queue": "O", "position": (0, 0, 0)}, rules="stone", theme=theme)
        env.step(Action.HARD_DROP)
        assert tuple(cell_colors(env, "stone")[-1, 0]) == color


@pytest.mark.parametrize(
    "keywords",
    [
        *({"rules": preset} for preset in PRESETS),
        {"width": 4, "height": 4},
        {"width": 256, "height": 512, "hold": True, "preview": 7},
        {"width": 256, "height": 4},
        {"piece_set": {"P": ["##", "##", "#."], "1": ["#"], "I": ["#####"]}, "preview": 3},
    ],
    ids=str,
)
def test_any_game_keeps_one_even_frame_size_from_start_to_end(keywords):
    env = made("rgb_array", "BigTetris-Placement-v0", **keywords)
    first = env.render()
    while not env.step(0)[2]:
        pass
    last = env.render()
    assert (first.shape, first.dtype, first.shape[0], first.shape[1] % 2) == (last.shape, np.uint8, HEIGHT, 0)
    assert (first != last).any()


def test_nes_has_no_ghost_and_other_colors_at_each_level():
    def colors(level):
        env = made("rgb_array", options={"queue": "S"}, rules="nes", start_level=level)
        return [tuple(color) for color in cell_colors(env, "nes")[2:].reshape(-1, 3) if color.any()]

    assert colors(0) == [THEMES["nes"].colors["S"]] * 4 != colors(1)


def test_no_mode_shows_a_piece_during_an_entry_delay():
    options = {"queue": "OT", "position": (0, 20, 0)}
    text, array, human = (
        made(mode, "BigTetris-Frames-v0", options, rules="nes", theme="basic")
        for mode in ("ansi", "rgb_array", "human")
    )
    for env in (text, array, human):
        for _ in range(4):
            env.step(Button.DOWN)
    assert [text.render().count(mark) for mark in ("#", "@", "|+", "GAME OVER")] == [4, 0, 0, 0]
    assert (cell_colors(array, "basic")[2:] != THEMES["basic"].chrome.well).any(axis=2).sum() == 4
    assert (window() == array.render()).all()
    human.close()


def test_a_board_of_100_by_200_is_legible_on_a_small_laptop():
    rules, view = Game("big").rules.replace(width=100, height=200), View(THEMES["big"])
    width, height = natural_size(rules, view)
    layout = plan(rules, view, (width, height))
    assert (width <= 1366, height <= 700, layout.cell, layout.close_up.width > 200) == (True, True, 3, True)


def window():
    surface = pygame.display.get_surface()
    return None if surface is None else surface_pixels(surface)


def test_human_mode_shows_the_same_picture_after_each_step():
    env, twin = made("human"), made("rgb_array")
    for each in (env, twin):
        each.step(Action.HARD_DROP)
    assert (window() == twin.render()).all()
    env.close()
    assert window() is None


def test_the_window_fits_the_screen():
    env = made("human", width=256, height=100)
    assert window().shape[1] < pygame.display.get_desktop_sizes()[0][0]
    env.close()


def test_closing_one_environment_twice_leaves_the_others_their_window():
    first, second, array = made("human"), made("human"), made("rgb_array")
    first.close()
    first.close()
    before = window()
    second.step(Action.HARD_DROP)
    assert (window() != before).any()
    second.close()
    assert (array.render() == made("rgb_array").render()).all()


def test_the_close_button_closes_the_window_and_the_game_goes_on():
    env = made("human")
    post(pygame.QUIT)
    assert [env.step(Action.HARD_DROP)[4]["pieces"] for _ in range(2)] == [1, 2]
    assert window() is None


def test_the_window_survives_another_librarys_pygame_quit():
    env = made("human")
    pygame.quit()
    env.step(Action.NOOP)
    assert (window() == made("rgb_array").render()).all()
    env.close()


def test_a_batch_shows_its_games_side_by_side():
    batch = gym.make_vec("BigTetris-v0", 2, render_mode="human", rules="research")
    batch.reset(seed=0)
    left, right = np.hsplit(window()[:, : window().shape[1] // 2 * 2], 2)
    assert (left != right).any()
    batch.close()


def test_a_copy_of_a_rendered_environment_renders_too():
    env = made("human")
    for other in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        other.step(Action.HARD_DROP)
        other.close()
        assert window() is not None
    env.close()


def test_human_mode_without_a_display_warns_once(monkeypatch, caplog):
    monkeypatch.setenv("SDL_VIDEODRIVER", "no-such-screen")
    with caplog.at_level(logging.WARNING):
        made("human").step(Action.NOOP)
    assert caplog.text.count("there is no display") == 1


def test_gymnasiums_play_steers_the_game():
    actions = []

    def on_step(_before, _after, action, *_):
        actions.append(action)
        script = [(pygame.KEYDOWN, pygame.K_a), (pygame.KEYUP, pygame.K_a), (pygame.QUIT, 0)]
        kind, key = script[len(actions) - 1]
        post(kind, key=key)

    gymnasium_play(gym.make("BigTetris-v0", render_mode="rgb_array"), callback=on_step)
    assert actions == [Action.NOOP, Action.LEFT, Action.NOOP]


def test_record_video_writes_each_step(tmp_path):
    pytest.importorskip("moviepy", reason="RecordVideo needs moviepy")
    imageio_ffmpeg = pytest.importorskip("imageio_ffmpeg")
    with gym.wrappers.RecordVideo(gym.make("BigTetris-v0", render_mode="rgb_array"), tmp_path / "new") as env:
        env.reset(seed=0)
        for _ in range(5):
            env.step(Action.HARD_DROP)
    (video,) = (tmp_path / "new").glob("*.mp4")
    about, *frames = imageio_ffmpeg.read_frames(video)
    assert (about["size"][1], len(set(frames)) >= 5) == (HEIGHT, True)


def test_an_emptied_pygame_says_how_to_repair_it(tmp_path):
    (tmp_path / "pygame.py").touch()
    program = "import tetris_env.render.backend"
    finished = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "pip install pygame-ce" in finished.stderr


def test_human_mode_leaves_the_callers_events_in_the_queue():
    env = made("human")
    post(pygame.KEYDOWN, key=pygame.K_a)
    env.step(Action.NOOP)
    assert [event.key for event in pygame.event.get(pygame.KEYDOWN)] == [pygame.K_a]
    post(pygame.QUIT)
    env.step(Action.NOOP)
    assert window() is None and pygame.event.get(pygame.QUIT)


@pytest.fixture
def waits(monkeypatch):
    """The sleeps of the window, on a clock that moves only in them."""
    waits = []
    monkeypatch.setattr(viewer, "time", SimpleNamespace(monotonic=lambda: sum(waits), sleep=waits.append))
    return waits


@pytest.mark.parametrize("batched", [False, True])
def test_render_fps_is_obeyed_by_that_environment_alone(waits, batched):
    env = gym.make_vec("BigTetris-v0", 1, render_mode="human") if batched else made("human")
    env.reset(seed=0)
    env.metadata["render_fps"] = 4
    env.step([0] if batched else 0)
    env.close()
    assert waits[-1] == pytest.approx(0.25)
    assert gym.make("BigTetris-v0").metadata["render_fps"] == 30


def test_no_display_is_noticed_after_another_library_started_pygame(monkeypatch, caplog, waits):
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")  # As if SDL had fallen back on its invisible driver.
    with caplog.at_level(logging.WARNING):
        env = made("human")
        env.step(Action.NOOP), env.step(Action.NOOP)
    assert caplog.text.count("there is no display") == 1 and not sum(waits)
    assert pygame.display.get_init()
