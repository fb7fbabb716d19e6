"""The network for NES Tetris in torch, for training."""

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.nes.inputs import CODE_COUNT, HEIGHT_CODES
from tetris_agents.nes.network import HIDDEN, KIND, MIDDLE
from tetris_agents.placement.value_network import LEAK
from tetris_agents.sparse.torch_layer import first_layer
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES


class TorchNetwork(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        codes = torch.zeros(CODE_COUNT, HIDDEN)  # A code that training never meets then has no effect.
        codes[:HEIGHT_CODES] = 0.03 * torch.randn(HEIGHT_CODES, HIDDEN)
        self.codes = torch.nn.Parameter(codes)
        self.second = torch.nn.Linear(HIDDEN, MIDDLE)
        self.output = torch.nn.Linear(MIDDLE, LANES)
        torch.nn.init.constant_(self.second.bias, 0.2)  # So that the first big steps do not kill units.

    def forward(self, codes: NDArray[np.int32]) -> torch.Tensor:
        middle = self.second(first_layer(self.codes, codes).relu())
        outputs: torch.Tensor = self.output(torch.nn.functional.leaky_relu(middle, LEAK))
        return outputs

    def weights(self) -> Weights:
        """In the kernels' layout. Three decimals are plenty for the codes, and halve the file."""
        own = {name: value.detach().numpy() for name, value in self.named_parameters()}
        codes = own["codes"].round(3)
        codes[0] = 0
        layers = {
            name: np.vstack([own[f"{name}.weight"].T, own[f"{name}.bias"]]) for name in ("second", "output")
        }
        return Weights(KIND, {"codes": codes, **layers})
