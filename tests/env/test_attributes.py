"""Attributes of an environment, a game and a batch: none can be set in vain."""

import copy

import gymnasium as gym
import pytest

from tetris_env import Game
from tetris_env.env import BigTetrisEnv

from .matches import VERSUS
from .pictures import FRAMES, IDS, KEYS, MOVES, PLACEMENTS, bare
from .trajectories import assert_same

CHANGES = {
    "rules": Game().rules.replace(garbage_rows=5),
    "obs_type": "pixels",
    "actions": "placements",
    "width": 10,
    "reward": "lines",
    "max_pieces": 5,
}


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("make", [bare, Game, lambda: gym.make_vec(KEYS, 2)], ids=["env", "game", "batch"])
def test_a_setting_is_read_only_and_the_error_says_what_to_do(make, name):
    owner = make()
    with pytest.raises(AttributeError, match=rf"{name} is read-only.*gymnasium\.make"):
        setattr(owner, name, CHANGES[name])
    assert getattr(owner, name, None) != CHANGES[name]


@pytest.mark.parametrize(
    ("env_id", "name"),
    [(MOVES, "max_moves"), (MOVES, "tap_frames"), (VERSUS, "max_moves"), (FRAMES, "agent_tap_frames")],
)
@pytest.mark.parametrize("make", [bare, gym.make_vec])
def test_the_settings_of_one_id_are_read_only_too(make, env_id, name):
    with pytest.raises(AttributeError, match=f"{name} is read-only"):
        setattr(make(env_id), name, 5)


def test_wrappers_and_batches_cannot_set_one_either():
    with pytest.raises(AttributeError, match="read-only"):
        gym.make(KEYS).set_wrapper_attr("rules", CHANGES["rules"])
    with pytest.raises(AttributeError, match="read-only"):
        gym.make_vec(KEYS, 2).set_attr("rules", CHANGES["rules"])


def test_a_subclass_keeps_attributes_of_its_own():
    class Mine(BigTetrisEnv):
        def __init__(self):
            super().__init__(width=8)
            self.width, self.reward, self.rules = 3, 0.5, self.rules

    assert (Mine().width, Mine().reward, Mine().rules.width) == (3, 0.5, 8)


def test_a_new_render_mode_takes_effect():
    env, by_text = bare(render_mode="rgb_array"), bare(render_mode="ansi")
    env.reset(seed=0), by_text.reset(seed=0), env.render()
    env.render_mode = "ansi"
    assert env.render() == by_text.render()
    with pytest.raises(ValueError, match="render_mode"):
        env.render_mode = "movie"


@pytest.mark.parametrize("env_id", IDS)
def test_a_batch_answers_call_and_get_attr_as_a_sync_vector_env(env_id):
    ours, theirs = (
        gym.make_vec(env_id, 3, mode, rules="basic", render_mode="ansi") for mode in (None, "sync")
    )
    for batch in (ours, theirs):
        batch.reset(seed=0)
        batch.step([1, 3, 6])
        batch.set_attr("label", ["a", "b", "c"])
    methods = ["afterstate_features", "afterstate_boards"] if env_id == PLACEMENTS else []
    for name in ["action_masks", "render", *methods]:
        assert_same(ours.call(name), theirs.call(name))
    spaces = ["action_space", "observation_space"]
    for name in ["rules", "obs_type", "render_mode", *spaces, "label", "clone_state"]:
        assert ours.get_attr(name) == theirs.get_attr(name)
    assert ours.autoreset_mode == theirs.autoreset_mode
    for batch in (ours, theirs):
        batch.call("restore_state", batch.call("clone_state")[0])
    assert_same(ours.step([0, 0, 0]), theirs.step([0, 0, 0]))
    with pytest.raises(AttributeError, match="Did you mean 'action_masks'"):
        ours.call("action_mask")


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_an_unknown_keyword_gets_pythons_words_and_then_a_hint(make):
    """TorchRL looks for these words, and tries again without the keyword."""
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        make(KEYS, frameskip=1)
    with pytest.raises(TypeError, match=r"unexpected keyword argument 'widht'.*Did you mean 'width'"):
        make(KEYS, widht=8)


def test_a_copy_keeps_a_users_attribute_that_has_the_name_of_an_old_internal():
    env = gym.make("BigTetris-v0").unwrapped
    env.reset(seed=0)
    env.batch = env.game.games = "mine"
    copied = copy.deepcopy(env)
    assert (copied.batch, copied.game.games, copied.step(6)[4]["pieces"]) == ("mine", "mine", 1)
