"""Playing either environment from a rating of each placement."""

from abc import abstractmethod
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Agent, Playable, Suggestion, game_and_actions, single_env
from tetris_agents.placement.path_finder import PathFinder
from tetris_env.engine.game.board import landing_from_above
from tetris_env.engine.game.dealing import piece_after_hold
from tetris_env.engine.game.state import board_of
from tetris_env.game import Game


class PlacementAgent(Agent):
    """A subclass needs only `rate`. By keys, it plays the best placement that the piece can still reach."""

    actions = "placements"

    @abstractmethod
    def rate(self, game: Game) -> NDArray[np.floating[Any]]:
        """Return a value for each placement action, higher for better, and -inf for a masked one."""

    def act(self, env: Playable) -> int:
        game, actions = game_and_actions(env)
        if game.over:
            return 0
        if actions == "placements":
            return int(np.argmax(self.rate(game)))
        return self._keys_to_press(game)[0]

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        core, steps = single_env(env), 0
        # A subclass's own `act` may leave the route, so it is asked for every key.
        if core.actions == "placements" or type(self).act is not PlacementAgent.act:
            return super().play_out(core, max_steps)
        game, _ = game_and_actions(core)
        ended = game.games.state.games["ended"]
        while steps < max_steps and not ended[0]:
            with game.games.lock:
                for key in self._keys_to_press(game)[: max_steps - steps]:
                    core.batch.step_one_unchecked(key)
                    steps += 1
                    if ended[0]:
                        break
        return steps

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        game, _ = game_and_actions(env)
        return [] if game.over else best_suggestions(game, self.rate(game), count)

    @property
    def _finder(self) -> PathFinder:
        """Made on first use, since a subclass need not call `super().__init__()`."""
        own = vars(self)
        finder: PathFinder = own.get("_path_finder") or own.setdefault("_path_finder", PathFinder())
        return finder

    def _keys_to_press(self, game: Game) -> list[int]:
        return self._finder.keys_left(game) or self._finder.plan(game, self.rate(game))


def best_suggestions(game: Game, ratings: NDArray[np.floating[Any]], count: int) -> list[Suggestion]:
    games, suggestions = game.games, []
    spec, record = games.specs[0], games.state.games[0]
    with games.lock:
        for action in np.argsort(-ratings, kind="stable")[:count].tolist():
            if ratings[action] > -np.inf:
                row, x = divmod(action, game.rules.width)
                form = 4 * (record.form // 4 if row < 4 else piece_after_hold(spec, record)) + row % 4
                y = landing_from_above(spec, board_of(games.state, 0), form, x)
                suggestions.append(Suggestion(games.cells_of(form, x, y), float(ratings[action]), row >= 4))
    return suggestions
