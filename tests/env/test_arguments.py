"""Bad keywords, actions and seeds get errors that name the cause, and change nothing."""

import gymnasium as gym
import numpy as np
import pytest

from tetris_env import Action, Game, RewardWeights, Rules

from .pictures import IDS, KEYS, PLACEMENTS, bare
from .trajectories import assert_same, random_steps

MAKERS = {"single": gym.make, "batch": lambda env_id, **keywords: gym.make_vec(env_id, 2, **keywords)}


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize(
    ("keyword", "value", "allowed", "nearest"),
    [
        ("rules", "guidline", "compact", "guideline"),
        ("obs_type", "feature", "afterstates", "features"),
        ("reward", "shape", "score", "shaped"),
        ("rotation", "srss", "centroid", "srs"),
        ("spawn", "centre", "scatter", "center"),
        ("randomizer", "7bag", "uniform", "bag"),
        ("top_out", "lockout", "ceiling", "lock_out"),
        ("scoring", "square", "guideline", "squared"),
        ("render_mode", "rgb", "ansi", None),
        ("theme", "stones", "guideline", "stone"),
    ],
)
@pytest.mark.parametrize("maker", MAKERS)
def test_a_misspelt_value(maker, keyword, value, allowed, nearest):
    with pytest.raises(ValueError, match=keyword) as error:
        MAKERS[maker](KEYS, **{keyword: value})
    assert allowed in str(error.value)
    assert nearest is None or f"Did you mean {nearest!r}?" in str(error.value)


@pytest.mark.parametrize(
    ("keyword", "nearest"), [("widht", "width"), ("obstype", "obs_type"), ("max_piece", "max_pieces")]
)
@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize("env_id", IDS)
def test_an_unknown_keyword(env_id, maker, keyword, nearest):
    with pytest.raises(TypeError, match=rf"'{keyword}'.*Did you mean '{nearest}'"):
        MAKERS[maker](env_id, **{keyword: 10})


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"rules": None}, "rules"),
        ({"rules": 3}, "rules"),
        ({"obs_type": None}, "obs_type"),
        ({"reward": 1.0}, "reward"),
        ({"reward": {"hole": -1}}, "'hole'.*Did you mean 'holes'"),
        ({"reward": {"holes": float("nan")}}, "holes"),
        ({"reward": {"holes": "-1"}}, "holes"),
        ({"max_pieces": 0}, "max_pieces"),
        ({"max_pieces": 2.5}, "max_pieces"),
        ({"max_pieces": 2**70}, "max_pieces"),
        ({"max_steps_per_piece": -1}, "max_steps_per_piece"),
        ({"max_steps_per_piece": 2**70}, "max_steps_per_piece"),
    ],
)
@pytest.mark.parametrize("maker", MAKERS)
def test_other_bad_values(maker, keywords, message):
    with pytest.raises(ValueError, match=message):
        MAKERS[maker](KEYS, **keywords)


def test_reward_weights_must_be_finite():
    with pytest.raises(ValueError, match="game_over"):
        RewardWeights(game_over=-np.inf)


def test_names_ignore_case_and_hyphens():
    env = bare(rules="BASIC", top_out="Lock-Out", obs_type="Features", reward="LINES", piece_set="sz")
    assert (env.rules.top_out, env.rules.piece_set) == ("lock_out", "SZ")
    assert env.observation_space == bare(rules="basic", obs_type="features", piece_set="SZ").observation_space


@pytest.mark.parametrize(
    "action",
    [-1, 999, 2**70, 1.5, 1.0, np.float32(1), None, "1", [1], np.array([1, 2]), np.array(1.5)],
    ids=repr,
)
@pytest.mark.parametrize("env_id", IDS)
def test_a_bad_action_is_refused_and_changes_nothing(env_id, action):
    env, untouched = gym.make(env_id), gym.make(env_id)
    for each in (env, untouched):
        each.reset(seed=0)
        each.step(0)
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    assert_same(random_steps(env, 10), random_steps(untouched, 10))


@pytest.mark.parametrize("env_id", IDS)
def test_the_first_action_past_the_space_is_refused(env_id):
    env = bare(env_id)
    env.reset(seed=0)
    with pytest.raises(ValueError, match="action"):
        env.step(env.action_space.n)


@pytest.mark.parametrize("action", [np.array(6), np.int8(6), np.uint64(6), Action.HARD_DROP], ids=repr)
@pytest.mark.parametrize("env_id", IDS)
def test_any_kind_of_integer_is_an_action(env_id, action):
    env, reference = bare(env_id), bare(env_id)
    env.reset(seed=0)
    reference.reset(seed=0)
    assert_same(env.step(action), reference.step(6))


@pytest.mark.parametrize(
    "actions",
    [[0, -1], [0, 999], [0, 2**32], [0, 2**70], [0, 1.5], [0, None], [0], [0, 0, 0], [[0, 0]], 0, None, "00"],
    ids=repr,
)
@pytest.mark.parametrize("env_id", IDS)
def test_one_bad_action_stops_the_whole_batch(env_id, actions):
    batch, untouched = gym.make_vec(env_id, 2), gym.make_vec(env_id, 2)
    batch.reset(seed=0)
    untouched.reset(seed=0)
    for form in (actions, np.array(actions)):
        with pytest.raises(ValueError, match="action"):
            batch.step(form)
    for _ in range(5):
        assert_same(batch.step([1, 2]), untouched.step([1, 2]))


@pytest.mark.parametrize("seed", [-1, 1.5, "1"])
@pytest.mark.parametrize("maker", MAKERS)
def test_a_bad_seed(maker, seed):
    with pytest.raises(ValueError, match="seed"):
        MAKERS[maker](KEYS).unwrapped.reset(seed=seed)


@pytest.mark.parametrize("maker", MAKERS)
def test_there_is_no_game_before_the_first_reset(maker):
    env = MAKERS[maker](PLACEMENTS, render_mode="ansi").unwrapped
    methods = [env.action_masks, env.afterstate_features, env.afterstate_boards, env.clone_state, env.render]
    for method in [*methods, lambda: env.step(env.action_space.sample())]:
        with pytest.raises(gym.error.ResetNeeded):
            method()


def test_game_checks_its_actions_too():
    game = Game(Rules(), seed=0)
    for step, action in [(game.press, 7), (game.press, -1), (game.place, 80), (game.place, None)]:
        with pytest.raises(ValueError, match="action"):
            step(action)
    assert game.pieces == 0
