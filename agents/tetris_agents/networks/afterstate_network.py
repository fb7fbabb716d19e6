"""Weights of kind "afterstate": a user's own network that values each placement by named features."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.networks.layers import check_layers, pack_layers, run_layers, unpack_layers
from tetris_agents.networks.scorer_inputs import Floats
from tetris_agents.placement import PlacementAgent
from tetris_agents.support.batches import Batch, native_batch
from tetris_agents.weights import Weights, save_weights
from tetris_env.features import checked_features
from tetris_env.game import Game
from tetris_env.rules import Rules, resolve_rules
from tetris_env.support.extras import require
from tetris_env.vector import BigTetrisPlacementVectorEnv

KIND = "afterstate"


def save_network(
    path: str | os.PathLike[str],
    network: Iterable[Any],
    features: Sequence[str],
    *,
    scales: Sequence[float] | None = None,
    rules: str | Rules | None = None,
) -> None:
    """Write a weights file for `load`, `evaluate` and `watch`, which play it without torch.

    Args:
        network: a `torch.nn.Sequential` of `Linear`, `ReLU` and `Tanh`, from one placement's features to
            its value.
        features: the names of its inputs, in order.
        scales: what each feature is divided by before the network sees it.
        rules: those that it was trained on. `watch` then shows it on them.
    """
    names = checked_features(features)
    layers = require("tetris_agents.networks.torch_layers", "train").layers_of(network)
    check_layers(layers, (len(names),), 1)
    if scales is not None:
        divisors = np.asarray(scales, np.float32)
        if divisors.shape != (len(names),) or not divisors.all():
            raise ValueError(f"scales must be {len(names)} numbers, one for each feature, and none 0.")
        layers[0] = layers[0]._replace(weight=layers[0].weight / divisors)
    arrays, described = pack_layers(layers)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("The network has weights that are not finite: its training has diverged.")
    settings: dict[str, Any] = {"features": list(names), "layers": described}
    if rules is not None:
        settings["rules"] = resolve_rules(rules).to_dict()
    weights = Weights(KIND, arrays, settings)
    AfterstateAgent("", weights)  # Write nothing that would not load.
    save_weights(path, weights)


class AfterstateAgent(PlacementAgent):
    def __init__(self, name: str, weights: Weights) -> None:
        self.name = name
        self._features = checked_features(weights.settings.get("features"))
        if "reward" in self._features:
            raise ValueError('A stored network cannot take "reward", which differs between environments.')
        self._layers = unpack_layers(weights)
        check_layers(self._layers, (len(self._features),), 1)
        rules = weights.settings.get("rules")
        self.trained_rules = None if rules is None else Rules.from_dict(rules)

    def rate(self, game: Game) -> Floats:
        return self._values(game.afterstate_features(self._features), game.action_masks("placements"))

    def act_batch(self, batch: Batch) -> NDArray[np.int64]:
        native = native_batch(batch)
        if not isinstance(native, BigTetrisPlacementVectorEnv):
            return super().act_batch(batch)
        with native.step_lock:
            values = self._values(native.afterstate_features(self._features), native.action_masks())
        actions: NDArray[np.int64] = values.argmax(axis=1)
        return actions

    def _values(self, features: Floats, masks: NDArray[np.bool_]) -> Floats:
        values = np.full(masks.shape, -np.inf, np.float32)
        values[masks] = np.nan_to_num(run_layers(self._layers, features[masks])[:, 0])
        return values
