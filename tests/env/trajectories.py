"""Seeded play, and comparison of what it returns."""

import copy
import itertools
import random

import numpy as np

from tetris_env import Action, Button


def assert_same(found, expected, where="result"):
    """Equal in structure, values and array types."""
    if isinstance(expected, dict):
        assert isinstance(found, dict) and found.keys() == expected.keys(), where
        for key in expected:
            assert_same(found[key], expected[key], f"{where}[{key!r}]")
    elif isinstance(expected, list | tuple) or getattr(expected, "dtype", None) == np.dtype(object):
        assert len(found) == len(expected), where
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    else:
        assert np.asarray(found).dtype == np.asarray(expected).dtype, where
        assert np.array_equal(found, expected), f"{where}: {found} is not {expected}"


def present(info):
    """A batch's info, with only the values that its masks mark as given."""
    kept = {}
    for key, value in info.items():
        if not key.startswith("_") and (mask := info[f"_{key}"]).any():
            kept[key] = present(value) if isinstance(value, dict) else [mask, value[mask]]
    return kept


def assert_same_results(found, expected):
    assert_same([*found[:-1], present(found[-1])], [*expected[:-1], present(expected[-1])])


def differ(one, other):
    try:
        assert_same(one, other)
    except AssertionError:
        return True
    return False


def random_steps(env, count, seed=0):
    """What `count` random steps return, masks included. A game that ends is reset without a seed."""
    rng, results = random.Random(seed), []
    for _ in range(count):
        result = env.step(int(rng.random() * env.action_space.n))
        results.append((copy.deepcopy(result), env.unwrapped.action_masks()))
        if result[2] or result[3]:
            results.append(env.reset())
    return results


def dropping(env, column):
    """Endless actions that drop each piece: in this column, unless the piece is steered."""
    if env.unwrapped.actions == "frames":
        return itertools.cycle([Button.DROP, 0])
    return itertools.repeat(Action.HARD_DROP if env.unwrapped.actions == "keys" else column)


def play_to_the_end(env):
    """Drop every piece in the middle, and return the last step."""
    for action in itertools.islice(dropping(env, env.unwrapped.rules.width // 2 - 1), 5_000):
        result = env.step(action)
        if result[2] or result[3]:
            return result
    raise AssertionError("The game did not end.")


def tidy_placement(env):
    """The choice of Dellacherie's controller."""
    values = env.unwrapped.afterstate_features()[:, :6].astype(float) @ [-1, 1, -1, -1, -4, -1]
    return int(np.argmax(np.where(env.unwrapped.action_masks(), values, -np.inf)))
