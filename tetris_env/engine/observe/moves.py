"""What observations say about each listed move. The report has listed them already."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.features.afterstates import measure_other_lock
from tetris_env.engine.game.board import cells_in_row
from tetris_env.engine.game.drops import FIRST_HOLD_GROUP, Drop, Drops, list_current_drops
from tetris_env.engine.game.locking import locks_out
from tetris_env.engine.game.move_list import Move, Moves, move_at
from tetris_env.engine.game.moves import is_safe, is_unmasked_move
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState, has_piece
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.observe.afterstates import flags_start, measuring_routines
from tetris_env.engine.observe.features import write_stack_and_pieces
from tetris_env.engine.observe.named_features import OF_THE_CELLS
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch

MOVE_FIELDS = 5
"""Hold, orientation, row, column and spin."""
NO_MOVE = -1


@routine
def write_move_rows(spec: Spec, moves: Moves, out: NDArray[np.int16]) -> None:
    for index in range(moves.count):
        holds, form, x, y, spin = move_at(moves, index)
        at = MOVE_FIELDS * index
        out[at], out[at + 1], out[at + 2] = holds, form % 4, spec.rows - y - spec.form_height[form]
        out[at + 3], out[at + 4] = x, spin
    out[MOVE_FIELDS * moves.count :] = NO_MOVE


@inlined
def _new_holes(spec: Spec, board: Board, move: Move) -> int:
    """Before any row is removed. A tuck fills holes, so it may be negative."""
    growth = 0
    for column in range(spec.form_width[move.form]):
        growth += max(move.y + spec.column_top[move.form, column] - board.heights[move.x + column], 0)
    return int(growth - spec.cell_count[move.form])


@routine
def observe_move_features(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.float32]
) -> None:
    """The "features" observation. As by placements, only the moves that leave the fewest holes are not 0."""
    moves = scratch.drops.moves
    at = write_stack_and_pieces(spec, game, board, out)
    fewest = lowest = spec.rows * spec.width
    for index in range(moves.count):
        move = move_at(moves, index)
        holes = _new_holes(spec, board, move)
        if holes < fewest or (holes == fewest and move.y < lowest):
            fewest, lowest = holes, move.y
    for index in range(moves.count):
        move = move_at(moves, index)
        if _new_holes(spec, board, move) == fewest:
            out[at + index] = 1 / (1 + move.y - lowest)


@routine
def _replace_drop(spec: Spec, game: GameState, board: Board, drops: Drops, drop: Drop, move: Move) -> None:
    """Enter a move that lies under the straight drop in that drop's place."""
    full_rows = eroded = 0
    for rise in range(0 if locks_out(spec, move.form, move.y) else spec.form_height[move.form]):
        cells = cells_in_row(spec, move.form, rise)
        if board.row_fill[move.y + rise] + cells == spec.width:
            full_rows, eroded = full_rows | 1 << rise, eroded + cells
    group, x = drop
    drops.landing[group, x], drops.safe[group, x] = move.y, is_safe(spec, game, board, move)
    drops.full_rows[group, x], drops.eroded[group, x] = full_rows, eroded


@functools.cache
def move_afterstates_observer(*, named: bool) -> Callable[..., None]:
    """Return the routine of the "afterstates" observation, whose slots are the listed moves."""
    measure, write = measuring_routines(named)

    def by_move(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        out: NDArray[np.float32],
    ) -> None:
        """The straight drops are measured all at once. Any other move is measured alone."""
        drops, moves, count = scratch.drops, scratch.drops.moves, params.feature_count
        valid = out[flags_start(params.slot_count, count) :].view(np.int8)
        out[:] = 0
        if not has_piece(game):
            valid[0] = 1
            return
        list_current_drops(spec, game, board, drops)
        measure(spec, params, game, board, scratch)
        for slot in range(moves.count):
            if is_unmasked_move(spec, game, board, moves, slot):
                move = move_at(moves, slot)
                drop = Drop(FIRST_HOLD_GROUP * move.holds + move.form % 4, move.x)
                if drops.landing[drop.group, drop.x] != move.y:
                    _replace_drop(spec, game, board, drops, drop, move)
                    if params.wanted_features & OF_THE_CELLS:
                        measure_other_lock(spec, drops, scratch.features, drop)
                write(spec, params, game, board, scratch, drop, move.spin, out, count * slot)
                valid[slot] = 1

    by_move.__qualname__ = f"by_move{write.__name__}"  # The cache tells kernels apart by it.
    return routine(by_move)
