"""The dense layers that follow the first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.api import LANES, aligned_zeros, inlined, lanes

LEAK = 0.125
"""The second layer's slope below 0. Without it, all of its units can stop learning for good."""


def on_cache_line(array: NDArray[np.float32]) -> NDArray[np.float32]:
    aligned = aligned_zeros(array.shape, np.float32)
    aligned[...] = array
    return aligned


@inlined
def value_of_hidden(
    hidden: NDArray[np.float32], count: int, second: NDArray[np.float32], output: NDArray[np.float32]
) -> Any:
    """The last two layers, from so many hidden units."""
    sums = lanes.load(second, (count, 0))
    for start in range(0, count, 8):
        part = lanes.spread(0.0)
        for unit in range(8):
            part = part + lanes.load(second, (start + unit, 0)) * hidden[start + unit]
        sums = sums + part
    return lanes.total(lanes.larger(sums, sums * LEAK) * lanes.load(output, 0)) + output[LANES]
