"""Finding the keys that bring the falling piece to the best placement within its reach."""

import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent_state import PerGame
from tetris_agents.placement.routes import NODE, PHASES, POSE, find_route
from tetris_env.actions import Action
from tetris_env.core.batch_state import action_count
from tetris_env.engine.game.state import GAME
from tetris_env.game import Game


class _Route(NamedTuple):
    board: bytes
    ratings: NDArray[np.float64]
    poses: list[Any]
    keys: list[int]
    """The key to press in each of the poses."""


class _Scratch(threading.local):
    """The search's arrays. Each thread has its own, large enough for the largest board that it has met."""

    def __init__(self, poses: int = 0) -> None:
        self.trial = np.zeros(1, GAME)
        self.nodes = np.zeros(poses + 1, NODE)
        self.seen = np.zeros(poses, np.bool_)
        self.route = np.zeros(poses + 1, np.int32)

    def search(self, game: Game, ranks: NDArray[np.float64]) -> list[Any]:
        """The nodes from the piece's pose to the one to hard drop from."""
        games, poses = game.games, 4 * game.rules.width * game.rules.rows * PHASES
        if len(self.seen) < poses:
            _Scratch.__init__(self, poses)
        length = find_route(games.specs, games.state, ranks, self.trial, self.nodes, self.seen, self.route)
        return list(self.nodes[self.route[:length]].tolist())


_scratch = _Scratch()


class PathFinder:
    """Holds a route for each game, and follows it for as long as the game does."""

    def __init__(self) -> None:
        self._routes: PerGame[_Route] = PerGame()

    def plan(self, game: Game, ratings: NDArray[np.floating[Any]]) -> list[int]:
        """Plan afresh from a rating of each placement action, and return the keys."""
        games, expected = game.games, action_count(game.rules, "placements")
        ratings = np.array(ratings, np.float64)
        if ratings.shape != (expected,):
            raise ValueError(
                f"rate() must return {expected} values, one for each placement; got {ratings.shape}."
            )
        order = np.argsort(-ratings, kind="stable")
        with games.lock:
            if game.over or (order[0] >= 4 * game.rules.width and games.state.games["can_hold"][0]):
                poses, keys = [_pose_of(game)], [int(Action.NOOP if game.over else Action.HOLD)]
            else:
                # Ranks, so that ties go to the lowest action, as they do when playing placements.
                steps = _scratch.search(game, np.where(ratings > -np.inf, -np.argsort(order), -np.inf))
                poses = [step[: len(POSE)] for step in steps]
                keys = [step[-1] for step in steps[1:]] + [int(Action.HARD_DROP)]
            self._routes[games] = _Route(_board_of(game), ratings, poses, keys)
        return keys

    def keys_left(self, game: Game) -> list[int]:
        """The route's keys from where the piece now stands; none if it has left the route."""
        with game.games.lock:
            route = self._routes.get(game.games)
            if route is None or (pose := _pose_of(game)) not in route.poses or route.board != _board_of(game):
                return []
            return route.keys[route.poses.index(pose) :]

    def ratings_followed(self, game: Game) -> NDArray[np.float64] | None:
        """Those that the route was planned from, while the piece is on it."""
        with game.games.lock:
            return self._routes[game.games].ratings if self.keys_left(game) else None


def _pose_of(game: Game) -> tuple[int, ...]:
    record = game.games.state.games[0]
    return tuple(int(record[name]) for name in POSE)


def _board_of(game: Game) -> bytes:
    """All that the ratings may depend on."""
    state = game.games.state
    coming = (state.games[name].tobytes() for name in ("queue", "held", "can_hold", "pieces"))
    return b"".join((state.cells.tobytes(), *coming))
