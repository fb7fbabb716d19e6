"""torch's modules as the layers that play with NumPy."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from tetris_agents.networks.layers import Layer

_ACTIVATIONS: dict[type, str] = {nn.ReLU: "relu", nn.Tanh: "tanh"}


def array_of(tensor: Tensor) -> NDArray[np.float32]:
    return tensor.detach().float().cpu().numpy().copy()


def layers_of(modules: Iterable[nn.Module]) -> list[Layer]:
    if not isinstance(modules, Iterable):
        raise ValueError(f"The network must be a torch.nn.Sequential; got a {type(modules).__name__}.")
    layers: list[Layer] = []
    for module in modules:
        if isinstance(module, nn.Linear | nn.Conv2d):
            bias = np.zeros(len(module.weight), np.float32) if module.bias is None else array_of(module.bias)
            stride = module.stride[0] if isinstance(module, nn.Conv2d) else 1
            layers.append(Layer(array_of(module.weight), bias, "none", stride))
        elif type(module) in _ACTIVATIONS and layers and layers[-1].activation == "none":
            layers[-1] = layers[-1]._replace(activation=_ACTIVATIONS[type(module)])
        elif not isinstance(module, nn.Flatten):
            raise ValueError(
                f"A network with a {type(module).__name__} layer there cannot be exported: it takes Linear "
                "layers, each followed by at most one ReLU or Tanh."
            )
    return layers
