"""`tap_frames`: its moves beside what frames really reach, and the keyword wherever it goes."""

import itertools
import pickle
import random
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from tetris_env import PRESETS, TIMINGS, Button, Game, Timing
from tetris_env.actions import MOVES_ATTRIBUTE

from .pictures import FRAMES, KEYS, MOVES, PLACEMENTS, bare
from .random_games import rough_stack
from .tap_games import PRESSES, any_position, board_and_hold, last_lock, locks_by_trying

NES_29 = {"rules": "nes", "start_level": 29, "tap_frames": 5}
AFTER_THE_HANG = {"queue": "OT"}


def listed(game):
    return list(map(tuple, game.listed_moves().tolist()))


def with_time_standing_still(game):
    copy = Game(game.rules)
    copy.restore_state(game.clone_state())
    return copy


def assert_frames_reach_every_move(game):
    start, (board, can_hold) = game.clone_state(), board_and_hold(game)
    for action, move in enumerate(moves := listed(game)):
        frames = game.frames_for(action)
        pressed_in = [frame for frame, buttons in enumerate(frames) if buttons]
        assert all(later - earlier >= game.tap_frames for earlier, later in itertools.pairwise(pressed_in))
        assert set(frames) <= PRESSES | {0} and not any(a & b for a, b in itertools.pairwise(frames))
        assert [game.frame(buttons).locked for buttons in frames] == [False] * (len(frames) - 1) + [True]
        assert last_lock(game, board, can_hold) == move
        game.restore_state(start)
    return moves


@pytest.mark.parametrize("seeds", [range(70), pytest.param(range(70, 350), marks=pytest.mark.slow)])
def test_every_listed_move_is_reached_by_playing_its_frames(seeds):
    met = Counter()
    for seed in seeds:
        moves = assert_frames_reach_every_move(any_position(seed))
        met.update(spins=sum(move[4] > 0 for move in moves), holds=sum(move[0] for move in moves))
    assert min(met.values()) > 3


@pytest.mark.parametrize(
    ("seeds", "most_states"), [(range(24), 800), pytest.param(range(24, 104), 4_000, marks=pytest.mark.slow)]
)
def test_every_move_that_frames_reach_is_listed(seeds, most_states):
    narrowed = 0
    for seed in seeds:
        game = any_position(seed)
        if (reached := locks_by_trying(game, most_states)) is not None:
            moves = listed(game)
            if game.rules.spawn in ("random", "scatter"):  # A hold is listed only if every spawn reaches it.
                reached = {move for move in reached if not move[0] or move in moves}
            assert sorted(moves) == sorted(reached), seed
            narrowed += len(moves) < len(listed(with_time_standing_still(game)))
    assert narrowed > len(seeds) // 4


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_at_its_own_pace(preset):
    rules = PRESETS[preset]
    rules = rules.replace(timing=rules.resolved_timing.replace(entry_delay=1))
    game = Game(rules, tap_frames=4)
    game.reset(0, {"board": rough_stack(random.Random(2), rules.width, rules.height // 2)})
    assert len(assert_frames_reach_every_move(game)) > 8


@pytest.mark.parametrize("width", [33, 256])
def test_a_wide_board_on_which_the_walls_are_too_far(width):
    game = Game(PRESETS["nes"].replace(width=width, start_level=29), tap_frames=2)
    game.reset(0, AFTER_THE_HANG)
    game.move(0)
    columns = [x for _, _, x, _, _ in assert_frames_reach_every_move(game)]
    assert (min(columns), max(columns)) == (width // 2 - 11, width // 2 + 10)


def test_the_first_piece_hangs_and_the_others_have_the_moves_of_betatetris():
    """Its search finds 33, 16 and 9. A vertical piece would need five taps to reach the left wall."""
    game = bare(MOVES, **NES_29).game
    for pieces, first, later in [("TJL", 34, 33), ("ISZ", 17, 16), ("O", 9, 9)]:
        for piece in pieces:
            game.reset(0, {"queue": piece})
            assert len(game.placements("moves")) == first
            game.reset(0, {"board": ["###....###"], "queue": "I" + piece})
            game.move(3)
            assert not game.scene().cells.any() and len(game.placements("moves")) == later


def test_the_level_of_the_moment_counts():
    rules = PRESETS["nes"].replace(timing=Timing(frames_per_row=(10, 0.01), speed_by="lines", lock_delay=0))
    game = Game(rules, tap_frames=3)
    game.reset(0, {"board": ["###....###"], "queue": "IO"})
    assert len(game.placements("moves")) == 17
    game.move(3)
    assert [min(column for _, column in move.cells) for move in game.placements("moves")] == [3, 4, 5]


@pytest.mark.parametrize(
    ("ledge_reset", "beyond_the_ledge"), [(False, [(5, 0), (6, 0)]), (True, [(5, 0), (6, 0), (7, 4)])]
)
def test_the_time_that_a_ledge_gives_carries_a_piece_over_a_gap(ledge_reset, beyond_the_ledge):
    timing = TIMINGS["nes"].replace(frames_per_row=5, start_delay=0, ledge_reset=ledge_reset)
    game = Game(PRESETS["nes"].replace(timing=timing), tap_frames=2)
    game.reset(0, {"board": ["#####...##"] * 4, "queue": "O", "position": (0, 16, 4)})
    for _ in range(4):
        game.frame(0)
    moves = assert_frames_reach_every_move(game)
    assert sorted((x, y) for _, _, x, y, _ in moves) == [(3, 4), (4, 4), *beyond_the_ledge]


def test_the_list_keeps_its_order_and_every_view_follows_it():
    env = bare(MOVES, **NES_29)
    env.reset(seed=0, options=AFTER_THE_HANG | {"board": ["#########."] * 6})
    observation = env.step(4)[0]
    every, moves = listed(with_time_standing_still(env.game)), listed(env.game)
    assert moves == [move for move in every if move in moves] and len(moves) < len(every) - 1
    valid = env.game.observe("afterstates", "moves")["valid"]
    for shown in (observation["moves"][:, 0] >= 0, valid, env.action_masks()):
        assert np.flatnonzero(shown).tolist() == list(range(len(moves)))
    start, boards = env.clone_state(), env.afterstate_boards()
    assert np.count_nonzero(env.afterstate_features().any(axis=1)) == len(moves)
    for move in env.placements():
        assert not env.step(move.action)[4]["illegal_action"]
        assert np.array_equal(env.game.scene().cells > 0, boards[move.action] > 0)
        env.restore_state(start)
    assert env.step(len(moves))[4]["illegal_action"]


def test_batches_and_pickles_keep_the_limit():
    env, envs = bare(MOVES, **NES_29), gym.make_vec(MOVES, 2, **NES_29)
    env.reset(seed=1)
    envs.reset(seed=0)
    for action in range(3, 24, 4):
        env, envs = pickle.loads(pickle.dumps((env, envs)))
        assert np.array_equal(env.step(action)[0]["moves"], envs.step([0, action])[0]["moves"][1])
    assert len(listed(env.game)) < len(listed(with_time_standing_still(env.game)))
    assert (env.tap_frames, env.game.tap_frames, *envs.get_attr("tap_frames")) == (5, 5, 5, 5)
    assert getattr(env.action_space, MOVES_ATTRIBUTE) == {"tap_frames": 5}


@pytest.mark.parametrize(
    ("env_id", "keywords", "message"),
    [
        *((MOVES, {"tap_frames": bad}, "tap_frames") for bad in (0, -1, 1.5, 3_601, "fast", True)),
        *((env_id, {"tap_frames": 2}, "tap_frames limits the list") for env_id in (KEYS, PLACEMENTS, FRAMES)),
        (MOVES, {"agent_tap_frames": 2}, "agent_tap_frames is for frames"),
        (FRAMES, {"agent_tap_frames": 0}, "agent_tap_frames"),
        ("BigTetris-Versus-v0", {"tap_frames": 2}, "no time passes"),
        (
            MOVES,
            {"tap_frames": 2, "timing": Timing(gravity=False, hard_drop=False, soft_drop="exclusive")},
            "cannot lock a piece",
        ),
    ],
)
def test_what_cannot_work_is_refused(env_id, keywords, message):
    for make in (gym.make, gym.make_vec):
        with pytest.raises(ValueError, match=message):
            make(env_id, **keywords)


def test_frames_are_found_only_under_a_limit_and_for_a_falling_piece():
    with pytest.raises(ValueError, match="without tap_frames"):
        Game("nes").frames_for(0)
    game = Game("nes", 0, tap_frames=2)
    while not game.frame(Button.DOWN).locked:
        pass
    with pytest.raises(ValueError, match="No piece is falling"):
        game.frames_for(0)
