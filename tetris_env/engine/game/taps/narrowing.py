"""Taking out of a list of moves those that taps cannot reach in time."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import ghost_y
from tetris_env.engine.game.dealing import NO_PIECE, spawn
from tetris_env.engine.game.frames import HOLD, frames_left_to_hang, ticks_per_row
from tetris_env.engine.game.move_generator import spawn_pose
from tetris_env.engine.game.move_list import Moves, Pose, pose_of, unpacked
from tetris_env.engine.game.spec import NO_SPIN, Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.game.taps.search import (
    FOUND,
    OUT_OF_ROOM,
    WANTED,
    Search,
    allocate_games,
    allocate_locks,
    allocate_progress,
    find_locks,
    lock_count,
    lock_index,
    play_frame,
    wait,
)
from tetris_env.engine.game.taps.sweep import sweep, was_swept
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.jit.heap import free
from tetris_env.engine.jit.late_binding import late_bound


@late_bound
def keep_tapped_moves(
    spec: Spec, game: GameState, board: Board, moves: Moves, piece: int, holds: int
) -> None:
    """Between `begin_list` and `end_list`, narrow the moves that hold, or else those that do not.

    They are those of a piece that is yet to appear, or with `NO_PIECE` of the falling one.
    """
    is_new = piece != NO_PIECE
    is_plain = frames_left_to_hang(spec, game) <= 0 and not holds and (is_new or not game.buttons)
    if spec.sweeps_taps and is_plain:
        start = spawn_pose(spec, 4 * piece, 0) if is_new else pose_of(game)
        sweep(spec, moves, start, 0 if is_new else game.fall_ticks, ticks_per_row(spec, game))
        moves.count = _keep_swept(spec, moves, moves.listed, moves.count)
        moves.other_count = _keep_swept(spec, moves, moves.others, moves.other_count)
    elif is_new:
        for form in range(4 * piece, 4 * piece + spec.spawn_orientations):
            for choice in range(spec.spawn_x_choices[form]):
                _keep_found(spec, game, board, moves, spawn_pose(spec, form, choice), True, holds)
    else:
        _keep_found(spec, game, board, moves, pose_of(game), False, 0)


@routine
def _keep_swept(spec: Spec, moves: Moves, codes: NDArray[np.int32], count: int) -> int:
    kept = 0
    for index in range(count):
        codes[kept] = code = codes[index]
        kept += was_swept(spec, moves, unpacked(as_int64(code)))
    return kept


@routine
def _keep_found(
    spec: Spec, game: GameState, board: Board, moves: Moves, pose: Pose, is_new: bool, holds: int
) -> None:
    games, progress, locks = allocate_games(2), allocate_progress(1), allocate_locks(lock_count(spec))
    games[0] = game
    start = games[0]
    progress[0].missing = _want(spec, locks, moves.listed, moves.count, holds)
    progress[0].missing += _want(spec, locks, moves.others, moves.other_count, holds)
    is_too_late = holds and game.buttons & HOLD and play_frame(spec, start, board, 0)
    if progress[0].missing and not is_too_late:
        if is_new and _appear(spec, start, board, pose, holds):
            locks[lock_index(spec, start.form, start.x, ghost_y(spec, start, board), NO_SPIN)] = FOUND
        else:
            games[1] = start
            nodes, outcome = find_locks(spec, start, board, Search(locks, games[1], progress[0]))
            moves.is_cut |= outcome == OUT_OF_ROOM
            free(nodes)
    moves.count = _close_up(spec, locks, moves.listed, moves.count, holds)
    moves.other_count = _close_up(spec, locks, moves.others, moves.other_count, holds)
    free(games)
    free(progress)
    free(locks)


@inlined
def _appear(spec: Spec, game: GameState, board: Board, pose: Pose, holds: int) -> bool:
    """A hold is a press too. Return whether the piece that it brings locks before another can follow."""
    spawn(spec, game, board, pose.form // 4)
    game.form, game.x, game.y, game.lowest, game.buttons = pose.form, pose.x, pose.y, pose.y, 0
    return bool(
        holds and (play_frame(spec, game, board, HOLD) or wait(spec, game, board, spec.tap_frames - 1))
    )


@routine
def _want(spec: Spec, locks: NDArray[np.uint8], codes: NDArray[np.int32], count: int, holds: int) -> int:
    wanted = 0
    for index in range(count):
        move = unpacked(as_int64(codes[index]))
        if move.holds == holds:
            locks[lock_index(spec, move.form, move.x, move.y, move.spin)] = WANTED
            wanted += 1
    return wanted


@routine
def _close_up(spec: Spec, locks: NDArray[np.uint8], codes: NDArray[np.int32], count: int, holds: int) -> int:
    kept = 0
    for index in range(count):
        move = unpacked(as_int64(codes[index]))
        codes[kept] = codes[index]
        kept += move.holds != holds or locks[lock_index(spec, move.form, move.x, move.y, move.spin)] == FOUND
    return kept
