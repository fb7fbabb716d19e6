"""Operations on whole arrays, in vector code. The arrays must be padded, since lanes read past the end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.jit.lanes import (
    BYTES,
    LANES,
    flag_bits,
    lane_numbers,
    larger,
    load,
    spread,
    total,
    where,
)


@inlined
def pack_nonzero(values: NDArray[np.uint8], words: NDArray[np.uint64], first: int) -> None:
    """Set a bit of `words` for each value that is not 0, from the word that holds index `first` on."""
    for word in range(first // BYTES, len(words)):
        bits = np.uint64(0)
        for start in range(0, BYTES, LANES):
            bits |= np.uint64(flag_bits(load(values, BYTES * word + start))) << np.uint64(start)
        words[word] = bits


@inlined
def sum_of_differences(values: NDArray[np.int32], count: int) -> Any:
    """The sum of the absolute differences between neighbours, among the first `count` values."""
    sums = spread(0)
    for start in range(0, count - 1, LANES):
        step = load(values, start + 1) - load(values, start)
        sums = sums + where(lane_numbers() < count - 1 - start, larger(step, 0 - step), 0)
    return total(sums)
