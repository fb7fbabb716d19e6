"""What Gymnasium and SB3 expect, and what every id and observation type promises."""

import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from tetris_env import Action

from .pairs import for_each_pair
from .pictures import FRAMES, IDS, KEYS, MOVES, PLACEMENTS, PRESETS, bare
from .trajectories import assert_same, play_to_the_end, random_steps, tidy_placement

SETTINGS = {preset: {"rules": preset} for preset in PRESETS} | {
    "smallest": {
        "width": 4,
        "height": 4,
        "hidden_rows": 0,
        "preview": 0,
        "gravity_steps": 0,
        "piece_set": "O",
    },
    "every timer at 1": {"gravity_steps": 1, "lock_delay_steps": 1, "piece_set": "T", "hold": True},
    "mixed": {"rules": "guideline", "width": 30, "teleport": True, "garbage_rows": 4, "garbage_every": 2},
    "custom": {
        "rules": "mini",
        "piece_set": {"A": ["#"], "B": ["#####", "#...#"]},
        "preview": 7,
        "hold": True,
    },
}
INFO_KEYS = {"lines", "score", "pieces", "cleared", "locked", "holes", "stack_height"}
OWN_INFO_KEYS = {
    KEYS: set(),
    FRAMES: set(),
    PLACEMENTS: {"illegal_action"},
    MOVES: {"illegal_action", "moves_cut"},
}


@pytest.mark.parametrize("setting", SETTINGS)
@for_each_pair()
class TestEverySetting:
    def test_gymnasium_checker(self, env_id, obs_type, setting):
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            check_env(bare(env_id, obs_type=obs_type, **SETTINGS[setting]), skip_render_check=True)

    def test_observations_stay_inside_their_space_to_the_last_step(self, env_id, obs_type, setting):
        env = bare(env_id, obs_type=obs_type, **SETTINGS[setting])
        env.reset(seed=0)
        env.action_space.seed(0)
        terminated = False
        while not terminated:
            observation, reward, terminated, truncated, info = env.step(env.action_space.sample())
            assert observation in env.observation_space
            assert [type(value) for value in (reward, terminated, truncated)] == [float, bool, bool]
        assert info.keys() == INFO_KEYS | OWN_INFO_KEYS[env_id]

    def test_sb3_checker(self, env_id, obs_type, setting):
        checker = pytest.importorskip("stable_baselines3.common.env_checker")
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            warnings.filterwarnings("ignore", "Your observation (board|moves) has an unconventional shape")
            checker.check_env(bare(env_id, obs_type=obs_type, **SETTINGS[setting]))


@pytest.mark.parametrize("env_id", IDS)
def test_gymnasium_checker_with_every_render_mode(env_id):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(bare(env_id, rules="mini", render_mode="rgb_array"))


@pytest.mark.parametrize(
    ("env_id", "keywords", "keys"),
    [
        (KEYS, {}, "board piece orientation position queue timers"),
        (KEYS, {"rules": "guideline"}, "board piece orientation position queue hold can_hold timers"),
        (KEYS, {"preview": 0, "gravity_steps": 0}, "board piece orientation position"),
        (FRAMES, {"rules": "nes"}, "board piece orientation position queue buttons timers"),
        (PLACEMENTS, {"rules": "guideline"}, "board piece queue hold"),
        (PLACEMENTS, {"rules": "research"}, "board piece"),
        (MOVES, {"rules": "guideline"}, "board piece queue hold moves"),
    ],
)
def test_the_board_observation_has_only_the_keys_in_use(env_id, keywords, keys):
    env = bare(env_id, **keywords)
    observation, _ = env.reset(seed=0)
    assert observation.keys() == env.observation_space.keys() == set(keys.split())
    assert (observation["board"].dtype, observation["board"].shape) == (
        np.uint8,
        (env.rules.rows, env.rules.width),
    )


@for_each_pair()
def test_results_belong_to_the_caller(env_id, obs_type):
    env, untouched = (bare(env_id, rules="guideline", obs_type=obs_type) for _ in range(2))
    observation, _ = env.reset(seed=0)
    untouched.reset(seed=0)
    for action in [1, 6, 3, 6]:
        parts = list(observation.values()) if isinstance(observation, dict) else [observation]
        for array in [*parts, env.action_masks(), env.game.scene().cells]:
            if isinstance(array, np.ndarray):
                array[...] = 1
        observation, *rest = env.step(action)
        assert_same((observation, *rest), untouched.step(action))


@for_each_pair()
def test_no_observation_shows_pieces_beyond_the_preview(env_id, obs_type):
    env = bare(env_id, rules="guideline", preview=2, obs_type=obs_type)
    assert_same(*(env.reset(seed=0, options={"queue": queue}) for queue in ["TIOSS", "TIOZL"]))


def test_the_ids_time_limits():
    assert [gym.spec(env_id).max_episode_steps for env_id in IDS] == [20_000, 5_000, 5_000, 216_000]


@pytest.mark.parametrize("env_id", IDS)
def test_a_time_limit_truncates(env_id):
    env = gym.make(env_id, max_episode_steps=3)
    env.reset(seed=0)
    assert [env.step(0)[2:4] for _ in range(3)] == [(False, False), (False, False), (False, True)]


@pytest.mark.parametrize("env_id", IDS)
def test_max_pieces_truncates_only_a_game_that_is_not_over(env_id):
    def ending(max_pieces):
        env = bare(env_id, rules="basic", max_pieces=max_pieces)
        env.reset(seed=0)
        _, _, terminated, truncated, info = play_to_the_end(env)
        return terminated, truncated, info["pieces"]

    assert ending(3) == (False, True, 3)
    _, _, pieces = ending(None)
    assert ending(pieces) == (True, False, pieces)


def test_a_piece_that_never_locks_ends_the_game_as_capped():
    env = bare(gravity_steps=0, max_steps_per_piece=5, hold=True)
    env.reset(seed=0)
    actions = [Action.NOOP] * 4 + [Action.HARD_DROP] + [Action.LEFT] * 3 + [Action.HOLD] * 2
    assert [env.step(action)[2:4] for action in actions] == [(False, False)] * 9 + [(False, True)]


@pytest.mark.parametrize("width", [4, 10, 20, 70])
def test_cells_and_rewards_add_up(width):
    env = bare(PLACEMENTS, width=width, reward="lines")
    env.reset(seed=0)
    total = 0
    for _ in range(150):
        observation, reward, terminated, _, info = env.step(tidy_placement(env))
        total += reward
        assert observation["board"].sum() == 4 * info["pieces"] - width * info["lines"]
        if terminated:
            break
    assert total == info["lines"] > 0


@pytest.mark.parametrize("env_id", IDS)
def test_the_spec_survives_json(env_id):
    env = gym.make(env_id, rules="mini", piece_set={"P": ["##", "#."]}, reward={"holes": -1})
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    assert_same(*([each.reset(seed=0), random_steps(each, 30)] for each in (env, again)))


@pytest.mark.parametrize("env_id", IDS)
def test_closing_one_env_twice_leaves_the_others_rendering(env_id):
    closed, *others = (gym.make(env_id, render_mode=mode) for mode in ["human", "human", "rgb_array", "ansi"])
    for env in (closed, *others):
        env.reset(seed=0)
    before = [env.render() for env in others]
    closed.close()
    closed.close()
    window, image, text = (env.render() for env in others)
    assert window is None
    assert np.array_equal(image, before[1])
    assert text == before[2]
    for env in others:
        env.step(Action.HARD_DROP)
        env.close()


@pytest.mark.parametrize("mode", ["rgb_array", "ansi"])
@pytest.mark.parametrize("setting", SETTINGS)
def test_every_setting_renders_and_the_picture_follows_the_game(setting, mode):
    env = bare(render_mode=mode, **SETTINGS[setting])
    env.reset(seed=0)
    first = env.render()
    play_to_the_end(env)
    assert not np.array_equal(env.render(), first)
    env.reset(seed=0)
    assert np.array_equal(env.render(), first)


@pytest.mark.parametrize("make", [gym.make, lambda env_id, **keywords: gym.make_vec(env_id, 2, **keywords)])
def test_the_close_button_shuts_the_window_and_training_goes_on(make):
    pygame = pytest.importorskip("pygame")
    env = make(KEYS, render_mode="human")
    env.reset(seed=0)
    assert pygame.display.get_surface() is not None
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    for _ in range(3):
        assert env.step(env.action_space.sample())[0] in env.observation_space
    assert not pygame.display.get_init() or pygame.display.get_surface() is None
    env.close()


@pytest.mark.parametrize("env_id", IDS)
def test_it_plays_after_ctrl_c_in_the_first_reset(env_id, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    env, twin = gym.make(env_id), gym.make(env_id)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tetris_env.core.stepper.entry_point", interrupted)
        env.reset(seed=0)
    assert_same((env.reset(seed=0), env.step(6)), (twin.reset(seed=0), twin.step(6)))
