"""Playing from a rating of each placement."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Suggestion
from tetris_agents.placement.drop_moves import best_moves, straight_drops
from tetris_agents.placement.path_finder import checked_ratings
from tetris_agents.placement.planning import PlanningAgent
from tetris_env.game import Game, action_kind

PLACEMENTS = action_kind("placements")


class PlacementAgent(PlanningAgent):
    """A subclass needs only `rate`. By other actions, it plays the best placement within reach."""

    actions = "placements"

    @abstractmethod
    def rate(self, game: Game) -> NDArray[np.floating[Any]]:
        """Return a value for each placement action, higher for better, and -inf for a masked one."""

    def _suggestions(self, game: Game, count: int) -> list[Suggestion]:
        ratings = self.rate(game)
        if game.tap_frames:  # Many drops are then out of reach.
            is_listed = np.isin(np.arange(len(ratings)), list(straight_drops(game).values()))
            ratings = np.where(is_listed, ratings, -np.inf)
        return best_suggestions(game, ratings, count)

    def _action_by_placements(self, game: Game) -> int:
        return int(np.asanyarray(self.rate(game)).argmax())

    def _action_by_moves(self, game: Game) -> int:
        return int(game.call(best_moves, checked_ratings(game, self.rate(game))[None])[0])

    def _plan_keys(self, game: Game) -> list[int]:
        return self._finder.plan(game, self.rate(game))


def best_suggestions(game: Game, ratings: NDArray[np.floating[Any]], count: int) -> list[Suggestion]:
    best = [
        action for action in np.argsort(-ratings, kind="stable")[:count].tolist() if ratings[action] > -np.inf
    ]
    placements = [game.decode(action, PLACEMENTS.name) for action in best]
    return [Suggestion(each.cells, float(ratings[each.action]), each.hold) for each in placements]
