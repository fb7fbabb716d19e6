"""The value network in torch, for training."""

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.placement.value_inputs import code_count, height_codes
from tetris_agents.placement.value_network import DENSE_INPUTS
from tetris_agents.sparse.torch_layer import first_layer
from tetris_agents.sparse.torch_network import CodeNetwork
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES
from tetris_env.rules import Rules

# Typical sizes of the dense inputs, from row transitions to well runs. They are divided by these in training.
_DENSE_SCALES = np.array([16, 8, 4, 16, 16, 4, 2, 16], np.float32)


class TorchNetwork(CodeNetwork):
    """Its first layer also takes some dense inputs."""

    def __init__(self, rules: Rules, hidden: int) -> None:
        size = {"width": rules.width, "height": rules.height}
        table = torch.zeros(code_count(**size), hidden)  # A code that is never met has no effect.
        heights = height_codes(**size)
        table[heights] = 0.05 * torch.randn(len(heights), hidden)
        dense = torch.nn.Linear(DENSE_INPUTS, hidden)
        super().__init__("value", table, LANES, 1, second_bias=0.5)
        torch.nn.init.constant_(self.output.bias, 2.0)  # Near the values, so that the first steps are small.
        self.dense = dense
        self._size = size
        self._centre = np.array([2 * rules.height, rules.width, 0, 0, 0, 0, 3, 0], np.float32)

    def forward(self, codes: NDArray[np.int32], dense: NDArray[np.float32]) -> torch.Tensor:
        device = self.codes.device
        sums = first_layer(self.codes.cpu(), codes).to(device)
        scaled = torch.as_tensor((dense - self._centre) / _DENSE_SCALES, device=device)
        return self.later_layers(sums + self.dense(scaled))[:, 0]

    def weights(self) -> Weights:
        """With the scaling of the dense inputs folded in."""
        arrays, own = super().weights().arrays, self.state().arrays
        dense = own["dense.weight"].T / _DENSE_SCALES[:, None]
        dense = np.vstack([dense, own["dense.bias"] - self._centre @ dense])
        layers = {"dense": dense, "second": arrays["second"], "output": arrays["output"][:, 0]}
        return Weights(self.kind, {"codes": arrays["codes"], **layers}, self._size)
