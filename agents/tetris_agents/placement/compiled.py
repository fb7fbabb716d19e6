"""The built-in placement agents: linear controllers and value networks, with or without look-ahead."""

import functools
import threading
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import single_env
from tetris_agents.placement.base import PLACEMENTS, PlacementAgent
from tetris_agents.placement.drop_moves import best_moves
from tetris_agents.placement.kernels import playing_kernel, rating_kernel
from tetris_agents.placement.key_play import play_by_keys
from tetris_agents.placement.linear import rate_linearly
from tetris_agents.placement.lookahead import (
    LINEAR_SCALE,
    NETWORK_SCALE,
    Workspace,
    look_ahead,
    no_look_ahead,
)
from tetris_agents.placement.models import check_fit, linear_model, network_model
from tetris_agents.placement.rated_drops import Rate, new_rated_drops
from tetris_agents.placement.value_network import rate_by_network
from tetris_agents.support.batches import Batch, native_batch
from tetris_agents.weights import Weights
from tetris_env.engine.api import FEATURE_COUNT, Records, Spec, State, call_kernel, new_state
from tetris_env.game import Game
from tetris_env.rules import Rules

_NO_RATINGS, _NO_CHOICES = np.empty((0, 0)), np.empty(0, np.int64)


class CompiledAgent(PlacementAgent):
    """Another kind of model needs a subclass with its own `_check` and `_prepare`, as `DigAgent` is."""

    KINDS = ("linear", "value")

    def __init__(
        self, name: str, weights: Weights | Callable[[Rules], Weights], looks_ahead: bool = False
    ) -> None:
        """`weights` may be a function that picks them for the rules of each game."""
        if isinstance(weights, Weights):  # Refuse damaged ones now.
            self._check(weights)
        self.name = name
        self._weights = weights
        self._looks_ahead = looks_ahead
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self._weights, self._looks_ahead)

    def weights_for(self, rules: Rules) -> Weights:
        return self._weights if isinstance(self._weights, Weights) else self._weights(rules)

    def rate(self, game: Game) -> NDArray[np.float64]:
        ratings = np.empty(PLACEMENTS.count(game.rules))
        game.call(*self._bound(rating_kernel, game.rules), ratings[None], _NO_CHOICES)
        return ratings

    def _action_by_placements(self, game: Game) -> int:
        choices = np.zeros(1, np.int64)
        game.call(*self._bound(rating_kernel, game.rules), _NO_RATINGS, choices)
        return choices.item()

    def _choose_moves(self, specs: Records[Spec], state: State, rules: Rules) -> NDArray[np.int64]:
        """The move of each game of a batch, whose lock is held."""
        rate_games, work = self._bound(rating_kernel, rules)
        ratings = np.empty((len(state.games), PLACEMENTS.count(rules)))
        rate_games(specs, state, work, ratings, _NO_CHOICES)
        return best_moves(specs, state, ratings)

    def act_batch(self, batch: Batch) -> NDArray[np.int64]:
        native = native_batch(batch)
        if native is not None and native.actions == "moves":
            return native.call_with_state(self._choose_moves, native.rules)
        if native is None or native.actions != PLACEMENTS.name:
            return super().act_batch(batch)
        actions = np.zeros(native.num_envs, np.int64)
        native.call_with_state(*self._bound(rating_kernel, native.rules), _NO_RATINGS, actions)
        return actions

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        core = single_env(env)
        max_steps = max(0, min(int(max_steps), 2**62))
        # A game that frames left in an entry delay has no piece to rate.
        if core.actions == "keys" and core.game.has_piece and type(self).act is PlacementAgent.act:
            return play_by_keys(core, self._finder, self.rate, max_steps)
        if core.actions != PLACEMENTS.name or core.game.opponent is not None:
            return super().play_out(env, max_steps)
        steps: int = core.game.call(*self._bound(playing_kernel, core.rules), core.step_params, max_steps)
        return steps

    def _bound(
        self, kernel_for: Callable[..., Callable[..., Any]], rules: Rules
    ) -> tuple[Callable[..., Any], Workspace]:
        """The kernel for these rules' weights, and this thread's workspace."""
        prepared: tuple[Any, Any, Any] = getattr(self._local, "prepared", (None, None, None))
        known, rate, work = prepared
        if known is not rules and known != rules:
            _, rate, work = self._local.prepared = (rules, *self._prepare(rules))
        kernel = kernel_for(rate, look_ahead if self._looks_ahead else no_look_ahead)
        return functools.partial(call_kernel, kernel), work

    def _check(self, weights: Weights) -> None:
        """Raise `ValueError` if the weights are damaged."""
        (linear_model if weights.kind == "linear" else network_model)(weights)

    def _prepare(self, rules: Rules) -> tuple[Rate, Workspace]:
        """The routine that rates drops under these rules, and a new workspace with its model."""
        weights = self.weights_for(rules)
        check_fit(weights, rules)
        rated, trial = new_rated_drops(2), new_state(rules, 1)
        if weights.kind == "value":
            network = network_model(weights)
            if self._looks_ahead:  # It compares the ratings of different boards, so they need one scale.
                network = network._replace(linear_below=0)
            return rate_by_network, Workspace(network, NETWORK_SCALE, rated, trial)
        model = linear_model(weights)
        rated["features"]["wanted"] = sum(1 << feature for feature in range(FEATURE_COUNT) if model[feature])
        return rate_linearly, Workspace(model, LINEAR_SCALE, rated, trial)
