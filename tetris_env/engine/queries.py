"""The small kernels beside stepping: masks, observations and afterstate boards on demand, and set-up."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import ghost_y
from tetris_env.engine.game.dealing import begin_game
from tetris_env.engine.game.drops import DROP_ROWS, is_offered, list_choices
from tetris_env.engine.game.locking import settle
from tetris_env.engine.game.placements import aim
from tetris_env.engine.game.state import State, board_of, copy_game
from tetris_env.engine.jit.compiler import kernel
from tetris_env.engine.observe.board import observe_locked
from tetris_env.engine.step import Observer


@functools.cache
def mask_kernel(write_mask: Observer) -> Callable[..., None]:
    def masks(specs: NDArray[np.record], state: State, sheets: NDArray[np.record], out: NDArray[Any]) -> None:
        for index in range(len(out)):
            if state.games[index].over:
                out[index, 0] = True
            else:
                write_mask(specs[0], state.games[index], board_of(state, index), sheets[0], out[index])

    masks.__qualname__ = write_mask.__name__
    return kernel(masks)


@kernel
def afterstate_boards(
    specs: NDArray[np.record], state: State, sheets: NDArray[np.record], trial: State, out: NDArray[np.uint8]
) -> None:
    """Play each unmasked placement on the one game of `trial`. `out` is zeroed (games, actions, cells)."""
    spec, drops, copy, copied_board = specs[0], sheets[0], trial.games[0], board_of(trial, 0)
    for index in range(len(out)):
        if state.games[index].over:
            continue
        list_choices(spec, state.games[index], board_of(state, index), drops)
        for row in range(DROP_ROWS):
            for x in range(drops.count[row]):
                if is_offered(drops, row, x):
                    copy_game(state, index, trial, 0)
                    aim(spec, copy, copied_board, drops.form[row], x)
                    if copy.y + spec.form_height[copy.form] <= spec.rows:
                        settle(spec, copy, copied_board)
                    observe_locked(spec, copy, copied_board, drops, out[index, row * spec.width + x])


@kernel
def begin_prepared(specs: NDArray[np.record], state: State, garbage_rows: int) -> None:
    """Start the only game of `state` from the board and script that it has been given."""
    begin_game(specs[0], state.games[0], board_of(state, 0), garbage_rows)


@kernel
def find_ghost(specs: NDArray[np.record], state: State, index: int) -> int:
    return ghost_y(specs[0], state.games[index], board_of(state, index))


@kernel
def all_below(actions: NDArray[np.int64], limit: int) -> bool:
    """Whether each action is from 0 to `limit` - 1. NumPy's own check costs a twentieth of a batch's step."""
    signs = 0
    for index in range(len(actions)):
        signs |= int(actions[index]) | ~(int(actions[index]) - limit)
    return signs >= 0
