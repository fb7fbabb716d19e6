"""What the agents share that choose where a piece is to lock."""

from abc import abstractmethod
from typing import Any

import gymnasium as gym

from tetris_agents.agent import Agent, Playable, game_of, single_env
from tetris_agents.placement.path_finder import PathFinder
from tetris_env.game import Game


class PlanningAgent(Agent):
    """It plays by placements, by moves and, through the path finder, by keys."""

    adapts_actions = True

    def act(self, env: Playable) -> int:
        game = game_of(env)
        if game.over:
            return 0
        if game.actions == "placements":
            return self._action_by_placements(game)
        if game.actions == "moves":
            return self._action_by_moves(game)
        if game.actions != "keys":
            raise ValueError(f"{self.name} plays by placements, by moves or by keys, not by {game.actions}.")
        return self._keys_to_press(game)[0]

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        core, steps = single_env(env), 0
        # A subclass's own `act` may leave the route, so it is asked for every key.
        if core.actions != "keys" or type(self).act is not PlanningAgent.act:
            return super().play_out(core, max_steps)
        game = game_of(core)
        while steps < max_steps and not core.ended:
            steps += core.play_actions(self._keys_to_press(game)[: max_steps - steps])
        return steps

    @abstractmethod
    def _action_by_placements(self, game: Game) -> int: ...

    @abstractmethod
    def _action_by_moves(self, game: Game) -> int: ...

    @abstractmethod
    def _plan_keys(self, game: Game) -> list[int]: ...

    @property
    def _finder(self) -> PathFinder:
        """Made on first use, since a subclass need not call `super().__init__()`."""
        own = vars(self)
        finder: PathFinder = own.get("_path_finder") or own.setdefault("_path_finder", PathFinder())
        return finder

    def _keys_to_press(self, game: Game) -> list[int]:
        return self._finder.keys_left(game) or self._plan_keys(game)
