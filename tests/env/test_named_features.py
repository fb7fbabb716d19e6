"""Afterstate features by name. `lockstep` also compares them with the oracle at every placement."""

import copy
import random
from collections import Counter

import gymnasium as gym
import numpy as np
import oracle
import pytest
from gymnasium.utils.env_checker import check_env
from oracle import named

from tetris_env import AFTERSTATE_FEATURES, Game
from tetris_env.features import FEATURE_NAMES

from .lockstep import WEIGHTS
from .pairs import rare
from .pictures import FRAMES, KEYS, MOVES, PLACEMENTS, bare, staged
from .random_games import rough_stack, rules_and_seeds

DQN = ["lines", "holes", "bumpiness", "height_sum"]


def test_the_values_of_a_drop_that_clears_a_row():
    env = staged([".....", ".....", "#....", "#.#..", "###.."], "O", env_id=PLACEMENTS, reward="lines")
    names = [*DQN, "max_height", "game_over", "reward"]
    assert env.afterstate_features(names)[3].tolist() == [1, 0, 3, 5, 2, 0, 1]
    assert env.afterstate_features(names)[1].tolist() == [0, 1, 5, 11, 4, 0, 0]


@pytest.mark.parametrize("reward", [WEIGHTS, "score"], ids=["shaped", "score"])
def test_the_reward_is_the_oracles_and_is_what_the_step_gives(reward):
    seen = Counter()
    for rules, seed in rules_and_seeds(50, range(4, 8), range(4, 9)):
        rules, rng = rules.replace(preview=max(rules.preview, 1)), random.Random(seed)
        board = rough_stack(rng, rules.width, rng.randint(0, rules.rows))
        env, game = (
            bare(PLACEMENTS, rules=rules, reward=reward),
            oracle.Game(rules.to_dict(), seed, board=board),
        )
        if not game.over:
            env.reset(seed=seed, options={"board": board})
        while not game.over and game.pieces < 20:
            foreseen, results = env.afterstate_features(["reward", "game_over"]), oracle.afterstates(game)
            offered = np.flatnonzero(env.action_masks()).tolist()
            weights = {"score": 1} if reward == "score" else WEIGHTS
            expected = [named.foreseen_reward(game, results[action], weights) for action in offered]
            assert foreseen[offered, 0] == pytest.approx(expected, rel=1e-6, abs=1e-5)
            action = max(offered, key=lambda each: (len(results[each].removed), rng.random()))
            has_garbage = game.garbage_due(game.pieces + 1)
            _, paid, lost, _, _ = env.step(action)
            oracle.place(game, action)
            if lost == foreseen[action, 1] and not has_garbage:
                assert foreseen[action, 0] == pytest.approx(paid, rel=1e-6, abs=1e-5)
            seen.update(garbage=has_garbage, lost_with_garbage=has_garbage and lost, rows=game.cleared)
    assert min(seen.values()) >= 5, seen


def test_no_feature_gives_the_random_state_away():
    env = bare(PLACEMENTS, rules="stone", garbage_every=1)
    env.reset(seed=0)
    root, found = env.clone_state(), set()
    for seed in range(20):
        env.restore_state(root, seed=seed)
        found.add(env.afterstate_features(FEATURE_NAMES).tobytes())
    assert len(found) == 1


@pytest.mark.parametrize(
    "env_id", [PLACEMENTS, MOVES, rare(KEYS), pytest.param(FRAMES, marks=pytest.mark.slow)]
)
def test_the_observation_has_the_named_columns(env_id):
    names = ["reward", "wells", "Max-Height", "holes"]
    keywords = {"rules": "guideline", "obs_type": "afterstates"}
    env, usual = bare(env_id, afterstate_features=names, **keywords), bare(env_id, **keywords)
    check_env(env, skip_render_check=True)
    env.reset(seed=3), usual.reset(seed=3), env.action_space.seed(0)
    for _ in range(60):
        action = env.action_space.sample()
        observation, ten = env.step(action)[0], usual.step(action)[0]
        assert observation in env.observation_space
        assert np.array_equal(observation["valid"], ten["valid"])
        found = observation["features"].reshape(-1, 4)
        assert np.array_equal(found[:, [1, 3]], ten["features"].reshape(-1, 10)[:, [5, 4]])
        listed = env.game.afterstate_features(
            names, "placements" if env_id in (KEYS, FRAMES) else env.actions
        )
        assert set(map(tuple, found)) <= {(0, 0, 0, 0), *map(tuple, listed)}
    np.testing.assert_equal(env.game.observe("afterstates", env.actions), ten)
    np.testing.assert_equal(copy.deepcopy(env).step(0), env.step(0))


def test_a_game_a_batch_and_its_games_agree_with_the_environment():
    env, game = bare(PLACEMENTS, rules="guideline"), Game("guideline", seed=5)
    batch = gym.make_vec(PLACEMENTS, 3, rules="guideline")
    env.reset(seed=5), batch.reset(seed=4)
    for action in (3, 17, 45, 8):
        env.step(action), game.place(action), batch.step([action] * 3)
    expected = env.afterstate_features(FEATURE_NAMES)
    assert np.array_equal(game.afterstate_features(FEATURE_NAMES), expected)
    assert np.array_equal(batch.afterstate_features(FEATURE_NAMES)[1], expected)
    assert np.array_equal(batch.call("afterstate_features", FEATURE_NAMES)[1], expected)
    assert np.array_equal(game.afterstate_features(), expected[:, : len(AFTERSTATE_FEATURES)])
    assert np.array_equal(game.afterstate_boards(), env.afterstate_boards())
    assert env.placements() == game.placements() == batch.placements()[1] == batch.call("placements")[1]
    assert [each.action for each in env.placements()] == np.flatnonzero(env.action_masks()).tolist()


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["holes", "bumpyness"], "'bumpyness'. Did you mean 'bumpiness'"),
        ("holes", "must be a list of names"),
        ({"holes", "lines"}, "must be a list of names"),
        ([], "at least one"),
        (["holes", "Holes"], "'holes' twice"),
        ([4], "got 4"),
    ],
)
def test_bad_names_are_refused(names, message):
    env = bare(PLACEMENTS)
    env.reset(seed=0)
    with pytest.raises(ValueError, match=f"afterstate_features.*{message}"):
        env.afterstate_features(names)
    with pytest.raises(ValueError, match=message):
        gym.make_vec(KEYS, 2, obs_type="afterstates", afterstate_features=names)


def test_names_that_would_be_ignored_are_refused():
    with pytest.raises(ValueError, match="obs_type is 'board'"):
        gym.make(PLACEMENTS, afterstate_features=DQN)
