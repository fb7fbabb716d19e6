"""The small kernels beside the step: masks, afterstate boards, the ghost, and a check of actions."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import ghost_y
from tetris_env.engine.game.drops import GROUPS, Drop, Drops, action_of, is_unmasked, list_current_drops
from tetris_env.engine.game.placements import try_drop
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState, State, board_of, copy_game
from tetris_env.engine.jit.compiler import kernel, named_kernel
from tetris_env.engine.jit.records import Records
from tetris_env.engine.observe.board import observe_locked
from tetris_env.engine.scratch import Scratch

WriteMask = Callable[[Spec, GameState, Board, Drops, NDArray[np.bool_]], None]


@functools.cache
def mask_kernel(write_mask: WriteMask) -> Callable[..., None]:
    def masks(
        specs: Records[Spec], state: State, scratches: Records[Scratch], out: NDArray[np.bool_]
    ) -> None:
        for index in range(len(out)):
            game = state.games[index]
            if game.over:
                out[index, 0] = True
            else:
                write_mask(specs[0], game, board_of(state, index), scratches[0].drops, out[index])

    return named_kernel(masks, write_mask)


@kernel
def afterstate_boards(
    specs: Records[Spec], state: State, scratches: Records[Scratch], trial: State, out: NDArray[np.uint8]
) -> None:
    """Play each unmasked placement on the one game of `trial`. `out` is zeroed (games, actions, cells)."""
    spec, scratch, copy, copied_board = specs[0], scratches[0], trial.games[0], board_of(trial, 0)
    drops = scratch.drops
    for index in range(len(out)):
        if state.games[index].over:
            continue
        list_current_drops(spec, state.games[index], board_of(state, index), drops)
        for group in range(GROUPS):
            for x in range(drops.count[group]):
                if is_unmasked(drops, group, x):
                    copy_game(state, index, trial, 0)
                    try_drop(spec, copy, copied_board, drops, Drop(group, x))
                    row = out[index, action_of(spec, Drop(group, x))]
                    observe_locked(spec, copy, copied_board, scratch, row)


@kernel
def find_ghost(specs: Records[Spec], state: State, index: int) -> int:
    return ghost_y(specs[0], state.games[index], board_of(state, index))


@kernel
def copy_actions(source: NDArray[np.int64], target: NDArray[np.int64], limit: int) -> bool:
    """Return whether each is from 0 to `limit` - 1. NumPy's own check costs a twentieth of a batch's step."""
    signs = 0
    for index in range(len(target)):
        target[index] = action = int(source[index])
        signs |= action | ~(action - limit)
    return signs >= 0
