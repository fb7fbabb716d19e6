"""The value of an afterstate, for each piece that may come next.

    codes -> HIDDEN (ReLU) -> MIDDLE (leaky ReLU) -> a value for each piece, with and without a preview

A value counts the points still to come, less `PAR` for each line that is left. Its unit is a quarter of a
four-row clear, at any level. Good moves differ by a tenth of that, and a lost game costs up to 200, so the
last layer gives the value on a scale that grows as its square root.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.nes.inputs import CODE_COUNT
from tetris_agents.sparse.network import Network, outputs_of_hidden, read_network
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES, Lanes, inlined, lanes

KIND = "nes"
DISCOUNT = 0.99
"""For each piece. Values count from par, so that it hardly favours early points."""
WITH_PREVIEW = LANES // 2
"""The outputs for a player without a preview start at 0, and those for a player with one here."""
PAR = (0.7, 0.9)
"""Without and with a preview: about what a line brings."""


def network_of(weights: Weights) -> Network:
    return read_network(weights, CODE_COUNT)


def output_for(values: NDArray[np.float32]) -> Any:
    """What the last layer must give for these values."""
    return np.sign(values) * (np.sqrt(np.abs(values) + 0.25) - 0.5)


@inlined
def values_of_hidden(network: Network, hidden: NDArray[np.float32], middle: NDArray[np.float32]) -> Lanes:
    output = outputs_of_hidden(network, hidden, middle)
    return output * (lanes.larger(output, output * -1.0) + 1.0)
