"""The preset nes. Its games are as the simulator meta_nestris (negative-seven/meta_nestris) plays them."""

import json
import zlib
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from tetris_env import PRESETS, Action, Button, Game, Rules
from tetris_env.rules import nearest_preset

from .pairs import IDS_WITH_EXTRAS
from .pictures import FRAMES, PLACEMENTS, bare

GAMES = json.loads((Path(__file__).parent / "data" / "nes_games.json").read_text())
LETTERS = "TJZOSLI"
CHANCES = np.array(
    [
        [1, 5, 6, 5, 5, 5, 5],
        [6, 1, 5, 5, 5, 5, 5],
        [5, 6, 1, 5, 5, 5, 5],
        [5, 5, 5, 2, 5, 5, 5],
        [5, 5, 5, 5, 2, 5, 5],
        [6, 5, 5, 5, 5, 1, 5],
        [5, 5, 5, 5, 6, 5, 1],
    ]
)
WELL = ["#########."] * 4
BLOCKED = {"board": ["..........", *[".....#...."] * 18], "queue": "OO"}


@pytest.mark.parametrize("recorded", GAMES, ids=[f"{len(game['frames'])} frames" for game in GAMES])
def test_a_recorded_game_agrees_on_every_frame(recorded):
    """A check is: frame, lines, score, a running CRC of the falling cells, and a CRC of the board."""
    env = gym.make(FRAMES, rules="nes", start_level=recorded["start_level"])
    env.reset(seed=0, options={"queue": recorded["queue"]})
    running, had_piece, checks = 0, True, []
    for frame, digit in enumerate(recorded["frames"], start=1):
        observation, _, terminated, truncated, info = env.step(int(digit, 32))
        assert not (terminated or truncated)
        falling = np.argwhere(observation["board"] == 2).tolist()
        running = zlib.crc32(json.dumps(falling).encode(), running)
        if falling and not had_piece:
            locked = "".join("01"[int(cell == 1)] for cell in observation["board"][2:].ravel())
            checks.append([frame, info["lines"], info["score"], running, zlib.crc32(locked.encode())])
        had_piece = bool(falling)
    assert checks == recorded["checks"]


def pairs_dealt(letters, **rules):
    """Counts of (last, next), by the order of `letters`, over the first eight pieces of many games."""
    envs = gym.make_vec(PLACEMENTS, 20_000, rules="nes", preview=7, **rules)
    observation, _ = envs.reset(seed=0)
    order = np.array([letters.index(name) for name in envs.rules.piece_names])
    pieces = order[np.column_stack([observation["piece"], observation["queue"]])]
    counts = np.zeros((len(letters), len(letters)))
    np.add.at(counts, (pieces[:, :-1], pieces[:, 1:]), 1)
    return counts, np.bincount(pieces[:, 0])


def chi_squared(counts, weights):
    expected = counts.sum(axis=-1, keepdims=True) * weights / np.sum(weights, axis=-1, keepdims=True)
    return ((counts - expected) ** 2 / expected).sum()


def test_the_randomizer_has_the_tables_chances():
    counts, first = pairs_dealt(LETTERS)
    assert chi_squared(counts, CHANCES) < 76.1  # The 99.9% point of 42 degrees of freedom.
    assert chi_squared(first, np.ones(7)) < 22.5
    nearly = CHANCES.copy()
    nearly[0, 1:3] = 6, 5
    assert chi_squared(counts, nearly) > 150, "so many draws must tell one 32nd apart"


@pytest.mark.parametrize(
    ("piece_set", "weights"), [("ZT", [[1, 5], [6, 1]]), ({"A": ["#"], "B": ["##"]}, [[1, 5], [5, 1]])]
)
def test_the_randomizer_with_other_pieces(piece_set, weights):
    counts, _ = pairs_dealt("".join(piece_set), piece_set=piece_set)
    assert chi_squared(counts, np.array(weights)) < 13.9


def test_a_given_piece_counts_as_the_last():
    envs = gym.make_vec(PLACEMENTS, 4_000, rules="nes", starts=[{"queue": "T"}])
    observation, _ = envs.reset(seed=0)
    assert np.mean(observation["queue"] == envs.rules.piece_names.index("T")) == pytest.approx(
        1 / 32, abs=0.01
    )


def at_lines(lines, **rules):
    """A game with so many lines, and an upright I to drop into a well."""
    game = Game(PRESETS["nes"].replace(**rules), 0)
    game.reset(0, {"board": WELL, "queue": "I"})
    state = game.clone_state()
    game.restore_state(type(state).from_dict(state.to_dict() | {"lines": lines}))
    return game


@pytest.mark.parametrize(
    ("start_level", "first_rise"),
    [(0, 10), (5, 60), (9, 100), (15, 100), (16, 110), (18, 130), (25, 200), (29, 200)],
)
def test_the_level_rises(start_level, first_rise):
    levels = [at_lines(first_rise + more, start_level=start_level).scene().level for more in (-1, 0, 9, 10)]
    assert levels == [start_level + rise for rise in (0, 1, 1, 2)]


@pytest.mark.parametrize(("lines", "points"), [(125, 1_200 * 19), (126, 1_200 * 20)])
def test_a_clear_pays_at_the_level_that_it_brings(lines, points):
    game = at_lines(lines, start_level=18)
    game.place(1 * 10 + 9)
    assert (game.lines, game.score) == (lines + 4, points)


@pytest.mark.parametrize(("lines", "level"), [(0, 6), (59, 6), (60, 7)])
def test_start_level_under_guideline_scoring(lines, level):
    game = at_lines(lines, start_level=5, scoring="guideline")
    assert game.scene().level == level
    game.place(1 * 10 + 9)
    assert game.score == (800 + 2_000) * level


@pytest.mark.parametrize("env_id", IDS_WITH_EXTRAS)
def test_every_id_reports_the_level(env_id):
    _, info = bare(env_id, rules="nes", start_level=18, extra_info=["level"]).reset(seed=0)
    assert info["level"] == 18


def test_a_blocked_piece_loses_in_the_frame_in_which_it_appears():
    env = bare(FRAMES, rules="nes", start_level=29)
    env.reset(seed=0, options=BLOCKED)
    assert env.step(Button.DOWN)[4]["locked"]
    assert [env.step(0)[2] for _ in range(18)] == [False] * 17 + [True]


def test_by_keys_there_is_a_hard_drop():
    assert Game("nes", 0).press(Action.HARD_DROP).locked


def test_rules_without_a_timing_never_take_the_pace_of_nes():
    rules = PRESETS["nes"].replace(timing=None)
    assert nearest_preset(rules) != "nes" and rules.resolved_timing.hard_drop
    assert nearest_preset(PRESETS["nes"].replace(width=12, start_level=18)) == "nes"


def test_a_piece_must_have_room_in_view():
    with pytest.raises(ValueError, match=r"no room to appear.*height=4 and spawn='nes'"):
        Rules(height=4, spawn="nes", piece_set={"I": ["#"] * 5})
