"""From a seed to the key that all of a game's randomness comes from."""

import numpy as np
from gymnasium.utils import seeding
from numpy.typing import NDArray

from tetris_env.support.checks import whole_number


def generator_for(seed: int | None) -> np.random.Generator:
    """Return the generator that Gymnasium makes from this seed; `None` takes fresh entropy."""
    return seeding.np_random(None if seed is None else whole_number("seed", seed, 0))[0]


def take_key(generator: np.random.Generator) -> int:
    """NumPy keeps a bit generator's raw output the same in every version, unlike its distributions."""
    return int(generator.bit_generator.random_raw())


def key_for(seed: int | None) -> int:
    return take_key(generator_for(seed))


def keys_for(seed: int | None, count: int) -> NDArray[np.uint64]:
    """Return many keys from one seed, at the cost of one; and none without a seed."""
    return np.empty(0, np.uint64) if seed is None else generator_for(seed).bit_generator.random_raw(count)
