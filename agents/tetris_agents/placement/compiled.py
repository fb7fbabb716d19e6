"""The built-in placement agents: linear controllers and value networks, with or without look-ahead."""

import threading
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import game_and_actions, single_env
from tetris_agents.placement.base import PlacementAgent
from tetris_agents.placement.models import check_fit, model_of
from tetris_agents.placement.playing import rate_or_play
from tetris_agents.placement.sheet import SHEET
from tetris_agents.weights import Weights
from tetris_env.core.batch_state import action_count
from tetris_env.engine.game.drops import FEATURES, new_drops
from tetris_env.engine.game.state import new_state
from tetris_env.engine.jit.compiler import entry_point
from tetris_env.engine.step import TERMS
from tetris_env.game import Game
from tetris_env.rules import Rules

_NO_TERMS = np.zeros(1, TERMS)


class CompiledAgent(PlacementAgent):
    KINDS = ("linear", "value")

    def __init__(
        self, name: str, weights: Weights | Callable[[Rules], Weights], looks_ahead: bool = False
    ) -> None:
        """`weights` may be a function that picks them for the rules of each game."""
        if isinstance(weights, Weights):
            model_of(weights)
        self.name = name
        self._weights = weights
        self._looks_ahead = looks_ahead
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledAgent, (self.name, self._weights, self._looks_ahead)

    def weights_for(self, rules: Rules) -> Weights:
        return self._weights if isinstance(self._weights, Weights) else self._weights(rules)

    def rate(self, game: Game) -> NDArray[np.float64]:
        workspace = self._workspace_for(game.rules)
        workspace.run(game, _NO_TERMS, self._looks_ahead, 0)
        return workspace.ratings.copy()

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        game, actions = game_and_actions(env)
        if actions == "keys" or max_steps <= 0:
            return super().play_out(env, max_steps)
        terms, max_steps = single_env(env).batch.setting.terms, min(int(max_steps), 2**62)
        return self._workspace_for(game.rules).run(game, terms, self._looks_ahead, max_steps)

    def _workspace_for(self, rules: Rules) -> "_Workspace":
        workspace: _Workspace | None = getattr(self._local, "workspace", None)
        if workspace is None or (workspace.rules is not rules and workspace.rules != rules):
            workspace = self._local.workspace = _Workspace(rules, self.weights_for(rules))
        return workspace


class _Workspace:
    """The arrays that the kernel writes to. Each thread has its own."""

    def __init__(self, rules: Rules, weights: Weights) -> None:
        check_fit(weights, rules)
        self.rules = rules
        self.ratings = np.zeros(action_count(rules, "placements"))
        self._model = model_of(weights)
        drops = new_drops(2)
        if weights.kind == "linear":
            drops["wanted"] = sum(1 << feature for feature in range(FEATURES) if self._model.linear[feature])
        self._work = new_state(rules, 1), drops, np.zeros(3, SHEET)
        self._kernel: Callable[..., int] | None = None

    def run(self, game: Game, terms: NDArray[np.record], looks_ahead: bool, max_steps: int) -> int:
        games = game.games
        with games.lock:
            arguments = (
                games.specs,
                terms,
                games.state,
                self._work,
                self._model,
                looks_ahead,
                max_steps,
                self.ratings,
            )
            if self._kernel is None:
                self._kernel = entry_point(rate_or_play, *arguments)
            return self._kernel(*arguments)
