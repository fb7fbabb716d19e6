"""From a weights file to the arrays that the kernels read, with every shape checked."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.move_features import MOVE_FEATURES
from tetris_agents.placement.rated_drops import MAX_HIDDEN
from tetris_agents.placement.value_inputs import code_count, upgraded_table
from tetris_agents.placement.value_network import DENSE_INPUTS, ValueNetwork
from tetris_agents.sparse.changes import BLOCK
from tetris_agents.sparse.layers import on_cache_line
from tetris_agents.weights import Weights
from tetris_env.engine.api import BAND, LANES
from tetris_env.features import AFTERSTATE_FEATURES
from tetris_env.rules import MAX_WIDTH, Rules
from tetris_env.support.checks import choose, whole_number

LINEAR_FEATURES = (*AFTERSTATE_FEATURES, *MOVE_FEATURES)
_HIDDEN_STEP = 32


def linear_weights(by_name: Mapping[str, float]) -> Weights:
    return Weights(
        "linear", {"weights": np.array(list(by_name.values()), np.float32)}, {"features": list(by_name)}
    )


def value_size(weights: Weights) -> tuple[int, int]:
    """The width and height of the only board that a network can play."""
    width = whole_number("The weights' width", weights.settings.get("width"), 4, MAX_WIDTH)
    return width, whole_number("The weights' height", weights.settings.get("height"), 4, BAND)


def check_fit(weights: Weights, rules: Rules) -> None:
    if weights.kind == "value" and (value_size(weights) != (rules.width, rules.height) or rules.rows > BAND):
        width, height = value_size(weights)
        raise ValueError(
            f"These weights play only width={width} and height={height}, with at most {BAND} rows in all; "
            f"this game has width={rules.width}, height={rules.height} and {rules.rows} rows."
        )


def linear_model(weights: Weights) -> NDArray[np.float32]:
    """A weight for each of `LINEAR_FEATURES`."""
    names = weights.settings.get("features")
    if not isinstance(names, list):
        raise ValueError('Linear weights need a list of "features" in their settings.')
    model = np.zeros(len(LINEAR_FEATURES), np.float32)
    for name, weight in zip(names, weights.array("weights", (len(names),)), strict=True):
        model[LINEAR_FEATURES.index(choose("A feature", name, LINEAR_FEATURES))] = weight
    return model


def network_model(weights: Weights) -> ValueNetwork:
    width, height = value_size(weights)
    codes = upgraded_table(weights.array("codes", (None, None)), width, height)
    if len(codes) != code_count(width, height) or codes[0].any():
        raise ValueError(
            f"The weights' array 'codes' must have a shape of {code_count(width, height)} rows, "
            f"the first of them all 0; it has {codes.shape}."
        )
    hidden = codes.shape[1]
    if hidden % _HIDDEN_STEP or not 0 < hidden <= MAX_HIDDEN:
        raise ValueError(f"A network's hidden size must be a multiple of {_HIDDEN_STEP}, up to {MAX_HIDDEN}.")
    unused = -hidden % BLOCK  # The kernel takes whole blocks, so it gets units that do nothing.
    dense = weights.array("dense", (DENSE_INPUTS + 1, hidden))
    second = weights.array("second", (hidden + 1, LANES))
    linear_below = whole_number("The weights' linear_below", weights.settings.get("linear_below", 0), 0, BAND)
    return ValueNetwork(
        on_cache_line(np.pad(codes, [(0, 0), (0, unused)])),
        on_cache_line(np.pad(dense, [(0, 0), (0, unused)])),
        on_cache_line(np.insert(second, [hidden] * unused, 0, axis=0)),
        weights.array("output", (LANES + 1,)).copy(),
        linear_model(weights) if linear_below else np.zeros(len(LINEAR_FEATURES), np.float32),
        linear_below,
    )
