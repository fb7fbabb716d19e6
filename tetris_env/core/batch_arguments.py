"""The arguments that only a batch has: seeds for its games, a mask of them, and the mode of its resets."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from tetris_env.engine.params import DISABLED, NEXT_STEP, SAME_STEP
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.seeds import key_for

AUTORESET = {
    AutoresetMode.NEXT_STEP: NEXT_STEP,
    AutoresetMode.SAME_STEP: SAME_STEP,
    AutoresetMode.DISABLED: DISABLED,
}

Seeds = int | Sequence[int | None] | None


def rng_keys_of(seed: Any, indices: Sequence[int]) -> list[int | None]:
    return [None if each is None else key_for(each) for each in seeds_of(seed, indices)]


def seeds_of(seed: Any, indices: Sequence[int]) -> Sequence[int | None]:
    """Return a seed for each of these games: `seed + index`, or its entry of a list."""
    if seed is None:
        return [None] * len(indices)
    if not isinstance(seed, list | tuple | range | np.ndarray):
        first = whole_number("seed", seed, 0)
        seed = [first + index for index in indices]
    if len(seed) != len(indices):
        raise ValueError(f"A list of seeds must have {len(indices)}, one for each game; got {len(seed)}.")
    return list(seed)


def checked_autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    modes = {each.value: each for each in AutoresetMode}
    spelling = mode.replace("_", "").replace("-", "") if isinstance(mode, str) else mode
    return modes[choose("autoreset_mode", spelling, modes)]


def checked_reset_mask(mask: object, count: int) -> NDArray[np.bool_]:
    if not isinstance(mask, np.ndarray) or mask.shape != (count,) or mask.dtype != np.bool_:
        raise ValueError(f"reset_mask must be a bool array of length {count}; got {reprlib.repr(mask)}.")
    return mask
