"""Playing either environment from a rating of each placement."""

from abc import abstractmethod
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Agent, Playable, Suggestion, game_of, single_env
from tetris_agents.placement.path_finder import PathFinder
from tetris_env.game import Game, action_kind

PLACEMENTS = action_kind("placements")


class PlacementAgent(Agent):
    """A subclass needs only `rate`. By keys, it plays the best placement that the piece can still reach."""

    actions = "placements"

    @abstractmethod
    def rate(self, game: Game) -> NDArray[np.floating[Any]]:
        """Return a value for each placement action, higher for better, and -inf for a masked one."""

    def act(self, env: Playable) -> int:
        game = game_of(env)
        if game.over:
            return 0
        if game.actions == PLACEMENTS.name:
            return int(np.asanyarray(self.rate(game)).argmax())
        return self._keys_to_press(game)[0]

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        core, steps = single_env(env), 0
        # A subclass's own `act` may leave the route, so it is asked for every key.
        if core.actions == PLACEMENTS.name or type(self).act is not PlacementAgent.act:
            return super().play_out(core, max_steps)
        game = game_of(core)
        while steps < max_steps and not core.ended:
            steps += core.play_actions(self._keys_to_press(game)[: max_steps - steps])
        return steps

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        game = game_of(env)
        return [] if game.over else best_suggestions(game, self.rate(game), count)

    @property
    def _finder(self) -> PathFinder:
        """Made on first use, since a subclass need not call `super().__init__()`."""
        own = vars(self)
        finder: PathFinder = own.get("_path_finder") or own.setdefault("_path_finder", PathFinder())
        return finder

    def _keys_to_press(self, game: Game) -> list[int]:
        if game.actions != "keys":
            raise ValueError(f"{self.name} plays by placements or by keys, not by {game.actions}.")
        return self._finder.keys_left(game) or self._finder.plan(game, self.rate(game))


def best_suggestions(game: Game, ratings: NDArray[np.floating[Any]], count: int) -> list[Suggestion]:
    best = [
        action for action in np.argsort(-ratings, kind="stable")[:count].tolist() if ratings[action] > -np.inf
    ]
    placements = [game.decode(action, PLACEMENTS.name) for action in best]
    return [Suggestion(each.cells, float(ratings[each.action]), each.hold) for each in placements]
