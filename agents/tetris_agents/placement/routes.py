"""A breadth-first search over the falling piece's poses, moved by the engine's own `move_by_key`.

So it follows gravity, kicks, lock delay and the jump between the walls under any rules. It looks for the lock
of the highest rank, where 0 is that of a lock that is not wanted. Ranks go by placement action, or else by
`lock_index`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import SPINS, Action
from tetris_env.engine.api import (
    NO_SPIN,
    Board,
    Bool,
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
    spin_of,
)

POSE_FIELDS = ("form", "x", "y", "kick", "gravity", "rest", "restarts", "lowest")
PHASES = 4
"""Poses that differ only in the gravity count are told apart in this many groups."""

_SIDEWAYS_KEYS = (Action.ROTATE_CW, Action.ROTATE_CCW, Action.LEFT, Action.RIGHT)
_KEYS = tuple(map(int, (*_SIDEWAYS_KEYS, Action.SOFT_DROP, Action.NOOP)))
_SIDEWAYS_COUNT = len(_SIDEWAYS_KEYS)
_SPIN_COUNT = len(SPINS)
_NO_PARENT = -1


class Node(Record):
    # The pose: what a key can change in `GameState`.
    form: Int32
    x: Int32
    y: Int32
    kick: Int32
    gravity: Int32
    rest: Int32
    restarts: Int32
    lowest: Int32
    # The search.
    seen_index: Int32
    parent: Int32
    locks: Bool  # the key that led here locked the piece
    key: Int32


class RouteMemory(NamedTuple):
    trials: Records[GameState]
    """One game, to press keys in."""
    nodes: Records[Node]
    """The last is the best that a search has found."""
    seen: NDArray[np.bool_]
    """All false between two searches."""
    route: NDArray[np.int32]


def new_route_memory(poses: int) -> RouteMemory:
    nodes, route = new_records(Node, poses + 2), np.zeros(poses + 2, np.int32)
    return RouteMemory(new_records(GameState), nodes, np.zeros(poses, np.bool_), route)


@inlined
def _copy_pose(source: GameState | Node, target: GameState | Node) -> None:
    target.form, target.x, target.y, target.gravity = source.form, source.x, source.y, source.gravity
    target.rest, target.restarts, target.lowest = source.rest, source.restarts, source.lowest
    target.kick = source.kick


@inlined
def _seen_index(spec: Spec, game: GameState, thorough: bool) -> int:
    """A quick search visits each orientation and column once."""
    index = game.form % 4 * spec.width + game.x
    if thorough:
        index = (index * spec.rows + game.y) * PHASES + game.gravity * PHASES // max(spec.gravity_steps, 1)
    return index


@inlined
def lock_index(spec: Spec, orientation: Any, x: Any, y: Any, spin: Any) -> Any:
    """A number for each place and spin of a piece in a canonical orientation."""
    return ((y * 4 + orientation) * spec.width + x) * _SPIN_COUNT + spin


@routine
def _rank(spec: Spec, game: GameState, board: Board, ranks: NDArray[np.int64], by_moves: bool) -> int:
    """Of the lock that a hard drop from here makes. Under an overhang it plays no placement."""
    orientation, y = spec.canonical[game.form], ghost_y(spec, game, board)
    if by_moves:
        spin = spin_of(spec, game, board) if y == game.y else NO_SPIN
        return int(ranks[lock_index(spec, orientation, game.x, y, spin)])
    if y != landing_from_above(spec, board, game.form, game.x):
        return 0
    return int(ranks[action_of(spec, Drop(orientation, game.x))])


@inlined
def _write_node(node: Node, trial: GameState, parent: int, key: int, locks: bool) -> None:
    _copy_pose(trial, node)
    node.parent, node.key, node.locks = parent, key, locks


@routine
def _search(
    spec: Spec,
    board: Board,
    ranks: NDArray[np.int64],
    by_moves: bool,
    goal: int,
    memory: RouteMemory,
    thorough: bool,
) -> int:
    """Find the nearest node of the highest rank that can be reached, and return the rank. Stop at `goal`."""
    trial, nodes, seen = memory.trials[0], memory.nodes, memory.seen
    best = nodes[len(nodes) - 1]
    _copy_pose(nodes[0], trial)
    _write_node(best, trial, _NO_PARENT, 0, False)
    best_rank = _rank(spec, trial, board, ranks, by_moves)
    nodes[0].seen_index = _seen_index(spec, trial, thorough)
    seen[nodes[0].seen_index] = True
    index, count = 0, 1
    while index < count and best_rank < goal:
        for choice in range(len(_KEYS) if thorough else _SIDEWAYS_COUNT):
            _copy_pose(nodes[index], trial)
            locks = move_by_key(spec, trial, board, _KEYS[choice])
            seen_index = _seen_index(spec, trial, thorough)
            is_new = not locks and not seen[seen_index]
            if is_new:
                seen[seen_index] = True
                _write_node(nodes[count], trial, index, _KEYS[choice], False)
                nodes[count].seen_index = seen_index
                count += 1
            # A move's spin depends on the last key, so every way into a pose counts.
            rank = _rank(spec, trial, board, ranks, by_moves) if is_new or by_moves else 0
            if rank > best_rank:
                best_rank = rank
                _write_node(best, trial, index, _KEYS[choice], locks)
        index += 1
    for visited in range(count):
        seen[nodes[visited].seen_index] = False
    return best_rank


@routine
def search_route(
    spec: Spec,
    state: State,
    ranks: NDArray[np.int64],
    by_moves: bool,
    goal: int,
    memory: RouteMemory,
) -> tuple[int, int]:
    """Fill `memory.route` with the nodes from the piece's pose to the best. Return how many, and its rank."""
    board, nodes = board_of(state, 0), memory.nodes
    memory.trials[0] = state.games[0]
    _write_node(nodes[0], state.games[0], _NO_PARENT, 0, False)
    rank = 0
    for attempt in range(2):
        rank = _search(spec, board, ranks, by_moves, goal, memory, attempt == 1)
        if rank >= goal:
            break
    length, node = 0, len(nodes) - 1
    while node != _NO_PARENT:
        length, node = length + 1, nodes[node].parent
    node = len(nodes) - 1
    for step in range(length - 1, -1, -1):
        memory.route[step], node = node, nodes[node].parent
    return length, rank


@kernel
def find_route(
    specs: Records[Spec],
    state: State,
    ranks: NDArray[np.int64],
    by_moves: bool,
    goal: int,
    memory: RouteMemory,
) -> tuple[int, int]:
    return search_route(specs[0], state, ranks, by_moves, goal, memory)
