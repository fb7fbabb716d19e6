"""The small kernels beside the step: masks, afterstate boards, landings, a check of actions."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.drops import (
    GROUPS,
    Drop,
    action_of,
    drop_of,
    is_unmasked,
    list_current_drops,
)
from tetris_env.engine.game.locking import lock_piece
from tetris_env.engine.game.move_list import move_at
from tetris_env.engine.game.moves import is_unmasked_move, list_current_moves, put_piece_for
from tetris_env.engine.game.placements import landing_of, try_drop
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import State, board_of, copy_game, has_piece
from tetris_env.engine.jit.compiler import kernel, named_kernel
from tetris_env.engine.jit.records import Records
from tetris_env.engine.observe.board import write_locked_cells
from tetris_env.engine.reports import WriteMask, fill_mask
from tetris_env.engine.scratch import Scratch


@functools.cache
def mask_kernel(write_mask: WriteMask, by_frames: bool = False) -> Callable[..., None]:
    def masks(
        specs: Records[Spec], state: State, scratches: Records[Scratch], out: NDArray[np.bool_]
    ) -> None:
        for index in range(len(out)):
            game, board = state.games[index], board_of(state, index)
            fill_mask(specs[0], game, board, scratches[0].drops, write_mask, by_frames, out[index])

    return named_kernel(masks, write_mask)


@kernel
def afterstate_boards(
    specs: Records[Spec], state: State, scratches: Records[Scratch], trial: State, out: NDArray[np.uint8]
) -> None:
    """Play each unmasked placement on the one game of `trial`. `out` is zeroed (games, actions, cells)."""
    spec, scratch, copy, copied_board = specs[0], scratches[0], trial.games[0], board_of(trial, 0)
    drops = scratch.drops
    for index in range(len(out)):
        if not has_piece(state.games[index]):
            continue
        list_current_drops(spec, state.games[index], board_of(state, index), drops)
        for group in range(GROUPS):
            for x in range(drops.count[group]):
                if is_unmasked(drops, group, x):
                    copy_game(state, index, trial, 0)
                    try_drop(spec, copy, copied_board, drops, Drop(group, x))
                    write_locked_cells(copied_board, out[index, action_of(spec, Drop(group, x))])


@kernel
def move_afterstate_boards(
    specs: Records[Spec], state: State, scratches: Records[Scratch], trial: State, out: NDArray[np.uint8]
) -> None:
    """As `afterstate_boards`, for each unmasked move."""
    spec, moves, copy, copied_board = specs[0], scratches[0].drops.moves, trial.games[0], board_of(trial, 0)
    for index in range(len(out)):
        game, board = state.games[index], board_of(state, index)
        list_current_moves(spec, game, board, moves)
        for action in range(moves.count):
            if is_unmasked_move(spec, game, board, moves, action):
                copy_game(state, index, trial, 0)
                put_piece_for(copy, move_at(moves, action))
                lock_piece(spec, copy, copied_board)
                write_locked_cells(copied_board, out[index, action])


@kernel
def find_moves(specs: Records[Spec], state: State, scratches: Records[Scratch]) -> int:
    """List the first game's moves in the scratch memory, and return how many there are."""
    moves = scratches[0].drops.moves
    list_current_moves(specs[0], state.games[0], board_of(state, 0), moves)
    return moves.count


@kernel
def find_landing(specs: Records[Spec], state: State, action: int) -> tuple[int, int, int, bool]:
    """The `Landing` of a placement action in the first game."""
    form, x, y, holds = landing_of(specs[0], state.games[0], board_of(state, 0), drop_of(specs[0], action))
    return form, x, y, holds


@kernel
def copy_actions(source: NDArray[np.int64], target: NDArray[np.int64], limit: int) -> bool:
    """Return whether each is from 0 to `limit` - 1. NumPy's own check costs a twentieth of a batch's step."""
    signs = 0
    for index in range(len(target)):
        target[index] = action = int(source[index])
        signs |= action | ~(action - limit)
    return signs >= 0
