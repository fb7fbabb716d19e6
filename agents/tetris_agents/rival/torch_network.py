"""The network of `rival` in torch, for training."""

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.rival.inputs import CODE_COUNT
from tetris_agents.rival.network import KIND
from tetris_agents.sparse.network import HIDDEN
from tetris_agents.sparse.torch_layer import first_layer
from tetris_agents.sparse.torch_network import CodeNetwork
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES

_VALUE_SCALE = 8.0
"""The last layer gives values divided by this, which are near 1."""


class TorchNetwork(CodeNetwork):
    def __init__(self) -> None:
        super().__init__(KIND, 0.02 * torch.randn(CODE_COUNT, HIDDEN), LANES, 1, second_bias=0.5)

    def forward(self, codes: NDArray[np.int32]) -> torch.Tensor:
        return _VALUE_SCALE * self.later_layers(first_layer(self.codes, codes))[:, 0]

    def weights(self) -> Weights:
        arrays = super().weights().arrays
        return Weights(self.kind, {**arrays, "output": _VALUE_SCALE * arrays["output"][:, 0]})
