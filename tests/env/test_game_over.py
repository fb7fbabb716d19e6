"""The four top-out rules, spawning and garbage, on pictures."""

import numpy as np
import pytest

from tetris_env import Action

from .pairs import for_each_pair
from .pictures import KEYS, PLACEMENTS, bare, cells_of, drawn, frames, shown, staged
from .trajectories import assert_same, play_to_the_end

TOP_OUTS = ["block_out", "ceiling", "partial_lock_out", "lock_out"]

# Two hidden rows. The O locks where it is, and the next O appears in the middle.
LOW, TOP_ROW, HALF_HIDDEN, HIDDEN, SAVED_BY_A_CLEAR, UNDER_THE_SPAWN = frames("""
    ......  ......  ......  oo....  ......  .oo...
    ......  ......  oo....  oo....  ......  .oo...
    ......  oo....  oo....  #.....  oo####  .#....
    oo....  oo....  #.....  #.....  oo....  .#....
    oo....  #.....  #.....  #.....  #.....  .#....
    #.....  #.....  #.....  #.....  #.....  .#....
""")


@pytest.mark.parametrize(
    ("rows", "losers"),
    [
        (LOW, []),
        (TOP_ROW, ["ceiling"]),
        (HALF_HIDDEN, ["ceiling", "partial_lock_out"]),
        (HIDDEN, ["ceiling", "partial_lock_out", "lock_out"]),
        (SAVED_BY_A_CLEAR, []),
        (UNDER_THE_SPAWN, TOP_OUTS),
    ],
)
def test_which_rules_end_the_game(rows, losers):
    def ends(top_out):
        return staged(rows, "OO", hidden_rows=2, top_out=top_out).step(Action.HARD_DROP)[2]

    assert [top_out for top_out in TOP_OUTS if ends(top_out)] == losers


def test_a_lock_out_counts_the_piece_but_removes_no_rows():
    before, after = frames("""
        ......  ......
        oo....  ##....
        oo####  ######
        #.....  #.....
        #.....  #.....
        #.....  #.....
    """)
    env = staged(before, "O", hidden_rows=2, top_out="partial_lock_out")
    observation, _, terminated, _, info = env.step(Action.HARD_DROP)
    assert terminated
    assert drawn(observation["board"]) == after
    assert (info["pieces"], info["lines"], info["score"], info["cleared"]) == (1, 0, 0, 0)


@for_each_pair()
def test_a_step_after_game_over_changes_nothing(env_id, obs_type):
    env = bare(env_id, rules="guideline", obs_type=obs_type, reward={"game_over": -5})
    env.reset(seed=1)
    last_observation, _, _, _, last_info = play_to_the_end(env)
    assert last_observation in env.observation_space
    assert not cells_of(shown(env))
    for action in range(8):
        observation, reward, terminated, truncated, info = env.step(action)
        assert_same(observation, last_observation)
        assert (reward, terminated, truncated) == (0.0, True, False)
        assert (info["cleared"], info["locked"]) == (0, False)
        assert all(
            info[key] == last_info[key] for key in ["lines", "score", "pieces", "holes", "stack_height"]
        )
        assert np.flatnonzero(env.action_masks()).tolist() == [0]


@pytest.mark.parametrize(
    ("hidden_rows", "piece", "rows"),
    [(4, "I", {0, 1, 2, 3}), (4, "T", {2, 3}), (2, "J", {0, 1, 2}), (0, "O", {0, 1}), (20, "S", {18, 19})],
)
def test_a_piece_appears_at_the_foot_of_the_hidden_rows(hidden_rows, piece, rows):
    env = bare(hidden_rows=hidden_rows)
    env.reset(seed=0, options={"queue": piece})
    assert {r for r, _ in cells_of(shown(env))} == rows


@pytest.mark.parametrize(
    ("spawn", "width", "row"),
    [("center", 10, "...ooo...."), ("center", 9, "...ooo..."), ("left", 5, "ooo..")],
)
def test_fixed_spawn_columns(spawn, width, row):
    env = bare(rules="basic", spawn=spawn, width=width)
    env.reset(seed=0, options={"queue": "T"})
    assert shown(env)[1] == row


def test_garbage_rows_start_on_the_floor_with_one_gap_each():
    observation, _ = bare(garbage_rows=5).reset(seed=0)
    assert (observation["board"] == 1).sum(axis=1).tolist() == [0] * 35 + [19] * 5


@pytest.mark.parametrize(("env_id", "drop"), [(KEYS, Action.HARD_DROP), (PLACEMENTS, 0)])
def test_a_garbage_row_rises_after_every_nth_piece(env_id, drop):
    env = bare(env_id, garbage_every=3)
    env.reset(seed=0)
    boards = [env.step(drop)[0]["board"] == 1 for _ in range(7)]
    assert [int((board.sum(axis=1) == 19).sum()) for board in boards] == [0, 0, 1, 1, 1, 2, 2]
    assert [int(board.sum()) for board in boards] == [4, 8, 12 + 19, 16 + 19, 20 + 19, 24 + 38, 28 + 38]


def test_garbage_that_pushes_a_cell_off_the_grid_ends_the_game():
    touching, just_under = frames("""
        #.......  ........
        #.......  #.......
        #.......  #.......
        #.....oo  #.....oo
        #.....oo  #.....oo
    """)
    assert staged(touching, "OO", garbage_every=1).step(Action.HARD_DROP)[2]
    assert not staged(just_under, "OO", garbage_every=1).step(Action.HARD_DROP)[2]


def test_the_ceiling_is_judged_after_garbage():
    assert staged(LOW, "OO", hidden_rows=2, top_out="ceiling", garbage_every=1).step(Action.HARD_DROP)[2]
