"""One small network, shared by all drops, as an actor with its critic."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tetris_agents.networks.pixel_view import IMAGE, ROUTE_COUNT, SHAPE_SIZE, has_arrived
from tetris_agents.networks.scorer_inputs import INVALID_SCORE, Floats, ScorerInputs, View
from tetris_env import Action, Button

_LEAST_PROBABILITY = 1e-12  # keeps the logit of a key that begins no drop finite
_CRITIC_HIDDEN = 32
_SHAPE_SPREAD = 0.3  # the standard deviation of the first weights for shapes
_ROUTE_GAIN = 3.0  # Adam moves these logits so much faster: the scores learn little until they are right.
_DROP_BIAS = 4.0


class Arranged(NamedTuple):
    """Observations that the view has arranged already."""

    drops: ScorerInputs
    summaries: Floats
    rows: NDArray[np.int64] | None = None
    """Where steps share inputs: each step's row of those and of the summaries. It has its own routes."""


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

    def forward(
        self, observations: Mapping[str, Tensor] | Tensor | Arranged, best_only: bool = False
    ) -> tuple[Tensor, Tensor]:
        """The logits of the actions, and the values. With `best_only`, the best drop's key gets all."""
        if not isinstance(observations, Arranged):
            observations = self._arrange(observations)
        drops, summaries, rows = observations
        scores, values = self.scores(drops), self.values(summaries)
        if rows is not None:
            index = self._tensor(rows)
            scores, values = scores.index_select(0, index), values.index_select(0, index)
        if drops.offsets is not None:
            scores = scores + self._tensor(drops.offsets)
        if drops.first_keys is None:
            if unlisted := self.action_count - scores.shape[1]:
                scores = nn.functional.pad(scores, (0, unlisted), value=INVALID_SCORE)
            return scores, values
        if best_only:
            shares = torch.zeros_like(scores).scatter(1, scores.argmax(1, keepdim=True), 1.0)
        else:
            shares = scores.softmax(1)
        return self.key_probabilities(shares, drops.first_keys).log(), values

    def scores(self, drops: ScorerInputs) -> Tensor:
        """Of each game's drops, before their offsets."""
        scores: Tensor = self.layers(self._tensor(drops.inputs))
        if drops.outputs is not None:
            outputs = self._tensor(drops.outputs)[:, None].expand(-1, scores.shape[1], -1)
            scores = scores.gather(2, outputs).transpose(1, 2)
        if drops.own_outputs is not None:
            scores = scores.gather(2, self._tensor(drops.own_outputs)[:, :, None])
        return scores.flatten(1)

    def values(self, summaries: Floats) -> Tensor:
        values: Tensor = self.critic(self._tensor(summaries))
        return values

    def key_probabilities(self, shares: Tensor, first_keys: NDArray[np.int64]) -> Tensor:
        """From the probabilities of the drops."""
        return self._sum_by(shares, first_keys, self.action_count) + _LEAST_PROBABILITY

    def _arrange(self, observations: Mapping[str, Tensor] | Tensor) -> Arranged:
        if torch.jit.is_tracing():  # type: ignore[no-untyped-call,attr-defined]
            raise RuntimeError(
                "KeyPolicy and PlacementPolicy cannot be traced or exported to ONNX: they arrange the "
                "observation in NumPy, so the export would repeat the example's actions. Use model.save(), "
                "or the weights of `bigtetris train`, which play without torch."
            )
        parts = {IMAGE: observations} if isinstance(observations, Tensor) else observations
        arrays = {name: part.cpu().numpy() for name, part in parts.items()}
        self.view.check(arrays)
        drops = self.view.drops(arrays)
        return Arranged(drops, self.view.summary(drops))

    def _sum_by(self, shares: Tensor, groups: NDArray[np.int64], count: int) -> Tensor:
        if len(groups) == 1:  # They are the same for all games, and a product is quicker.
            return shares @ self._tensor(np.eye(count, dtype=np.float32)[groups[0]])
        return shares.new_zeros(len(shares), count).scatter_add_(1, self._tensor(groups), shares)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=cast(nn.Linear, self.layers[0]).weight.device)


class PixelScorer(Scorer):
    """A drop's score is the product of two vectors, learnt from its column's patch and from its shape.

    It learns a distribution over the keys for each kind of route, and so which of them shift and turn.
    """

    def __init__(self, view: View, action_count: int, hidden: Sequence[int]) -> None:
        super().__init__(view, action_count, hidden)
        self.shape_weight = nn.Parameter(_SHAPE_SPREAD * torch.randn(SHAPE_SIZE, view.output_size))
        self.routes = nn.Parameter(_first_route_logits(action_count) / _ROUTE_GAIN)

    @property
    def route_logits(self) -> Tensor:
        return _ROUTE_GAIN * self.routes

    def key_probabilities(self, shares: Tensor, first_keys: NDArray[np.int64]) -> Tensor:
        routes = self._sum_by(shares, first_keys, ROUTE_COUNT)
        return routes @ self.route_logits.softmax(1) + _LEAST_PROBABILITY

    def scores(self, drops: ScorerInputs) -> Tensor:
        assert drops.shapes is not None
        patches, (*hidden, last) = self._tensor(drops.inputs), self.layers
        for layer in hidden:
            patches = layer(patches)
        # There are fewer shapes than patches, so the last layer is cheaper on their side of the product.
        shapes = self._tensor(drops.shapes) @ self.shape_weight @ cast(nn.Linear, last).weight
        return (shapes @ patches.mT).flatten(1)


def _first_route_logits(action_count: int) -> Tensor:
    """A bias to drop on arrival, and not before. Without it, the policy learns only to turn and drop."""
    actions, arrived = torch.arange(action_count), torch.from_numpy(has_arrived(np.arange(ROUTE_COUNT)))
    if action_count <= len(Action):
        drops = actions == Action.HARD_DROP
    else:
        drops = actions & int(Button.DOWN | Button.DROP) > 0
    return torch.outer(torch.where(arrived, _DROP_BIAS, -_DROP_BIAS), drops)


def _layers(sizes: Sequence[int], *, bias: bool) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs, bias), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])
