"""The network of `nes` and `dig`: codes -> HIDDEN (ReLU) -> MIDDLE (leaky ReLU) -> sixteen outputs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.sparse.changes import BLOCK
from tetris_agents.sparse.layers import LEAK, on_cache_line
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES, Lanes, inlined, lanes

HIDDEN, MIDDLE = BLOCK, 2 * LANES


class Network(NamedTuple):
    codes: NDArray[np.float32]
    """(codes, HIDDEN). Every position has one code of several kinds, so there is no need for a bias."""
    second: NDArray[np.float32]
    """(HIDDEN + 1, MIDDLE). Here and in `output`, the last row is the bias."""
    output: NDArray[np.float32]
    """(MIDDLE + 1, LANES)"""


def read_first_layer(weights: Weights, code_count: int) -> NDArray[np.float32]:
    codes = on_cache_line(weights.array("codes", (code_count, HIDDEN)))
    if codes[0].any():  # Code 0 stands for no input.
        raise ValueError("The first row of the weights' array 'codes' must be all 0.")
    return codes


def read_network(weights: Weights, code_count: int) -> Network:
    codes = read_first_layer(weights, code_count)
    second = on_cache_line(weights.array("second", (HIDDEN + 1, MIDDLE)))
    return Network(codes, second, on_cache_line(weights.array("output", (MIDDLE + 1, LANES))))


@inlined
def outputs_of_hidden(network: Network, hidden: NDArray[np.float32], middle: NDArray[np.float32]) -> Lanes:
    low, high = lanes.load(network.second, (HIDDEN, 0)), lanes.load(network.second, (HIDDEN, LANES))
    for first in range(0, HIDDEN, BLOCK):
        active = 0  # Most units are off.
        for start in range(0, BLOCK, LANES):
            active |= lanes.flag_bits(lanes.load(hidden, first + start) > 0.0) << start
        while active:
            unit = first + lanes.lowest_bit(active)
            active &= active - 1
            low = low + lanes.load(network.second, (unit, 0)) * hidden[unit]
            high = high + lanes.load(network.second, (unit, LANES)) * hidden[unit]
    lanes.store(middle, 0, lanes.larger(low, low * LEAK))
    lanes.store(middle, LANES, lanes.larger(high, high * LEAK))
    even, odd = lanes.load(network.output, (MIDDLE, 0)), lanes.spread(0.0)
    for unit in range(0, MIDDLE, 2):
        even = even + lanes.load(network.output, (unit, 0)) * middle[unit]
        odd = odd + lanes.load(network.output, (unit + 1, 0)) * middle[unit + 1]
    return even + odd
