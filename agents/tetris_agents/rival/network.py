"""The value of a position: the attack still to be sent from it, beyond that of an average position.

    codes -> HIDDEN (ReLU) -> 16 (leaky ReLU) -> value

The first layer is a sum of rows, so a move's value comes from its parent's sums and the codes that changed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.rival.inputs import CODE_COUNT
from tetris_agents.sparse.changes import Change, apply_change
from tetris_agents.sparse.layers import on_cache_line, value_of_hidden
from tetris_agents.sparse.network import HIDDEN, read_first_layer
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES, inlined

KIND = "rival"
DISCOUNT = 0.99
"""For each piece."""


class Network(NamedTuple):
    codes: NDArray[np.float32]
    """(CODE_COUNT, HIDDEN). Every position has one code of several kinds, so there is no need for a bias."""
    second: NDArray[np.float32]
    """(HIDDEN + 1, LANES). Here and in `output`, the last row is the bias."""
    output: NDArray[np.float32]


def network_of(weights: Weights) -> Network:
    codes = read_first_layer(weights, CODE_COUNT)
    second = on_cache_line(weights.array("second", (HIDDEN + 1, LANES)))
    return Network(codes, second, weights.array("output", (LANES + 1,)).copy())


@inlined
def value_after(
    network: Network, change: Change, sums: NDArray[np.float32], hidden: NDArray[np.float32]
) -> Any:
    apply_change(network.codes, change, sums, 0.0, hidden)
    return value_of_hidden(hidden, HIDDEN, network.second, network.output)
