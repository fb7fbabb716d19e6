"""The value of an afterstate, for each piece that may come next.

    codes -> HIDDEN (ReLU) -> MIDDLE (leaky ReLU) -> a value for each piece, with and without a preview

A value counts the points still to come, less `PAR` for each line that is left. Its unit is a quarter of a
four-row clear, at any level. Good moves differ by a tenth of that, and a lost game costs up to 200, so the
last layer gives the value on a scale that grows as its square root.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.nes.inputs import CODE_COUNT
from tetris_agents.placement.models import on_cache_line
from tetris_agents.placement.value_network import LEAK
from tetris_agents.sparse.changes import BLOCK
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES, Lanes, inlined, lanes

KIND = "nes"
HIDDEN, MIDDLE = BLOCK, 2 * LANES
DISCOUNT = 0.99
"""For each piece. Values count from par, so that it hardly favours early points."""
WITH_PREVIEW = LANES // 2
"""The outputs for a player without a preview start at 0, and those for a player with one here."""
PAR = (0.7, 0.9)
"""Without and with a preview: about what a line brings."""


class Network(NamedTuple):
    codes: NDArray[np.float32]
    """(CODE_COUNT, HIDDEN). Every position has one code of several kinds, so there is no need for a bias."""
    second: NDArray[np.float32]
    """(HIDDEN + 1, MIDDLE). Here and in `output`, the last row is the bias."""
    output: NDArray[np.float32]
    """(MIDDLE + 1, LANES)"""


def network_of(weights: Weights) -> Network:
    codes = on_cache_line(weights.array("codes", (CODE_COUNT, HIDDEN)))
    if codes[0].any():
        raise ValueError("The first row of the weights' array 'codes' must be all 0.")
    second = on_cache_line(weights.array("second", (HIDDEN + 1, MIDDLE)))
    return Network(codes, second, on_cache_line(weights.array("output", (MIDDLE + 1, LANES))))


def output_for(values: NDArray[np.float32]) -> Any:
    """What the last layer must give for these values."""
    return np.sign(values) * (np.sqrt(np.abs(values) + 0.25) - 0.5)


@inlined
def values_of_hidden(network: Network, hidden: NDArray[np.float32], middle: NDArray[np.float32]) -> Lanes:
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
    output = even + odd
    return output * (lanes.larger(output, output * -1.0) + 1.0)
