"""Finding the keys that bring the falling piece to the best placement or move within its reach."""

import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.routes import (
    PHASES,
    POSE_FIELDS,
    RouteMemory,
    find_route,
    lock_index,
    new_route_memory,
)
from tetris_agents.support.agent_state import PerGame
from tetris_env.actions import Action
from tetris_env.engine.api import FIRST_HOLD_GROUP, Records, Spec, State, call_kernel
from tetris_env.game import Game, action_kind

_Pose = tuple[int, ...]


class RatedMoves(NamedTuple):
    """The best first."""

    moves: NDArray[np.int64]
    """Rows of `Game.listed_moves`."""
    ratings: NDArray[np.float64]


class _Route(NamedTuple):
    board: bytes
    coming: bytes
    """With `board`, all that the ratings may depend on."""
    ratings: Any
    """What it was planned from."""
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
        route = self._routes[game] = game.call(_plan, checked_ratings(game, ratings))
        return route.keys

    def plan_move(self, game: Game, rated: RatedMoves) -> list[int]:
        """Plan afresh from rated moves, and return the keys. Those of a hold end with the hold."""
        route = self._routes[game] = game.call(_plan_move, rated)
        return route.keys

    def keys_left(self, game: Game) -> list[int]:
        """The route's keys from where the piece now stands; none if it has left the route."""
        route = self._routes.get(game)
        return [] if route is None else game.call(_keys_left, route)

    def ratings_followed(self, game: Game) -> Any:
        """What the route was planned from, while the piece is on it; else `None`."""
        return self._routes[game].ratings if self.keys_left(game) else None

    def moves_after_hold(self, game: Game) -> RatedMoves | None:
        """The moves that a route of `plan_move` held for, once the game has made that hold."""
        route = self._routes.get(game)
        return None if route is None or route.keys != [Action.HOLD] else game.call(_moves_after_hold, route)


def checked_ratings(game: Game, ratings: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    expected = action_kind("placements").count(game.rules)
    checked = np.array(ratings, np.float64)
    if checked.shape != (expected,):
        raise ValueError(
            f"rate() must return {expected} values, one for each placement; got {checked.shape}."
        )
    return checked


def route_memory(width: int, rows: int) -> RouteMemory:
    """This thread's. It keeps enough for the largest board so far."""
    size = 4 * width * rows * PHASES
    memory: RouteMemory | None = getattr(_local, "memory", None)
    if memory is None or len(memory.seen) < size:
        memory = _local.memory = new_route_memory(size)
    return memory


def _plan(specs: Records[Spec], state: State, ratings: NDArray[np.float64]) -> _Route:
    game, order = state.games[0], np.argsort(-ratings, kind="stable")
    first_hold = FIRST_HOLD_GROUP * specs["width"].item()
    if game["over"]:
        return _one_key(state, ratings, Action.NOOP)
    if game["can_hold"] and order[0] >= first_hold:
        return _one_key(state, ratings, Action.HOLD)
    # Ranks, so that ties go to the lowest action, as they do when playing placements.
    ranks = np.where(ratings > -np.inf, len(order) - np.argsort(order), 0)
    return _search(specs, state, ratings, ranks, False, int(ranks[:first_hold].max()))[0]


def _plan_move(specs: Records[Spec], state: State, rated: RatedMoves) -> _Route:
    holds, form, x, y, spin = rated.moves.T
    if holds[0]:
        return _one_key(state, rated, Action.HOLD)
    spec, own, by_move = specs[0], holds == 0, np.arange(len(holds), 0, -1)
    ranks = np.zeros(lock_index(spec, 0, 0, spec.rows, 0), np.int64)
    ranks[lock_index(spec, form % 4, x, y, spin)[own]] = by_move[own]
    route, rank = _search(specs, state, rated, ranks, True, len(holds))
    # Gravity may have put the best move out of reach.
    return _one_key(state, rated, Action.HOLD) if (by_move[~own] > rank).any() else route


def _moves_after_hold(specs: Records[Spec], state: State, route: _Route) -> RatedMoves | None:
    game, (moves, ratings) = state.games[0], route.ratings
    held = (moves[:, 0] == 1) & (moves[:, 1] // 4 == game["form"] // 4)
    if game["can_hold"] or route.board != _board(state) or not held.any():
        return None
    return RatedMoves(moves[held] * [0, 1, 1, 1, 1], ratings[held])


def _one_key(state: State, ratings: object, key: Action) -> _Route:
    return _Route(_board(state), _coming(state), ratings, [_pose(state)], [int(key)])


def _search(
    specs: Records[Spec], state: State, ratings: object, ranks: NDArray[np.int64], by_moves: bool, goal: int
) -> tuple[_Route, int]:
    """The route to the lock of the highest rank within reach, and that rank."""
    memory = route_memory(specs["width"].item(), specs["rows"].item())
    length, rank = call_kernel(find_route, specs, state, ranks, by_moves, goal, memory)
    nodes = np.asarray(memory.nodes)[memory.route[:length]].tolist()
    poses = [node[: len(POSE_FIELDS)] for node in nodes]
    keys = [node[-1] for node in nodes[1:]] + [int(Action.HARD_DROP)]
    *_, last_key_locks, _ = nodes[-1]
    end = length - last_key_locks
    return _Route(_board(state), _coming(state), ratings, poses[:end], keys[:end]), rank


def _keys_left(specs: Records[Spec], state: State, route: _Route) -> list[int]:
    pose = _pose(state)
    if pose not in route.poses or route.coming != _coming(state) or route.board != _board(state):
        return []
    return route.keys[route.poses.index(pose) :]


def _pose(state: State) -> _Pose:
    return tuple(state.games[name].item() for name in POSE_FIELDS)


def _board(state: State) -> bytes:
    return state.cells.tobytes() + state.games["pieces"].tobytes()


def _coming(state: State) -> bytes:
    return b"".join([state.games[name].tobytes() for name in ("queue", "held", "can_hold")])
