"""A stack of dense and convolutional layers, in NumPy."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tetris_agents.networks.scorer_inputs import Floats
from tetris_agents.weights import Weights
from tetris_env.support.checks import choose, whole_number

_MOST_PRODUCTS = 2**31  # for one observation; several times what the largest board needs
_ACTIVATIONS: Mapping[str, Callable[[Floats], Floats]] = {
    "none": lambda values: values,
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
}


class Layer(NamedTuple):
    weight: Floats  # as in torch: (outputs, inputs), or (outputs, inputs, height, width) for a convolution
    bias: Floats
    activation: str
    stride: int


def run_layers(layers: Sequence[Layer], values: Floats) -> Floats:
    """Map inputs on the last axis to outputs; or one (channels, height, width) image to a vector."""
    for weight, bias, activation, stride in layers:
        if weight.ndim == 4:
            patches = sliding_window_view(values, weight.shape[2:], axis=(1, 2))[:, ::stride, ::stride]
            values = np.tensordot(weight, patches, ((1, 2, 3), (0, 3, 4))) + bias[:, None, None]
        else:
            values = (values.ravel() if values.ndim == 3 else values) @ weight.T + bias
        values = _ACTIVATIONS[activation](values)
    return values


def check_layers(layers: Sequence[Layer], shape: tuple[int, ...], outputs: int) -> None:
    """Raise `ValueError` unless the layers map inputs of this shape to so many outputs."""
    products = 0
    for index, (weight, _, _, stride) in enumerate(layers):
        if weight.ndim == 2:
            fits, after = weight.shape[1] == math.prod(shape), [len(weight)]
        else:
            sides = [
                (side - size) // stride + 1 for side, size in zip(shape[1:], weight.shape[2:], strict=False)
            ]
            fits, after = len(shape) == 3 and weight.shape[1] == shape[0], [len(weight), *sides]
        if not (fits and weight.size and min(after) > 0):
            raise ValueError(
                f"'weight{index}' has the shape {weight.shape}, which does not suit inputs of {shape}."
            )
        products += weight[0].size * math.prod(after)
        if products > _MOST_PRODUCTS:
            raise ValueError(
                f"Its layers take more than the limit of {_MOST_PRODUCTS:,} multiplications a move."
            )
        shape = tuple(after)
    if shape != (outputs,):
        raise ValueError(f"The last layer must have {outputs} outputs; it has the shape {shape}.")


def pack_layers(layers: Sequence[Layer]) -> tuple[dict[str, Floats], list[dict[str, Any]]]:
    """The arrays of a weights file, and the value of its "layers" setting."""
    arrays: dict[str, Floats] = {}
    for index, layer in enumerate(layers):
        arrays |= {f"weight{index}": layer.weight, f"bias{index}": layer.bias}
    return arrays, [{"activation": layer.activation, "stride": layer.stride} for layer in layers]


def unpack_layers(weights: Weights) -> list[Layer]:
    """The reverse of `pack_layers`."""
    described = weights.settings.get("layers")
    if not (
        isinstance(described, list) and described and all(isinstance(entry, dict) for entry in described)
    ):
        raise ValueError('"layers" must be a list of objects.')
    layers = []
    for index, entry in enumerate(described):
        name = f"weight{index}"
        weight = weights.array(name, (None,) * (4 if np.ndim(weights.arrays.get(name, 0)) == 4 else 2))
        activation = choose("activation", entry.get("activation"), _ACTIVATIONS)
        stride = whole_number("stride", entry.get("stride"), 1, 1024)
        layers.append(Layer(weight, weights.array(f"bias{index}", weight.shape[:1]), activation, stride))
    return layers
