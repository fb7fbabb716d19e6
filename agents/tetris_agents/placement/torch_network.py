"""The value network in torch, for training."""

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.placement.value_inputs import code_count, height_codes
from tetris_agents.placement.value_network import DENSE_INPUTS
from tetris_agents.sparse.layers import LEAK
from tetris_agents.sparse.torch_layer import first_layer
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES
from tetris_env.rules import Rules

# Typical sizes of the dense inputs, from row transitions to well runs. They are divided by these in training.
_DENSE_SCALES = np.array([16, 8, 4, 16, 16, 4, 2, 16], np.float32)


class TorchNetwork(torch.nn.Module):
    def __init__(self, rules: Rules, hidden: int) -> None:
        super().__init__()
        self._size = {"width": rules.width, "height": rules.height}
        self._centre = np.array([2 * rules.height, rules.width, 0, 0, 0, 0, 3, 0], np.float32)
        codes = torch.zeros(code_count(**self._size), hidden)  # A code that is never met has no effect.
        heights = height_codes(**self._size)
        codes[heights] = 0.05 * torch.randn(len(heights), hidden)
        self.codes = torch.nn.Parameter(codes)
        self.dense = torch.nn.Linear(DENSE_INPUTS, hidden)
        self.second = torch.nn.Linear(hidden, LANES)
        self.output = torch.nn.Linear(LANES, 1)
        # Starting switched on, and near the values, keeps the first big steps from killing units.
        torch.nn.init.constant_(self.second.bias, 0.5)
        torch.nn.init.constant_(self.output.bias, 2.0)

    def forward(self, codes: NDArray[np.int32], dense: NDArray[np.float32]) -> torch.Tensor:
        device = self.codes.device
        hidden = first_layer(self.codes.cpu(), codes).to(device)
        hidden = hidden + self.dense(torch.as_tensor((dense - self._centre) / _DENSE_SCALES, device=device))
        values: torch.Tensor = self.output(torch.nn.functional.leaky_relu(self.second(hidden.relu()), LEAK))
        return values[:, 0]

    def weights(self) -> Weights:
        """In the kernels' layout, with the scaling of the dense inputs folded in.

        Three decimals are plenty for the codes, and halve the file.
        """
        own = {name: value.detach().cpu().numpy() for name, value in self.named_parameters()}
        dense = own["dense.weight"].T / _DENSE_SCALES[:, None]
        arrays = {
            "codes": own["codes"].round(3),
            "dense": np.vstack([dense, own["dense.bias"] - self._centre @ dense]),
            "second": np.vstack([own["second.weight"].T, own["second.bias"]]),
            "output": np.append(own["output.weight"], own["output.bias"]),
        }
        return Weights("value", arrays, self._size)
