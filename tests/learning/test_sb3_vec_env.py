"""`make_sb3_vec_env` beside SB3's own vector environment."""

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from tetris_agents import make_sb3_vec_env

KEYS, PLACEMENTS = "BigTetris-v0", "BigTetris-Placement-v0"
SMALL = {"width": 4, "height": 6}


def reference(env_id, count, seed, **kwargs):
    env = DummyVecEnv([lambda: Monitor(gym.make(env_id, **kwargs))] * count)
    env.seed(seed)
    return env


@pytest.mark.parametrize("env_id", [KEYS, PLACEMENTS])
@pytest.mark.parametrize("obs_type", ["board", "afterstates"])
def test_it_equals_a_dummy_vec_env_across_episode_ends(env_id, obs_type):
    kwargs = {"obs_type": obs_type, "max_episode_steps": 25 if env_id == KEYS else 4, **SMALL}
    ours, theirs = make_sb3_vec_env(env_id, 3, seed=5, **kwargs), reference(env_id, 3, 5, **kwargs)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
    endings = set()
    for actions in np.random.default_rng(0).integers(ours.action_space.n, size=(200, 3)):
        np.testing.assert_equal(ours.env_method("action_masks"), theirs.env_method("action_masks"))
        (*results, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(results, [dict(expected[0]), *expected[1:]])
        for done, info, expected_info in zip(results[2], infos, expected_infos, strict=True):
            if done:
                episode, expected_episode = info.pop("episode"), expected_info.pop("episode")
                assert episode["r"] == pytest.approx(expected_episode["r"], abs=1e-5)
                assert episode["l"] == expected_episode["l"]
                endings.add(info["TimeLimit.truncated"])
            np.testing.assert_equal(info, expected_info if done else {})
    assert endings == {True, False}


@pytest.mark.parametrize("garbage_rows", [0, 2])
def test_reset_infos_follow_the_automatic_resets(garbage_rows):
    keywords = {"max_pieces": 2, "garbage_rows": garbage_rows}
    ours, theirs = make_sb3_vec_env(PLACEMENTS, 3, 5, **keywords), reference(PLACEMENTS, 3, 5, **keywords)
    ours.reset(), theirs.reset()
    for _ in range(3):
        for _ in range(2):
            ours.step(np.arange(3)), theirs.step(np.arange(3))
        assert ours.reset_infos == theirs.reset_infos
        ours.reset_infos[0]["lines"] = "the caller's"


def test_the_ids_step_limit_applies():
    env = make_sb3_vec_env(KEYS, 1, seed=0, gravity_steps=0)
    env.reset()
    wait = np.zeros(1, int)
    assert not any(env.step(wait)[2][0] for _ in range(19_999))
    assert env.step(wait)[3][0]["TimeLimit.truncated"]


def test_a_later_step_leaves_earlier_results_alone():
    env = make_sb3_vec_env(PLACEMENTS, 2, seed=0, max_pieces=2)
    env.reset()
    first = env.step(np.array([0, 5]))
    board = first[0]["board"].copy()
    last = env.step(np.array([9, 9]))[3][0]["terminal_observation"]["board"]
    last_board = last.copy()
    for _ in range(4):
        env.step(np.array([14, 14]))
    np.testing.assert_equal([first[0]["board"], last], [board, last_board])
    assert (board.sum(), last.sum()) == (8, 8)


def test_each_step_has_infos_of_its_own():
    """Wrappers write to them, and callbacks keep them."""
    env = make_sb3_vec_env(KEYS, 2, seed=0)
    env.reset()
    first = env.step(np.zeros(2, int))[3]
    first[0]["mine"] = 1
    assert (first, env.step(np.zeros(2, int))[3]) == ([{"mine": 1}, {}], [{}, {}])


def test_totals_count_finished_and_running_games():
    env = make_sb3_vec_env(PLACEMENTS, 4, seed=0, reward="lines", **SMALL)
    env.reset()
    steps = [env.step(actions) for actions in np.random.default_rng(0).integers(16, size=(100, 4))]
    totals = env.totals()
    assert totals.lines == totals.score == totals.reward == sum(step[1].sum() for step in steps) > 0
    assert totals.game_overs == sum(step[2].sum() for step in steps) > 0
    assert totals.steps == 400 >= totals.pieces >= 400 - totals.game_overs


def test_options_reach_all_games_or_each_its_own_and_last_one_reset():
    env = make_sb3_vec_env(PLACEMENTS, 3, seed=0, width=4)
    env.set_options({"board": ["##.#"]})
    assert env.reset()["board"].sum(axis=(1, 2)).tolist() == [3, 3, 3]
    env.set_options([{"board": ["#..."]}, {}, {"board": [".##."]}])
    assert env.reset()["board"].sum(axis=(1, 2)).tolist() == [1, 0, 2]
    assert not env.reset()["board"].any()


def test_attributes_and_methods_are_given_for_the_games_asked_for():
    env = make_sb3_vec_env("tetris_env:" + PLACEMENTS, 3, seed=0, width=8, render_mode="rgb_array")
    env.reset()
    assert [rules.width for rules in env.get_attr("rules", [0, 2])] == [8, 8]
    assert env.has_attr("action_masks") and not env.has_attr("wings")
    (features,) = env.env_method("afterstate_features", indices=1)
    np.testing.assert_equal(features, env.env_method("afterstate_features")[1])
    single = gym.make(PLACEMENTS, width=8, render_mode="rgb_array")
    single.reset(seed=1)
    np.testing.assert_equal(env.get_images()[1], image := single.render())
    assert env.render().shape == (2 * image.shape[0], 2 * image.shape[1], 3)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"env_id": "BigTetris-v1"}, ValueError, "Did you mean 'BigTetris-v0'"),
        ({"n_envs": 0}, ValueError, "n_envs"),
        ({"seed": -1}, ValueError, "seed"),
        ({"widht": 8}, TypeError, "Did you mean 'width'"),
        ({"autoreset_mode": "NextStep"}, TypeError, "autoreset_mode"),
        ({"copy": False}, ValueError, "SB3 cannot use copy=False"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        make_sb3_vec_env(**arguments)


@pytest.mark.parametrize("actions", [[0, 7], [-1, 0], [0.5, 1], [0]])
def test_bad_actions_change_nothing(actions):
    env, twin = make_sb3_vec_env(KEYS, 2, seed=0), make_sb3_vec_env(KEYS, 2, seed=0)
    env.reset(), twin.reset()
    with pytest.raises(ValueError, match="actions must be"):
        env.step(np.array(actions))
    np.testing.assert_equal(env.step(np.array([6, 6])), twin.step(np.array([6, 6])))
    assert env.totals() == twin.totals()


@pytest.mark.parametrize("env_id", [KEYS, PLACEMENTS])
def test_options_infos_and_masks_of_each_game_equal_a_dummy_vec_envs(env_id):
    ours, theirs = make_sb3_vec_env(env_id, 3, seed=5, width=4), reference(env_id, 3, 5, width=4)
    for options in ([{"board": ["#..."]}, {}, {"queue": "I"}], None, [{}, {"board": [".##."]}, {}], None):
        ours.set_options(options), theirs.set_options(options)
        np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
        assert ours.reset_infos == theirs.reset_infos
        assert ours.env_method("clone_state") == theirs.env_method("clone_state")
        np.testing.assert_equal(*(env.get_attr("action_masks", 2)[0]() for env in (ours, theirs)))


def test_settings_are_read_only_and_other_attributes_belong_to_each_game():
    env = make_sb3_vec_env(KEYS, 2)
    for change in (lambda: env.set_attr("rules", "mini"), lambda: setattr(env, "rules", "mini")):
        with pytest.raises(AttributeError, match="read-only"):
            change()
    env.set_attr("label", "a"), env.set_attr("label", "b", 1)
    assert env.get_attr("label") == ["a", "b"]


def test_starts_and_extra_info_are_those_of_a_dummy_vec_env():
    env_id, extras = PLACEMENTS, ["action_mask", "level"]
    keywords = {
        "rules": "basic",
        "max_pieces": 3,
        "extra_info": extras,
        "starts": [{"board": ["#" + "." * 9]}],
    }
    ours, dummy = make_sb3_vec_env(env_id, 3, 0, **keywords), make_vec_env(env_id, 3, 0, env_kwargs=keywords)
    np.testing.assert_equal(ours.reset(), dummy.reset())
    for step in range(12):
        if step == 4:
            ours.set_starts(starts := [{"board": ["." + "#" * 9] * rows} for rows in (2, 3)])
            dummy.env_method("set_starts", starts)
        if step == 8:
            ours.env_method("set_starts", None), dummy.env_method("set_starts", None)
        (found, *_, infos), (expected, *_, expected_infos) = ours.step(np.arange(3)), dummy.step(np.arange(3))
        np.testing.assert_equal((found, ours.reset_infos), (expected, dummy.reset_infos))
        for name in extras:
            np.testing.assert_equal([info[name] for info in infos], [info[name] for info in expected_infos])
