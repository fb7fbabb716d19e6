"""The built-in agents `best` and `search`."""

import functools
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Agent, Playable, Suggestion, game_of
from tetris_agents.nes.inputs import mismatched_fields
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.shipped import best_weights, is_a_storm, shipped_weights
from tetris_agents.support.batches import Batch, native_batch
from tetris_env.game import Game
from tetris_env.rules import Rules

if TYPE_CHECKING:
    from tetris_agents.nes.agent import NesAgent


class ShippedBest(CompiledAgent):
    """It has a network for NES Tetris and one for `big-storm`, and plays other games by `best_weights`."""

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

    def _placement_agent(self, rules: Rules) -> CompiledAgent:
        return self._for_storms if is_a_storm(rules) else self._usual

    def _player(self, game: Game) -> Agent:
        if _is_general(game.rules):
            return self._usual
        # The NES network knows nothing of an opponent's garbage.
        is_nes = not mismatched_fields(game.rules) and game.opponent is None
        return self._for_nes if is_nes else self._placement_agent(game.rules)

    def act(self, env: Playable) -> int:
        game = game_of(env)
        action: int = self._player(game).act(game)
        return action

    def act_batch(self, batch: Batch) -> NDArray[np.int64]:
        native = native_batch(batch)
        if native is not None and mismatched_fields(native.rules):
            return self._placement_agent(native.rules).act_batch(batch)
        return Agent.act_batch(self, batch)

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        return self._player(game_of(env)).play_out(env, max_steps)

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        return self._player(game_of(env)).suggest(env, count)

    def rate(self, game: Game) -> NDArray[np.float64]:
        player = self._player(game)
        return player.rate(game) if isinstance(player, CompiledAgent) else self._for_nes.rate_placements(game)


@functools.lru_cache(64)  # `act` asks at every step.
def _is_general(rules: Rules) -> bool:
    """Whether neither the NES network nor the digging one is for these rules."""
    return bool(mismatched_fields(rules)) and not is_a_storm(rules)
