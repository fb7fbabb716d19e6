"""`Game`: the engine without Gymnasium."""

import random

import numpy as np
import pytest

from tetris_env import PRESETS, Action, Game

from .pairs import for_each_pair
from .pictures import bare, cells_of, frames, staged
from .trajectories import assert_same


@for_each_pair()
def test_it_plays_the_same_game_as_the_environments(env_id, obs_type):
    env, game = bare(env_id, rules="guideline", obs_type=obs_type), Game("guideline", seed=3)
    actions = env.actions
    play = {"keys": game.press, "placements": game.place, "moves": game.move, "frames": game.frame}[actions]
    rng, terminated = random.Random(0), False
    env.reset(seed=3)
    while not terminated:
        action = rng.randrange(env.action_space.n)
        outcome, (observation, _, terminated, _, info) = play(action), env.step(action)
        assert_same(game.observe(obs_type, actions), observation)
        assert (outcome.locked, outcome.over, game.over) == (info["locked"], terminated, terminated)
        assert (game.lines, game.score, game.pieces) == (info["lines"], info["score"], info["pieces"])
    game.reset()
    assert_same(game.observe(obs_type, actions), env.reset()[0])


def test_outcomes():
    (rows,) = frames("""
        o.....
        o.....
        o.....
        o.....
        .#####
        .#.###
        .#####
        .####.
    """)
    game = staged(rows, "IO", 1).game
    assert game.press(Action.LEFT) == (False, False, (), False)
    assert game.press(Action.SOFT_DROP) == (True, False, (), False)
    assert game.press(Action.HARD_DROP) == (True, True, (4, 6), False)
    assert game.press(Action.NOOP) == (False, False, (), False)


def test_a_clock_can_stand_in_for_gravity():
    game = staged(["oo....", "oo....", "......", "......"], "OO", scoring="guideline").game
    assert [(game.fall().moved, game.resting) for _ in range(2)] == [(True, False), (True, True)]
    assert game.fall().locked
    assert (game.pieces, game.score) == (1, 0)


def test_the_scene():
    falling, ghost = frames("""
        ..o...  ......
        .ooo..  ......
        ......  ..o...
        ......  .ooo..
        .#....  .#....
    """)
    env = staged(falling, "TSZ", preview=2, hold=True)
    scene, number = env.game.scene(), env.rules.piece_names.index
    assert (set(scene.falling), set(scene.ghost)) == (cells_of(falling), cells_of(ghost))
    assert (scene.piece, scene.queue) == (number("T"), (number("S"), number("Z")))
    assert (scene.hold, scene.can_hold, scene.level, scene.over) == (None, True, 1, False)


def test_unseeded_games_differ():
    rules = PRESETS["big"].replace(garbage_rows=20)
    assert (Game(rules).scene().cells != Game(rules).scene().cells).any()


@pytest.mark.parametrize("preset", ["big", "guideline"])
def test_each_placement_says_what_its_action_does(preset):
    game = Game(preset, seed=0)
    for action in (0, 13, 5):
        game.place(action)
    start, placements = game.clone_state(), game.placements()
    assert [each.action for each in placements] == np.flatnonzero(game.action_masks("placements")).tolist()
    assert {each.hold for each in placements} == {False, game.rules.hold}
    for placement in placements:
        game.restore_state(start)
        before = game.scene()
        assert not game.place(placement.action).cleared_rows
        after = game.scene()
        assert sorted(placement.cells) == list(map(tuple, np.argwhere(after.cells != before.cells).tolist()))
        assert placement.piece == game.rules.piece_names[after.cells[placement.cells[0]] - 1]
        assert (placement.hold, placement.spin) == (after.hold != before.hold, "none")


def test_a_lost_game_has_no_placements_and_keys_are_none():
    game = Game("mini", seed=0)
    with pytest.raises(ValueError, match="'keys' is not a placement"):
        game.placements("keys")
    while not game.place(0).over:
        pass
    assert game.placements() == []
