"""One small network, shared by all drops, as an actor with its critic."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tetris_agents.networks.scorer_inputs import INVALID_SCORE, View

_LEAST_PROBABILITY = 1e-12  # keeps the logit of a key that begins no drop finite
_CRITIC_HIDDEN = 32


class Scorer(nn.Module):
    """Scores every drop. A placement's logit is its score; a key's is the log-sum-exp of its drops'.

    No parameter depends on the size of the board.
    """

    def __init__(self, view: View, action_count: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.view = view
        self.action_count = action_count
        # Biases would take a third of the time, and one-hot inputs already do their work.
        self.layers = _layers([view.input_size, *hidden, view.output_size], bias=False)
        for parameter in self.layers[-1].parameters():
            nn.init.zeros_(parameter)
        self.critic = _layers([view.summary_size, _CRITIC_HIDDEN, 1], bias=True)

    def forward(self, observations: Mapping[str, Tensor], best_only: bool = False) -> tuple[Tensor, Tensor]:
        """The logits of the actions, and the values. With `best_only`, the best drop's key gets all."""
        if torch.jit.is_tracing():  # type: ignore[no-untyped-call,attr-defined]
            raise RuntimeError(
                "KeyPolicy and PlacementPolicy cannot be traced or exported to ONNX: they arrange the "
                "observation in NumPy, so the export would repeat the example's actions. Use model.save(), "
                "or the weights of `bigtetris train`, which play without torch."
            )
        arrays = {name: part.cpu().numpy() for name, part in observations.items()}
        self.view.check(arrays)
        drops = self.view.drops(arrays)
        scores = self.layers(self._tensor(drops.inputs))
        if drops.outputs is not None:
            outputs = self._tensor(drops.outputs)[:, None].expand(-1, scores.shape[1], -1)
            scores = scores.gather(2, outputs).transpose(1, 2)
        if drops.own_outputs is not None:
            scores = scores.gather(2, self._tensor(drops.own_outputs)[:, :, None])
        scores = scores.flatten(1)
        if drops.offsets is not None:
            scores = scores + self._tensor(drops.offsets)
        values = self.critic(self._tensor(self.view.summary(drops)))
        if drops.first_keys is None:
            if unlisted := self.action_count - scores.shape[1]:
                scores = nn.functional.pad(scores, (0, unlisted), value=INVALID_SCORE)
            return scores, values
        if best_only:
            shares = torch.zeros_like(scores).scatter(1, scores.argmax(1, keepdim=True), 1.0)
        else:
            shares = scores.softmax(1)
        first_keys = self._tensor(drops.first_keys).expand_as(scores)
        keys = scores.new_zeros(len(scores), self.action_count).scatter_add(1, first_keys, shares)
        return (keys + _LEAST_PROBABILITY).log(), values

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=next(self.parameters()).device)


def _layers(sizes: Sequence[int], *, bias: bool) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs, bias), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])
