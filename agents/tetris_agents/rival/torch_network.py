"""The network of `rival` in torch, for training."""

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.rival.inputs import CODE_COUNT
from tetris_agents.rival.network import HIDDEN, KIND
from tetris_agents.sparse.layers import LEAK
from tetris_agents.sparse.torch_layer import first_layer
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES

_VALUE_SCALE = 8.0
"""The last layer gives values divided by this, which are near 1."""


class TorchNetwork(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.codes = torch.nn.Parameter(0.02 * torch.randn(CODE_COUNT, HIDDEN))
        self.second = torch.nn.Linear(HIDDEN, LANES)
        self.output = torch.nn.Linear(LANES, 1)
        torch.nn.init.constant_(self.second.bias, 0.5)  # So that the first big steps do not kill units.

    def forward(self, codes: NDArray[np.int32]) -> torch.Tensor:
        hidden = first_layer(self.codes, codes)
        values: torch.Tensor = self.output(torch.nn.functional.leaky_relu(self.second(hidden.relu()), LEAK))
        return _VALUE_SCALE * values[:, 0]

    def weights(self) -> Weights:
        """In the kernels' layout. Three decimals are plenty for the codes, and halve the file."""
        own = {name: value.detach().numpy() for name, value in self.named_parameters()}
        codes = own["codes"].round(3)
        codes[0] = 0
        second = np.vstack([own["second.weight"].T, own["second.bias"]])
        output = _VALUE_SCALE * np.append(own["output.weight"], own["output.bias"])
        return Weights(KIND, {"codes": codes, "second": second, "output": output})
