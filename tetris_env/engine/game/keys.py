"""Playing by keys: an action is one key, followed by gravity and lock delay."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import Action
from tetris_env.engine.game.applied import Applied
from tetris_env.engine.game.board import fits, ghost_y
from tetris_env.engine.game.dealing import spawn, swap_with_held
from tetris_env.engine.game.drops import Drops
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import MAX_RESTARTS, NOT_TURNED, Board, GameState
from tetris_env.engine.jit.compiler import inlined, routine

NOOP, LEFT, RIGHT, ROTATE_CW, ROTATE_CCW, SOFT_DROP, HARD_DROP, HOLD = map(int, Action)
FALL = HOLD + 1
"""Not a key: the fall of one row when a real-time game's clock calls for it."""


@inlined
def first_offset_that_fits(spec: Spec, game: GameState, board: Board, action: int) -> int:
    """Which of a move's or turn's offsets would be used, or -1 if the key does nothing."""
    form = game.form
    for attempt in range(spec.move_count[form, action]):
        x, y = game.x + spec.move_x[form, action, attempt], game.y + spec.move_y[form, action, attempt]
        if fits(spec, game, board, spec.move_form[form, action], x, y):
            return attempt
    return -1


@inlined
def rests(spec: Spec, game: GameState, board: Board) -> bool:
    return not fits(spec, game, board, game.form, game.x, game.y - 1)


@inlined
def take_offset(spec: Spec, game: GameState, action: int, attempt: int) -> None:
    """Shift or turn the piece by an offset that fits."""
    form = game.form
    game.x += spec.move_x[form, action, attempt]
    game.y += spec.move_y[form, action, attempt]
    game.form = spec.move_form[form, action]
    game.kick = attempt if action >= ROTATE_CW else NOT_TURNED
    game.moved = True


@inlined
def _move(spec: Spec, game: GameState, board: Board, action: int) -> None:
    attempt = first_offset_that_fits(spec, game, board, action)
    if attempt >= 0:
        take_offset(spec, game, action, attempt)
        if game.rest > 0 and game.restarts < MAX_RESTARTS:
            game.rest = 0
            game.restarts += 1


@inlined
def descend(game: GameState, rows: int) -> None:
    if rows:
        game.y -= rows
        game.kick = NOT_TURNED
        game.moved = True


@inlined
def _fall(spec: Spec, game: GameState, board: Board, most_rows: int) -> int:
    rows = 0
    while rows < most_rows and fits(spec, game, board, game.form, game.x, game.y - rows - 1):
        rows += 1
    descend(game, rows)
    return rows


@inlined
def hard_drop(spec: Spec, game: GameState, board: Board) -> None:
    rows = game.y - ghost_y(spec, game, board)
    descend(game, rows)
    game.score += rows * spec.hard_drop_points


@inlined
def _renew_lock_delay_if_lower(game: GameState) -> None:
    if game.y < game.lowest:
        game.lowest = game.y
        game.rest = game.restarts = 0


@inlined
def move_by_key(spec: Spec, game: GameState, board: Board, action: int) -> bool:
    """Move the piece by one key and the step's gravity, changing no cell. Return whether it locks."""
    delayed = spec.lock_delay_steps > 0
    if LEFT <= action <= ROTATE_CCW:
        _move(spec, game, board, action)
    elif action == HARD_DROP:
        hard_drop(spec, game, board)
        return True
    elif action == SOFT_DROP:
        rows = _fall(spec, game, board, spec.soft_drop_rows)
        game.score += rows * spec.soft_drop_points
        if rows == 0 and not delayed:
            return True
    falls = action == FALL
    if spec.gravity_steps and not falls:
        falls = game.gravity + 1 == spec.gravity_steps
        game.gravity = 0 if falls else game.gravity + 1
    if falls and _fall(spec, game, board, 1) == 0 and not delayed:
        return True
    if delayed:
        _renew_lock_delay_if_lower(game)
        game.rest += rests(spec, game, board)
        return game.rest >= spec.lock_delay_steps
    return False


@routine
def hold_piece(spec: Spec, game: GameState, board: Board) -> None:
    spawn(spec, game, board, swap_with_held(spec, game, board))
    game.moved = True


@inlined
def apply_key(spec: Spec, game: GameState, board: Board, drops: Drops, action: int) -> Applied:
    if action == HOLD and game.can_hold:
        hold_piece(spec, game, board)
        return Applied(False, False)
    return Applied(move_by_key(spec, game, board, action), False)


@routine
def mask_keys(spec: Spec, game: GameState, board: Board, drops: Drops, mask: NDArray[np.bool_]) -> None:
    """Set the keys that would do something, in a mask that starts all false."""
    mask[NOOP] = mask[HARD_DROP] = True
    for action in range(LEFT, ROTATE_CCW + 1):
        mask[action] = first_offset_that_fits(spec, game, board, action) >= 0
    mask[SOFT_DROP] = spec.lock_delay_steps == 0 or not rests(spec, game, board)
    if spec.hold:
        mask[HOLD] = game.can_hold
