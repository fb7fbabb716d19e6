"""`sparse.network` in torch, for training."""

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.sparse.layers import LEAK
from tetris_agents.sparse.network import HIDDEN, MIDDLE
from tetris_agents.sparse.torch_layer import first_layer
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES


class TorchNetwork(torch.nn.Module):
    def __init__(self, kind: str, code_count: int, random_codes: int) -> None:
        """So many of the first codes start at random."""
        super().__init__()
        self.kind = kind
        codes = torch.zeros(code_count, HIDDEN)  # A code that training never meets then has no effect.
        codes[:random_codes] = 0.03 * torch.randn(random_codes, HIDDEN)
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
        return Weights(self.kind, {"codes": codes, **layers})
