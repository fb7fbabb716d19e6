"""A breadth-first search over the falling piece's poses, moved by the engine's own `move_by_key`.

So it follows gravity, kicks, lock delay and the jump between the walls under any rules.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import Action
from tetris_env.engine.api import (
    FIRST_HOLD_GROUP,
    Board,
    Drop,
    GameState,
    Int32,
    Record,
    Records,
    Spec,
    State,
    action_of,
    board_of,
    ghost_y,
    inlined,
    kernel,
    landing_from_above,
    move_by_key,
    new_records,
    routine,
)

POSE_FIELDS = ("form", "x", "y", "gravity", "rest", "restarts", "lowest")
PHASES = 4
"""Poses that differ only in the gravity count are told apart in this many groups."""

_SIDEWAYS_KEYS = (Action.ROTATE_CW, Action.ROTATE_CCW, Action.LEFT, Action.RIGHT)
_KEYS = tuple(map(int, (*_SIDEWAYS_KEYS, Action.SOFT_DROP, Action.NOOP)))
_SIDEWAYS_COUNT = len(_SIDEWAYS_KEYS)


class Node(Record):
    # The pose: what a key can change in `GameState`.
    form: Int32
    x: Int32
    y: Int32
    gravity: Int32
    rest: Int32
    restarts: Int32
    lowest: Int32
    # The search.
    seen_index: Int32
    parent: Int32
    key: Int32  # the one that led here


class RouteMemory(NamedTuple):
    trials: Records[GameState]
    """One game, to press keys in."""
    nodes: Records[Node]
    seen: NDArray[np.bool_]
    """All false between two searches."""
    route: NDArray[np.int32]


def new_route_memory(poses: int) -> RouteMemory:
    nodes, route = new_records(Node, poses + 1), np.zeros(poses + 1, np.int32)
    return RouteMemory(new_records(GameState), nodes, np.zeros(poses, np.bool_), route)


@inlined
def _copy_pose(source: GameState | Node, target: GameState | Node) -> None:
    target.form, target.x, target.y, target.gravity = source.form, source.x, source.y, source.gravity
    target.rest, target.restarts, target.lowest = source.rest, source.restarts, source.lowest


@inlined
def _seen_index(spec: Spec, game: GameState, thorough: bool) -> int:
    """A quick search visits each orientation and column once."""
    index = game.form % 4 * spec.width + game.x
    if thorough:
        index = (index * spec.rows + game.y) * PHASES + game.gravity * PHASES // max(spec.gravity_steps, 1)
    return index


@inlined
def _rating(spec: Spec, game: GameState, board: Board, ratings: NDArray[np.float64]) -> float:
    """Of the placement that a hard drop from here plays. Under an overhang it plays none."""
    if ghost_y(spec, game, board) != landing_from_above(spec, board, game.form, game.x):
        return -np.inf
    rating: float = ratings[action_of(spec, Drop(spec.canonical[game.form], game.x))]
    return rating


@routine
def _search(
    spec: Spec, board: Board, ratings: NDArray[np.float64], goal: float, memory: RouteMemory, thorough: bool
) -> tuple[int, float]:
    """Return the first node with the best rating that can be reached, and that rating. Stop at `goal`."""
    trial, nodes, seen = memory.trials[0], memory.nodes, memory.seen
    count, best, best_rating = 1, 0, -np.inf
    _copy_pose(nodes[0], trial)
    nodes[0].seen_index = _seen_index(spec, trial, thorough)
    seen[nodes[0].seen_index] = True
    index = 0
    while index < count:
        _copy_pose(nodes[index], trial)
        rating = _rating(spec, trial, board, ratings)
        if rating > best_rating:
            best, best_rating = index, rating
            if rating >= goal:
                break
        for choice in range(len(_KEYS) if thorough else _SIDEWAYS_COUNT):
            _copy_pose(nodes[index], trial)
            locks = move_by_key(spec, trial, board, _KEYS[choice])
            seen_index = _seen_index(spec, trial, thorough)
            if not locks and not seen[seen_index]:
                seen[seen_index] = True
                node = nodes[count]
                _copy_pose(trial, node)
                node.seen_index, node.parent, node.key = seen_index, index, _KEYS[choice]
                count += 1
        index += 1
    for visited in range(count):
        seen[nodes[visited].seen_index] = False
    return best, best_rating


@kernel
def find_route(specs: Records[Spec], state: State, ratings: NDArray[np.float64], memory: RouteMemory) -> int:
    """Fill `memory.route` with the nodes from the piece's pose to the one to drop from. Return how many."""
    spec, board, nodes = specs[0], board_of(state, 0), memory.nodes
    memory.trials[0] = state.games[0]
    _copy_pose(state.games[0], nodes[0])
    goal = -np.inf
    for action in range(action_of(spec, Drop(FIRST_HOLD_GROUP, 0))):
        goal = max(goal, ratings[action])
    last = 0
    for attempt in range(2):
        last, rating = _search(spec, board, ratings, goal, memory, attempt == 1)
        if rating >= goal:
            break
    length, node = 1, last
    while node:
        length, node = length + 1, nodes[node].parent
    for step in range(length - 1, -1, -1):
        memory.route[step], last = last, nodes[last].parent
    return length
