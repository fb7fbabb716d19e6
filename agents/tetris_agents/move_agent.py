"""Playing from a rating of each move."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Suggestion
from tetris_agents.placement.drop_moves import straight_drops
from tetris_agents.placement.path_finder import RatedMoves
from tetris_agents.placement.planning import PlanningAgent
from tetris_env.actions import Placement
from tetris_env.engine.api import Records, Spec, State, cells_of
from tetris_env.game import Game

_TIE_BREAK = 1e-6


class MoveAgent(PlanningAgent):
    """A subclass needs only `rate_moves`, which is called once for each piece.

    By keys or frames it plays the best move within reach, and by placements the best straight drop.
    """

    actions = "moves"

    @abstractmethod
    def rate_moves(self, game: Game) -> NDArray[np.floating[Any]]:
        """Return a value for each action of `game.action_masks("moves")`, higher for better.

        Those of masked actions are ignored. A move of -inf is played only for want of another.
        """

    def _suggestions(self, game: Game, count: int) -> list[Suggestion]:
        if game.actions == "keys":  # The list changes as the piece moves, and the plan does not.
            self._keys_to_press(game)
            return game.call(_as_suggestions, self._finder.ratings_followed(game), count)
        actions, ratings = self._ranked(game)
        if game.actions == "placements":
            drops = straight_drops(game)
            actions = actions[np.isin(actions, list(drops))]
        return game.call(_as_suggestions, RatedMoves(game.listed_moves()[actions], ratings[actions]), count)

    def _action_by_moves(self, game: Game) -> int:
        return int(self._ranked(game)[0][0])

    def _action_by_placements(self, game: Game) -> int:
        drops = straight_drops(game)
        best = next((drops[action] for action in self._ranked(game)[0].tolist() if action in drops), None)
        return int(game.action_masks("placements").argmax()) if best is None else best

    def _plan_keys(self, game: Game) -> list[int]:
        if (rated := self._finder.moves_after_hold(game)) is None:
            actions, ratings = self._ranked(game)
            rated = RatedMoves(game.listed_moves()[actions], ratings[actions])
        return self._finder.plan_move(game, rated)

    def _ranked(self, game: Game) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The unmasked actions, the best first, and the rating of each action."""
        mask, ratings = game.action_masks("moves"), np.asarray(self.rate_moves(game), np.float64)
        if ratings.shape != mask.shape:
            raise ValueError(
                f"rate_moves() must return {len(mask)} values, one for each action; got {ratings.shape}."
            )
        actions = np.flatnonzero(mask)
        if np.isnan(ratings[actions]).any():
            raise ValueError(f"rate_moves() of {self.name} returned NaN for an unmasked move.")
        return actions[np.argsort(-ratings[actions], kind="stable")], ratings


def every_move(game: Game) -> Iterator[Placement]:
    """The unmasked moves, and then those that lose at once."""
    yield from game.placements("moves")
    is_masked = ~game.action_masks("moves")[: len(game.listed_moves())]
    yield from (game.decode(action, "moves") for action in np.flatnonzero(is_masked).tolist())


def ratings_by_depth(
    values: NDArray[np.float64], depths: NDArray[np.integer], count: int
) -> NDArray[np.float64]:
    """Ratings of `count` moves that a search followed to different depths; -inf for one of depth 0.

    Each is its value, lowered where needed so that a move that was given up sooner never comes first.
    """
    followed = np.flatnonzero(depths[:count])
    order = followed[np.lexsort((-values[followed], -depths[followed]))]
    ratings = np.full(count, -np.inf)
    ratings[order] = np.minimum.accumulate(values[order]) - _TIE_BREAK * np.arange(len(order))
    return ratings


def _as_suggestions(specs: Records[Spec], state: State, rated: RatedMoves, count: int) -> list[Suggestion]:
    """A `Suggestion` has no spin, so each place is given once, with its best rating."""
    found: dict[tuple[int, ...], Suggestion] = {}
    for (holds, form, x, y, _), rating in zip(rated.moves.tolist(), rated.ratings.tolist(), strict=True):
        if len(found) >= count or rating == -np.inf:
            break
        found.setdefault((holds, form, x, y), Suggestion(cells_of(specs[0], form, x, y), rating, bool(holds)))
    return list(found.values())
