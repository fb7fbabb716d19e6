"""`render_mode="ansi"` with `ansi_color=True`, read back as a terminal would."""

import dataclasses
import pickle
import re

import gymnasium as gym
import pytest

import tetris_agents
from tetris_env import PRESETS, Action, Game, versus
from tetris_env.render import THEMES, Renderer
from tetris_env.render.themes import RED
from tetris_env.render.view import MOST_HIDDEN_ROWS

OPTIONS = {"board": ["##..##"], "queue": "TSO", "position": (0, 1, 1)}
SMALL = {"rules": "basic", "width": 6, "height": 5, "render_mode": "ansi"}


def screen(text):
    """For each line, the (character, background) of each column."""
    lines = []
    for line in text.splitlines():
        ground, columns = None, []
        for codes, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            if character:
                columns.append((character, ground))
            else:
                ground = tuple(map(int, codes.split(";")[2:5])) if codes.startswith("48;2;") else None
        assert ground is None, "a colour runs on into the next line"
        lines.append(columns)
    return lines


def sketch(text, theme):
    """Each coloured column as one sign: a piece's letter, # garbage, | wall, ! pending, ~ hidden row."""
    chrome = THEMES[theme].chrome
    signs = {color: name for name, color in THEMES[theme].colors.items()}
    signs |= {chrome.garbage: "#", chrome.raised: "|", RED: "!", chrome.well: "."}
    return [
        "".join(each if ground is None or each in "[]" else signs.get(ground, "~") for each, ground in line)
        for line in screen(text)
    ]


def test_cells_are_two_characters_wide_in_the_themes_colours():
    env = gym.make("BigTetris-v0", ansi_color=True, **SMALL)
    env.reset(seed=0, options=OPTIONS)
    assert sketch(env.render(), "basic") == [
        "||~~~~~~~~~~~~||  Lines  0",
        "||~~~~TT~~~~~~||  Score  0",
        "||..TTTTTT....||  Pieces 0",
        "||............||  Next   S",
        "||....[]......||  ....SSSS....",
        "||..[][][]....||  ..SSSS......",
        "||####....####||",
        "||||||||||||||||",
    ]


def test_the_hold_and_the_whole_queue_are_drawn():
    env = gym.make("BigTetris-v0", rules="guideline", render_mode="ansi", ansi_color=True)
    env.reset(seed=0, options={"queue": "TSOIJLZ"})
    env.step(Action.HOLD), env.step(Action.HARD_DROP)
    notes = "".join(line[26:] for line in sketch(env.render(), "guideline"))
    assert "Hold   T....TT........TTTTTT....Next   I J L Z" in notes
    last = env.unwrapped.rules.piece_names[env.unwrapped.game.scene().queue[-1]]
    assert {letter: notes.count(2 * letter) for letter in "SOTIJLZ"} == {
        letter: 4 * ("TIJLZ" + last).count(letter) for letter in "SOTIJLZ"
    }


@pytest.mark.parametrize("theme", THEMES)
def test_both_boards_of_a_match_stand_straight_beside_their_pending_rows(theme):
    scene = Game(PRESETS["guideline"].replace(height=7), 0).scene()
    scenes = dataclasses.replace(scene, pending=2), dataclasses.replace(scene, pending=5, over=True)
    lines = screen(Renderer("ansi", theme, True).render_batch([scenes], 0)[0])[1:]

    def columns_of(color, line):
        return [column for column, (_, ground) in enumerate(line) if ground == color]

    floor = 7 + MOST_HIDDEN_ROWS
    walls = [columns_of(THEMES[theme].chrome.raised, line) for line in lines[:floor]]
    assert walls == [[2, 3, 24, 25, 54, 55, 76, 77]] * floor
    meters = [columns_of(RED, line) for line in lines[floor - 6 : floor + 1]]
    assert meters == [[], *[[52, 53]] * 3, *[[0, 1, 52, 53]] * 2, []]


MAKERS = {
    "single": lambda **keywords: gym.make("BigTetris-v0", **keywords),
    "batch": lambda **keywords: gym.make_vec("BigTetris-v0", 2, **keywords),
    "sb3": lambda **keywords: tetris_agents.make_sb3_vec_env("BigTetris-v0", 2, **keywords),
    "versus": lambda **keywords: gym.make("BigTetris-Versus-v0", **keywords),
    "versus batch": lambda **keywords: gym.make_vec("BigTetris-Versus-v0", 2, **keywords),
    "pettingzoo": versus.parallel_env,
}


def first_frame(env):
    env.reset()
    frames = env.env_method("render") if hasattr(env, "env_method") else env.render()
    return frames if isinstance(frames, str) else frames[0]


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_every_environment_takes_the_keyword_and_keeps_it_in_a_pickle(make):
    assert "\x1b" not in first_frame(make(**SMALL))
    env = make(ansi_color=True, theme="research", **SMALL)
    for _ in range(2):
        assert "\x1b[48;2;255;255;255" in first_frame(env)
        env = pickle.loads(pickle.dumps(env))
    with pytest.raises(ValueError, match="ansi_color must be true or false; got 'no'"):
        make(ansi_color="no", **SMALL)


def test_it_is_in_the_spec_and_cannot_be_set_later():
    env = gym.make("BigTetris-v0", ansi_color=True, **SMALL)
    assert "\x1b[" in first_frame(gym.make(type(env.spec).from_json(env.spec.to_json())))
    with pytest.raises(AttributeError, match="ansi_color is read-only"):
        env.unwrapped.ansi_color = False
