"""Snapshots, copies and pickles of one game."""

import copy
import json
import pickle
from pathlib import Path

import gymnasium as gym
import pytest

from tetris_env import PRESETS, Action, Game, Snapshot

from .pairs import for_each_pair
from .pictures import IDS, KEYS, OBS_TYPES, bare
from .trajectories import assert_same, differ, play_to_the_end, random_steps

# Every random stream, the bag, hold, the timers and a long queue are in use.
BUSY = {"rules": "guideline", "spawn": "scatter", "garbage_every": 3, "preview": 2, "height": 14}


def mid_game(env_id, **keywords):
    env = gym.make(env_id, **BUSY | keywords)
    env.reset(seed=5, options={"queue": "TSZOILJTS"})
    for action in [7, 3, 6, 1, 1, 6, 2, 5]:
        if env_id == KEYS or action < 3:
            env.step(action)
    return env


def through_json(snapshot):
    return Snapshot.from_dict(json.loads(json.dumps(snapshot.to_dict())))


@pytest.mark.parametrize("carry", [copy.copy, through_json, lambda s: pickle.loads(pickle.dumps(s))])
@pytest.mark.parametrize("env_id", IDS)
def test_a_snapshot_restores_any_number_of_times_here_or_in_another_env(env_id, carry):
    env, other = mid_game(env_id).unwrapped, bare(env_id, **BUSY)
    other.reset(seed=99)
    snapshot, mask = carry(env.clone_state()), env.action_masks()
    expected = random_steps(env, 150)
    assert len(expected) > 150, "a reset is among the results, so later episodes are compared too"
    for target in (env, env, env, other):
        target.restore_state(snapshot)
        assert_same(target.action_masks(), mask)
        assert_same(random_steps(target, 150), expected)


@pytest.mark.parametrize("preset", PRESETS)
def test_json_carries_the_game_at_every_step(preset):
    env, twin = bare(rules=preset, max_steps_per_piece=25), bare(rules=preset, max_steps_per_piece=25)
    env.reset(seed=1)
    env.action_space.seed(1)
    twin.reset(seed=2)
    for _ in range(120):
        twin.restore_state(through_json(env.clone_state()))
        action = env.action_space.sample()
        assert_same(twin.step(action), env.step(action))


@pytest.mark.parametrize("env_id", IDS)
def test_a_seed_redraws_what_is_unseen_and_nothing_else(env_id):
    env = bare(env_id, **BUSY)
    env.reset(seed=0)
    snapshot, seen = env.clone_state(), env.game.observe("board")

    def future(seed):
        env.restore_state(snapshot, seed=seed)
        assert_same(env.game.observe("board"), seen)
        return random_steps(env, 60)

    assert_same(future(1), future(1))
    assert differ(future(1), future(2))
    assert differ(future(1), future(None))


def test_a_redrawn_game_finishes_its_bag():
    env = bare(rules="basic", height=60)
    env.reset(seed=0)
    snapshot, orders = env.clone_state(), set()
    for seed in range(10):
        env.restore_state(snapshot, seed=seed)
        pieces = [env.game.scene().piece] + [int(env.step(Action.HARD_DROP)[0]["piece"]) for _ in range(6)]
        assert sorted(pieces) == list(range(7))
        orders.add(tuple(pieces))
    assert len(orders) > 5


@pytest.mark.parametrize("env_id", IDS)
def test_a_finished_game_restores_as_finished_and_an_earlier_one_revives_it(env_id):
    env = mid_game(env_id).unwrapped
    earlier = env.clone_state()
    play_to_the_end(env)
    finished = through_json(env.clone_state())
    env.restore_state(earlier)
    assert not env.step(0)[2]
    env.restore_state(finished)
    assert env.step(0)[1:3] == (0, True)


def test_a_snapshot_leaves_the_time_limit_alone():
    env = gym.make(KEYS, max_episode_steps=3)
    env.reset(seed=0)
    snapshot = env.unwrapped.clone_state()
    env.step(0), env.step(0)
    env.unwrapped.restore_state(snapshot)
    assert env.step(0)[3]


@pytest.mark.parametrize("env_id", IDS)
def test_a_snapshot_of_other_rules_or_a_bad_seed_is_refused_and_changes_nothing(env_id):
    env, untouched = mid_game(env_id).unwrapped, mid_game(env_id).unwrapped
    with pytest.raises(ValueError, match="garbage_every"):
        env.restore_state(mid_game(env_id, garbage_every=4).unwrapped.clone_state())
    for other in (None, env.clone_state().to_dict()):
        with pytest.raises(ValueError, match="napshot"):
            env.restore_state(other)
    with pytest.raises(ValueError, match="seed"):
        env.restore_state(Game(env.rules, seed=1).clone_state(), seed=-1)
    assert_same(random_steps(env, 30), random_steps(untouched, 30))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@for_each_pair()
def test_a_copy_continues_identically_and_independently(env_id, obs_type, duplicate):
    mode = [None, "rgb_array", "ansi", "human"][OBS_TYPES.index(obs_type)]
    env = mid_game(env_id, render_mode=mode, obs_type=obs_type)
    picture = env.render() if mode else None
    first, second = duplicate(env), duplicate(env)
    assert_same(first.render() if mode else None, picture)
    steps = 4 if mode == "human" else 40  # which waits for each frame
    expected = random_steps(env, steps)
    for other in (first, second):
        assert_same(random_steps(other, steps), expected)
    for each in (env, first, second):
        each.close()


def test_a_version_1_snapshot_continues_as_it_did():
    stored = json.loads((Path(__file__).parent / "data" / "snapshot-v1.json").read_text())
    env = bare(**BUSY)
    env.reset(seed=77)
    env.restore_state(Snapshot.from_dict(stored))
    assert env.clone_state().to_dict() == stored
    assert_same(random_steps(env, 100), random_steps(mid_game(KEYS).unwrapped, 100))


def test_snapshots_of_one_state_are_equal_and_hash_alike():
    game, twin = Game("guideline", seed=0), Game("guideline", seed=1)
    game.press(Action.HARD_DROP)
    first = game.clone_state()
    twin.restore_state(Snapshot.from_dict(first.to_dict()))
    assert len({first, game.clone_state(), twin.clone_state(), pickle.loads(pickle.dumps(first))}) == 1
    assert game.scene() == twin.scene()
    game.press(Action.LEFT)
    assert game.clone_state() != first and game.scene() != twin.scene()
