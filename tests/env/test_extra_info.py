"""`extra_info` and `max_lines`."""

import itertools
import random
from collections import Counter

import gymnasium as gym
import numpy as np
import oracle
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from tetris_env import PRESETS, Action

from .pairs import IDS_WITH_EXTRAS
from .pictures import KEYS, MOVES, PLACEMENTS, bare, staged
from .random_games import KeyPlayer, buried_t, rough_stack, rules_and_seeds
from .trajectories import assert_same_results

EXTRAS = ["action_mask", "spin", "combo", "back_to_back", "level", "attack"]
NO_LOCK = {"spin": 0, "combo": 0, "back_to_back": False, "attack": 0}


def compare(rules, seed, options, choose, steps):
    game, env = oracle.Game(rules.to_dict(), seed, **options), bare(rules=rules, extra_info=EXTRAS)
    if not game.over:
        env.reset(seed=seed, options=options)
    for _ in range(steps):
        if game.over:
            return
        action = choose(game)
        info = env.step(action)[4]
        game.press(action)
        expected = game.last_facts if info["locked"] else NO_LOCK
        assert {name: info[name] for name in NO_LOCK} == expected
        assert (info["level"], info["action_mask"].tolist()) == (game.level(), game.key_mask())
        yield from (name for name, value in expected.items() if value)


def test_random_rules_agree_with_the_oracle():
    seen = Counter()
    for rules, seed in rules_and_seeds(25, range(4, 7), range(8, 17)):
        rng = random.Random(seed)
        player, options = KeyPlayer(rng), {"board": rough_stack(rng, rules.width, rules.height // 2)}
        rules = rules.replace(scoring="guideline")
        seen.update(compare(rules, seed, options, player.act, 150))
    assert min(seen["combo"], seen["attack"]) >= 5


@pytest.mark.parametrize(
    ("start_level", "scoring"),
    [
        *((level, "nes") for level in (0, 1, 9, 10, 15, 16, 18, 24, 25, 29)),
        (0, "guideline"),
        (18, "guideline"),
        (9, "lines"),
    ],
)
def test_levels_and_their_points_agree_with_the_oracle(start_level, scoring):
    rules = PRESETS["nes"].replace(width=4, piece_set="I", scoring=scoring, start_level=start_level)
    game, env = oracle.Game(rules.to_dict(), 0), bare(PLACEMENTS, rules=rules, extra_info=["level"])
    env.reset(seed=0)
    while game.lines < 320:
        for action in (0, 0, 0, 4, 5, 6, 7):  # Three single rows, and then four at once.
            info = env.step(action)[4]
            oracle.place(game, action)
            assert (info["level"], info["score"]) == (game.level(), game.score)


def test_spins_agree_with_the_oracle():
    rng, seen = random.Random(0), Counter()
    rules = PRESETS["guideline"].replace(width=5, height=6, hidden_rows=0)
    keys = (key for _ in itertools.count() for key in (rng.choice([3, 4]), Action.HARD_DROP))

    def turn_and_drop(game):
        return next(keys)

    for _ in range(200):
        seen.update(compare(rules, 0, buried_t(rng, rules), turn_and_drop, 2))
    assert min(seen["spin"], seen["attack"]) >= 10


@pytest.mark.slow
@pytest.mark.rare_kernel
def test_a_move_reports_its_spin():
    env = bare(MOVES, rules="guideline", extra_info=["spin", "attack"])
    env.reset(seed=0, options={"board": ["####......", "###...####", "####.#####"], "queue": "TO"})
    (move,) = [each for each in env.placements() if {(38, 3), (38, 5), (39, 4)} <= set(each.cells)]
    info = env.step(move.action)[4]
    assert (info["cleared"], info["spin"], info["attack"]) == (2, 2, 4)


def test_three_clears_of_four_rows():
    env = staged(["...."] * 4 + [".###"] * 12, "III", env_id=PLACEMENTS, extra_info=EXTRAS[1:])
    infos = [env.step(4)[4] for _ in range(3)]
    assert [[info[name] for name in EXTRAS[1:]] for info in infos] == [
        [0, 0, False, 1, 4],
        [0, 1, True, 1, 5],
        [0, 2, True, 2, 10],
    ]
    assert [type(infos[0][name]) for name in EXTRAS[1:]] == [int, int, bool, int, int]


@pytest.mark.parametrize("env_id", IDS_WITH_EXTRAS)
def test_the_mask_suits_sample_and_only_named_keys_are_added(env_id):
    env, plain = bare(env_id, rules="guideline", extra_info=["Action-Mask"]), bare(env_id, rules="guideline")
    check_env(env, skip_render_check=True)
    _, info = env.reset(seed=0)
    assert info.keys() - plain.reset(seed=0)[1].keys() == {"action_mask"}
    while not env.ended:
        action = env.action_space.sample(info["action_mask"])
        observation, *_, info = env.step(action)
        np.testing.assert_equal(observation, plain.step(action)[0])
        assert np.array_equal(info["action_mask"], plain.action_masks())


@pytest.mark.parametrize("env_id", IDS_WITH_EXTRAS)
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_batch_reports_what_single_environments_do(env_id, mode):
    keywords = {"rules": "basic", "width": 4, "piece_set": "IO", "extra_info": EXTRAS, "max_lines": 3}
    native = gym.make_vec(env_id, 6, autoreset_mode=mode, **keywords)
    singles = gym.make_vec(env_id, 6, "sync", vector_kwargs={"autoreset_mode": mode}, **keywords)
    np.testing.assert_equal(native.reset(seed=0), singles.reset(seed=0))
    native.action_space.seed(0)
    truncations = 0
    for _ in range(150):
        actions = native.action_space.sample()
        found, expected = native.step(actions), singles.step(actions)
        assert_same_results(found, expected)
        assert [found[4][name].dtype for name in EXTRAS] == [expected[4][name].dtype for name in EXTRAS]
        truncations += found[3].sum()
    assert truncations >= 5


def test_max_lines_truncates_once_they_are_cleared():
    env = staged(["...."] * 6, "O" * 9, env_id=PLACEMENTS, max_lines=3)
    assert [env.step(action)[2:4] for action in (0, 2, 0, 2)] == [(False, False)] * 3 + [(False, True)]
    keys = bare(KEYS, rules=env.rules, max_lines=4)
    keys.restore_state(type(env.clone_state()).from_dict(env.clone_state().to_dict() | {"ended": False}))
    assert keys.step(Action.NOOP)[3]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"extra_info": ["mask"]}, "extra_info.*'mask'"),
        ({"extra_info": "spin"}, "extra_info must be a list"),
        ({"max_lines": 0}, "max_lines must be"),
    ],
)
def test_bad_values_are_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        gym.make(KEYS, **keywords)
