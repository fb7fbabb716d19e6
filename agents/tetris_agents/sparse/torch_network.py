"""The networks of codes in torch, for training."""

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.sparse.layers import LEAK
from tetris_agents.sparse.network import HIDDEN, MIDDLE
from tetris_agents.sparse.torch_layer import first_layer
from tetris_agents.weights import Weights
from tetris_env.engine.api import LANES


class CodeNetwork(torch.nn.Module):
    """The sum of the codes' rows in a table (ReLU) -> a second layer (leaky ReLU) -> the outputs."""

    def __init__(
        self, kind: str, table: torch.Tensor, second_units: int, outputs: int, second_bias: float
    ) -> None:
        """A `second_bias` above 0 keeps the first big steps from switching units off for good."""
        super().__init__()
        self.kind = kind
        self.codes = torch.nn.Parameter(table)
        self.second = torch.nn.Linear(table.shape[1], second_units)
        self.output = torch.nn.Linear(second_units, outputs)
        torch.nn.init.constant_(self.second.bias, second_bias)

    def later_layers(self, sums: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.output(torch.nn.functional.leaky_relu(self.second(sums.relu()), LEAK))
        return outputs

    def weights(self) -> Weights:
        """In the kernels' layout, where a layer's last row is its bias."""
        own = self.state().arrays
        codes = own["codes"].round(3)  # Three decimals are plenty, and halve the file.
        codes[0] = 0  # Code 0 stands for no code.
        layers = {
            name: np.vstack([own[f"{name}.weight"].T, own[f"{name}.bias"]]) for name in ("second", "output")
        }
        return Weights(self.kind, {"codes": codes, **layers})

    def state(self) -> Weights:
        """The exact parameters, which a run stores to resume."""
        arrays = {name: value.detach().cpu().numpy() for name, value in self.named_parameters()}
        return Weights(f"{self.kind}-state", arrays)

    def restore(self, state: Weights | None) -> None:
        """The reverse of `state`. A new run has none, and keeps its first parameters."""
        if state is not None:
            shapes = {name: tuple(value.shape) for name, value in self.named_parameters()}
            self.load_state_dict({name: torch.tensor(state.array(name, shapes[name])) for name in shapes})


class TorchNetwork(CodeNetwork):
    """The twin of `sparse.network`."""

    def __init__(self, kind: str, code_count: int, random_codes: int) -> None:
        """The rows of the first `random_codes` codes start at random."""
        table = torch.zeros(code_count, HIDDEN)  # A code that training never meets then has no effect.
        table[:random_codes] = 0.03 * torch.randn(random_codes, HIDDEN)
        super().__init__(kind, table, MIDDLE, LANES, second_bias=0.2)

    def forward(self, codes: NDArray[np.int32]) -> torch.Tensor:
        return self.later_layers(first_layer(self.codes, codes))
