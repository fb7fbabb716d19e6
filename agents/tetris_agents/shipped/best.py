"""The built-in agents `best` and `search`."""

import functools
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Agent, Playable, Suggestion, game_of
from tetris_agents.nes.inputs import misfits
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.shipped import best_weights, is_a_storm, shipped_weights
from tetris_agents.support.batches import Batch, native_batch
from tetris_env.game import Game
from tetris_env.rules import Rules

if TYPE_CHECKING:
    from tetris_agents.nes.agent import NesAgent


class ShippedBest(CompiledAgent):
    """It has a network for NES Tetris and one for storms, and plays every other game by `best_weights`."""

    def __init__(self, name: str, looks_ahead: bool = False) -> None:
        super().__init__(name, best_weights, looks_ahead)
        self._usual = CompiledAgent(name, best_weights, looks_ahead)

    def __reduce__(self) -> tuple[Any, ...]:
        return ShippedBest, (self.name, self._looks_ahead)

    @functools.cached_property
    def _for_nes(self) -> "NesAgent":
        from tetris_agents.nes.agent import NesAgent

        return NesAgent(self.name, shipped_weights("nes"), self._looks_ahead)

    @functools.cached_property
    def _for_storms(self) -> CompiledAgent:
        from tetris_agents.dig.agent import DigAgent

        return DigAgent(self.name, shipped_weights("big-storm"), self._looks_ahead)

    def _placer(self, rules: Rules) -> CompiledAgent:
        return self._for_storms if is_a_storm(rules) else self._usual

    def _player(self, env: Playable) -> Agent:
        game = game_of(env)
        return self._for_nes if _is_nes(game) else self._placer(game.rules)

    def act(self, env: Playable) -> int:
        action: int = self._player(env).act(env)
        return action

    def act_batch(self, batch: Batch) -> NDArray[np.int64]:
        native = native_batch(batch)
        if native is not None and misfits(native.rules):
            return self._placer(native.rules).act_batch(batch)
        return Agent.act_batch(self, batch)

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        return self._player(env).play_out(env, max_steps)

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        return self._player(env).suggest(env, count)

    def rate(self, game: Game) -> NDArray[np.float64]:
        return self._for_nes.rate_placements(game) if _is_nes(game) else self._placer(game.rules).rate(game)


def _is_nes(game: Game) -> bool:
    """The network knows nothing of an opponent's garbage."""
    return not misfits(game.rules) and game.opponent is None
