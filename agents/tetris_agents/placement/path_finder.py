"""Finding the keys that bring the falling piece to the best placement within its reach."""

import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent_state import PerGame
from tetris_agents.placement.routes import PHASES, POSE_FIELDS, find_route, new_route_memory
from tetris_env.actions import Action
from tetris_env.engine.api import FIRST_HOLD_GROUP, Records, Spec, State, call_kernel, drop_of
from tetris_env.game import Game, action_kind

_Pose = tuple[int, ...]


class _Route(NamedTuple):
    situation: bytes
    """All that the ratings may depend on."""
    ratings: NDArray[np.float64]
    poses: list[_Pose]
    keys: list[int]
    """The key to press in each of the poses."""


_local = threading.local()


class PathFinder:
    """Holds a route for each game, and follows it for as long as the game does."""

    def __init__(self) -> None:
        self._routes: PerGame[_Route] = PerGame()

    def plan(self, game: Game, ratings: NDArray[np.floating[Any]]) -> list[int]:
        """Plan afresh from a rating of each placement action, and return the keys."""
        expected = action_kind("placements").count(game.rules)
        ratings = np.array(ratings, np.float64)
        if ratings.shape != (expected,):
            raise ValueError(
                f"rate() must return {expected} values, one for each placement; got {ratings.shape}."
            )
        route = self._routes[game] = game.call(_plan, ratings)
        return route.keys

    def keys_left(self, game: Game) -> list[int]:
        """The route's keys from where the piece now stands; none if it has left the route."""
        route = self._routes.get(game)
        return [] if route is None else game.call(_keys_left, route)

    def ratings_followed(self, game: Game) -> NDArray[np.float64] | None:
        """Those that the route was planned from, while the piece is on it."""
        return self._routes[game].ratings if self.keys_left(game) else None


def _plan(specs: Records[Spec], state: State, ratings: NDArray[np.float64]) -> _Route:
    game, order = state.games[0], np.argsort(-ratings, kind="stable")
    if game["over"]:
        poses, keys = [_pose(state)], [int(Action.NOOP)]
    elif game["can_hold"] and drop_of(specs[0], order[0]).group >= FIRST_HOLD_GROUP:
        poses, keys = [_pose(state)], [int(Action.HOLD)]
    else:
        # Ranks, so that ties go to the lowest action, as they do when playing placements.
        nodes = _search(specs, state, np.where(ratings > -np.inf, -np.argsort(order), -np.inf))
        poses = [node[: len(POSE_FIELDS)] for node in nodes]
        keys = [node[-1] for node in nodes[1:]] + [int(Action.HARD_DROP)]
    return _Route(_situation(state), ratings, poses, keys)


def _search(specs: Records[Spec], state: State, ranks: NDArray[np.float64]) -> list[Any]:
    """The fields of each `Node` from the piece's pose to the one to hard drop from."""
    poses = 4 * specs["width"].item() * specs["rows"].item() * PHASES
    memory = getattr(_local, "memory", None)
    if memory is None or len(memory.seen) < poses:  # Each thread keeps enough for the largest board so far.
        memory = _local.memory = new_route_memory(poses)
    length = call_kernel(find_route, specs, state, ranks, memory)
    return list(np.asarray(memory.nodes)[memory.route[:length]].tolist())


def _keys_left(specs: Records[Spec], state: State, route: _Route) -> list[int]:
    if (pose := _pose(state)) not in route.poses or route.situation != _situation(state):
        return []
    return route.keys[route.poses.index(pose) :]


def _pose(state: State) -> _Pose:
    return tuple(state.games[name].item() for name in POSE_FIELDS)


def _situation(state: State) -> bytes:
    coming = (state.games[name].tobytes() for name in ("queue", "held", "can_hold", "pieces"))
    return b"".join((state.cells.tobytes(), *coming))
