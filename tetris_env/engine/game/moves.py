"""Playing by moves: an action is an index into the list of all the places where keys can lock the piece."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.applied import Applied
from tetris_env.engine.game.bit_rows import read_rows
from tetris_env.engine.game.board import cells_in_row
from tetris_env.engine.game.dealing import NO_PIECE, piece_after_hold, spawn, swap_with_held
from tetris_env.engine.game.drops import Drops
from tetris_env.engine.game.flood import reaches_every_drop
from tetris_env.engine.game.garbage import garbage_follows
from tetris_env.engine.game.locking import kick_for, locks_out
from tetris_env.engine.game.move_generator import (
    add_moves,
    add_moves_of_new_piece,
    add_straight_drops,
    begin_list,
    end_list,
)
from tetris_env.engine.game.move_list import Move, Moves, move_at, pose_of
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState, has_piece
from tetris_env.engine.game.taps.narrowing import keep_tapped_moves
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.rules.piece_sets import MAX_SIDE


@routine
def list_current_moves(spec: Spec, game: GameState, board: Board, moves: Moves) -> None:
    """List the moves that the player of this game can choose among now: none while no piece is falling."""
    begin_list(moves)
    if has_piece(game):
        read_rows(spec, game, board, moves.rows)
        add_moves(spec, moves, board.heights, pose_of(game), 0)
        if spec.tap_frames:
            keep_tapped_moves(spec, game, board, moves, NO_PIECE, 0)
        hold_piece, before = piece_after_hold(spec, game), moves.count + moves.other_count
        if hold_piece != NO_PIECE:
            add_moves_of_new_piece(spec, moves, board.heights, hold_piece, 1)
            if spec.tap_frames and moves.count + moves.other_count > before:
                keep_tapped_moves(spec, game, board, moves, hold_piece, 1)
    end_list(moves, spec.max_moves)
    moves.any_safe = False
    for index in range(moves.count):
        if is_safe(spec, game, board, move_at(moves, index)):
            moves.any_safe = True
            break


@inlined
def _all_are_safe(spec: Spec, game: GameState) -> bool:
    return bool(game.stack_height + MAX_SIDE < spec.height - 1)


@inlined
def is_safe(spec: Spec, game: GameState, board: Board, move: Move) -> bool:
    """Whether the game goes on after the lock, as for a drop: where the next piece appears is left aside."""
    if locks_out(spec, move.form, move.y):
        return False
    headroom = spec.stack_limit - garbage_follows(spec, game.pieces + 1)
    top = max(game.stack_height, move.y + spec.form_height[move.form])
    return top <= headroom or _stack_after(spec, board, move, top) <= headroom


@routine
def _stack_after(spec: Spec, board: Board, move: Move, top: int) -> int:
    stack_height = removed = 0
    for y in range(top):
        cells = board.row_fill[y] + cells_in_row(spec, move.form, y - move.y)
        if cells == spec.width:
            removed += 1
        elif cells:
            stack_height = y + 1 - removed
    return stack_height


@inlined
def is_unmasked_move(spec: Spec, game: GameState, board: Board, moves: Moves, index: int) -> bool:
    """Whether the mask is true for a listed move: it is safe, or none is."""
    return not moves.any_safe or is_safe(spec, game, board, move_at(moves, index))


@inlined
def _is_a_safe_drop(spec: Spec, game: GameState, board: Board, moves: Moves, action: int) -> bool:
    """A shortcut: where keys reach every straight drop, list only those, and see if the action is one."""
    if spec.tap_frames or not reaches_every_drop(spec, game.stack_height, pose_of(game)):
        return False
    begin_list(moves)
    add_straight_drops(spec, moves, board.heights, game.form // 4, 0)
    hold_piece = piece_after_hold(spec, game)
    if action >= moves.count and hold_piece != NO_PIECE:
        for form in range(4 * hold_piece, 4 * hold_piece + spec.spawn_orientations):
            if game.stack_height > spec.open_y[form]:
                return False
        add_straight_drops(spec, moves, board.heights, hold_piece, 1)
    return bool(action < moves.count and is_safe(spec, game, board, move_at(moves, action)))


@inlined
def put_piece_for(game: GameState, move: Move) -> None:
    """Make the falling piece that of the move, as if keys had brought it there."""
    game.form, game.x, game.y, game.kick = move.form, move.x, move.y, kick_for(move.spin)


@inlined
def take_move(spec: Spec, game: GameState, board: Board, move: Move) -> None:
    if move.holds:  # Its spawn is drawn, so that the game goes on as it would by keys.
        spawn(spec, game, board, swap_with_held(spec, game, board))
    put_piece_for(game, move)


@routine
def apply_move(spec: Spec, game: GameState, board: Board, drops: Drops, action: int) -> Applied:
    """An action beyond the list counts on from its start."""
    moves, illegal = drops.moves, False
    if not _is_a_safe_drop(spec, game, board, moves, action):
        list_current_moves(spec, game, board, moves)
        illegal = action >= moves.count or not is_unmasked_move(spec, game, board, moves, action)
    take_move(spec, game, board, move_at(moves, action % moves.count))
    return Applied(True, illegal)


@routine
def mask_moves(spec: Spec, game: GameState, board: Board, drops: Drops, mask: NDArray[np.bool_]) -> None:
    """Set the moves that can be chosen, in a mask that starts all false."""
    moves = drops.moves
    list_current_moves(spec, game, board, moves)
    if _all_are_safe(spec, game):
        mask[: moves.count] = True
        return
    for index in range(moves.count):
        mask[index] = is_unmasked_move(spec, game, board, moves, index)
