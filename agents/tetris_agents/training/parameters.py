"""A torch network's parameters, as a run stores them to resume."""

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.weights import Weights


def arrays_of(network: torch.nn.Module) -> dict[str, NDArray[np.float32]]:
    return {name: value.detach().cpu().numpy() for name, value in network.named_parameters()}


def restore(network: torch.nn.Module, saved: Weights | None) -> None:
    """A new run has saved nothing, and keeps its first parameters."""
    if saved:
        shapes = {name: array.shape for name, array in arrays_of(network).items()}
        network.load_state_dict({name: torch.tensor(saved.array(name, shapes[name])) for name in shapes})
