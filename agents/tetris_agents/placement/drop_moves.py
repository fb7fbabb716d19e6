"""Choosing among the moves by ratings that go by placement."""

import threading

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.api import (
    FIRST_HOLD_GROUP,
    Drop,
    Moves,
    Records,
    Spec,
    State,
    action_of,
    board_of,
    call_kernel,
    is_unmasked_move,
    kernel,
    landing_from_above,
    list_current_moves,
    move_at,
    new_records,
)
from tetris_env.game import Game

_local = threading.local()


def straight_drops(game: Game) -> dict[int, int]:
    """The placement action of each move that has one."""
    drops = {(each.hold, each.cells, each.spin): each.action for each in game.placements()}
    moves = {(each.hold, each.cells, each.spin): each.action for each in game.placements("moves")}
    return {action: drops[lock] for lock, action in moves.items() if lock in drops}


def best_moves(specs: Records[Spec], state: State, ratings: NDArray[np.float64]) -> NDArray[np.int64]:
    """For each game, the move of its best placement that keys can reach; or else its first unmasked move.

    `ratings` is (games, placement actions).
    """
    if not hasattr(_local, "lists"):
        _local.lists = new_records(Moves)
    actions = np.zeros(len(ratings), np.int64)
    call_kernel(_choose_moves, specs, state, _local.lists, ratings, actions)
    return actions


@kernel
def _choose_moves(
    specs: Records[Spec],
    state: State,
    lists: Records[Moves],
    ratings: NDArray[np.float64],
    out: NDArray[np.int64],
) -> None:
    spec, moves = specs[0], lists[0]
    for index in range(len(out)):
        game, board = state.games[index], board_of(state, index)
        list_current_moves(spec, game, board, moves)
        best, has_any = -np.inf, False
        for action in range(moves.count):
            move, rating = move_at(moves, action), -np.inf
            if move.y == landing_from_above(spec, board, move.form, move.x):
                drop = Drop(FIRST_HOLD_GROUP * move.holds + move.form % 4, move.x)
                rating = ratings[index, action_of(spec, drop)]
            if (rating > best or not has_any) and is_unmasked_move(spec, game, board, moves, action):
                out[index], best, has_any = action, rating, True
