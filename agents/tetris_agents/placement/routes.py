"""A breadth-first search over the falling piece's poses, moved by the engine's own `steer`.

So it follows gravity, kicks, lock delay and the walls' jump under any rules.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import ghost_y, landing_from_above
from tetris_env.engine.game.keys import LEFT, NOOP, RIGHT, ROTATE_CCW, ROTATE_CW, SOFT_DROP, steer
from tetris_env.engine.game.state import Board, Record, State, board_of, record_type
from tetris_env.engine.jit.compiler import inlined, kernel, routine

POSE = ("form", "x", "y", "gravity", "rest", "restarts", "lowest")
NODE = record_type([(name, "i4") for name in (*POSE, "place", "parent", "key")])
PHASES = 4
"""Poses that differ only in the gravity count are told apart in this many groups."""

_KEYS = (ROTATE_CW, ROTATE_CCW, LEFT, RIGHT, SOFT_DROP, NOOP)
_SIDEWAYS_KEYS = 4


@inlined
def _copy_pose(source: Record, target: Record) -> None:
    target.form, target.x, target.y, target.gravity = source.form, source.x, source.y, source.gravity
    target.rest, target.restarts, target.lowest = source.rest, source.restarts, source.lowest


@inlined
def _place_of(spec: Record, game: Record, thorough: bool) -> int:
    """The pose's index among those seen. A quick search visits each orientation and column once."""
    place = game.form % 4 * spec.width + game.x
    if thorough:
        place = (place * spec.rows + game.y) * PHASES + game.gravity * PHASES // max(spec.gravity_steps, 1)
    return int(place)


@inlined
def _rating(spec: Record, game: Record, board: Board, ratings: NDArray[np.float64]) -> float:
    """Of the placement that a hard drop from here plays. Under an overhang it plays none."""
    if ghost_y(spec, game, board) != landing_from_above(spec, board, game.form, game.x):
        return -np.inf
    return float(ratings[spec.twin[game.form] * spec.width + game.x])


@routine
def _search(
    spec: Record,
    trial: Record,
    board: Board,
    ratings: NDArray[np.float64],
    goal: float,
    nodes: NDArray[np.record],
    seen: NDArray[np.bool_],
    thorough: bool,
) -> tuple[int, float]:
    """Return the first node with the best rating that can be reached, stopping once it is `goal`."""
    count, best, best_rating = 1, 0, -np.inf
    _copy_pose(nodes[0], trial)
    nodes[0].place = _place_of(spec, trial, thorough)
    seen[nodes[0].place] = True
    index = 0
    while index < count:
        _copy_pose(nodes[index], trial)
        rating = _rating(spec, trial, board, ratings)
        if rating > best_rating:
            best, best_rating = index, rating
            if rating >= goal:
                break
        for choice in range(len(_KEYS) if thorough else _SIDEWAYS_KEYS):
            _copy_pose(nodes[index], trial)
            locks = steer(spec, trial, board, _KEYS[choice])
            place = _place_of(spec, trial, thorough)
            if not locks and not seen[place]:
                seen[place] = True
                _copy_pose(trial, nodes[count])
                nodes[count].place, nodes[count].parent, nodes[count].key = place, index, _KEYS[choice]
                count += 1
        index += 1
    for visited in range(count):
        seen[nodes[visited].place] = False
    return best, best_rating


@kernel
def find_route(
    specs: NDArray[np.record],
    state: State,
    ratings: NDArray[np.float64],
    trials: NDArray[np.record],
    nodes: NDArray[np.record],
    seen: NDArray[np.bool_],
    route: NDArray[np.int32],
) -> int:
    """Fill `route` with the nodes from the piece's pose to the one to hard drop from. Return how many."""
    spec, board = specs[0], board_of(state, 0)
    trials[0] = state.games[0]
    _copy_pose(state.games[0], nodes[0])
    goal = -np.inf
    for action in range(4 * spec.width):
        goal = max(goal, ratings[action])
    last = 0
    for attempt in range(2):
        last, rating = _search(spec, trials[0], board, ratings, goal, nodes, seen, attempt == 1)
        if rating >= goal:
            break
    length, node = 1, last
    while node:
        length, node = length + 1, nodes[node].parent
    for step in range(length - 1, -1, -1):
        route[step], last = last, nodes[last].parent
    return length
