"""Playing by frames: an action is the buttons that are held for one frame, under the rules' timing."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import Button
from tetris_env.engine.game import keys
from tetris_env.engine.game.applied import Applied
from tetris_env.engine.game.board import cells_in_row, fits, ghost_y
from tetris_env.engine.game.dealing import end_entry_delay
from tetris_env.engine.game.drops import Drops
from tetris_env.engine.game.keys import (
    descend,
    first_offset_that_fits,
    hard_drop,
    hold_piece,
    rests,
    take_offset,
)
from tetris_env.engine.game.spec import EXCLUSIVE, MOST_TIMED_LINES, REPEAT, RUSH, TICKS, Spec
from tetris_env.engine.game.state import MAX_RESTARTS, Board, GameState
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.rules.timing import MAX_ENTRIES

LEFT, RIGHT, DOWN, CW, CCW, DROP, HOLD = map(int, Button)
SIDEWAYS, TURNS = LEFT | RIGHT, CW | CCW
_LEFT_KEY, _RIGHT_KEY, _CW_KEY, _CCW_KEY = keys.LEFT, keys.RIGHT, keys.ROTATE_CW, keys.ROTATE_CCW
_BLOCKED, _MOVED, _OVER_GAP = range(3)


@inlined
def apply_frame(spec: Spec, game: GameState, board: Board, drops: Drops, buttons: int) -> Applied:
    pressed = begin_frame(spec, game, buttons)
    if game.entry_wait:
        game.entry_wait -= 1
        if game.entry_wait == 0:
            end_entry_delay(spec, game, board)
        return Applied(False, False)
    if pressed & HOLD and game.can_hold:
        hold_piece(spec, game, board)
        if game.over:
            return Applied(False, False)
    locks = move_in_frame(spec, game, board, pressed)
    if locks:
        game.entry_wait = _entry_delay(spec, game, board)
    return Applied(locks, False)


@inlined
def begin_frame(spec: Spec, game: GameState, buttons: int) -> int:
    """Count the frame and note its buttons. Return those that were not held in the frame before."""
    pressed = buttons & ~game.buttons
    left_is_latest = (pressed & RIGHT == 0) & ((pressed & LEFT != 0) | game.leftward)
    left_wins = (buttons & RIGHT == 0) | ((spec.timing.latest_direction != 0) & left_is_latest)
    game.leftward = (buttons & LEFT != 0) & left_wins
    game.down_was_pressed |= pressed & DOWN != 0
    game.buttons = buttons
    game.frame += 1
    return pressed


@inlined
def move_in_frame(spec: Spec, game: GameState, board: Board, pressed: int) -> bool:
    """Shift, turn, hard drop, fall and lock delay, changing no cell. Return whether the piece locks."""
    timing, is_over_gap = spec.timing, False
    if game.buttons & SIDEWAYS and not (timing.soft_drop == EXCLUSIVE and game.buttons & DOWN):
        is_over_gap = _shift(spec, game, board, pressed)
    if pressed & TURNS:
        _try_key(spec, game, board, _CW_KEY if pressed & CW else _CCW_KEY, True, False)
    if pressed & DROP and timing.hard_drop:
        hard_drop(spec, game, board)
        return True
    soft_drops = _soft_drops_due(spec, game, pressed)
    if frames_left_to_hang(spec, game) >= 0:
        game.fall_ticks = min(game.fall_ticks + TICKS, max(ticks_per_row(spec, game) - TICKS, 0))
        return False
    blocked = _fall(spec, game, board, soft_drops, is_over_gap)
    if game.y < game.lowest:
        game.lowest = game.y
        game.rest_frames = game.restarts = 0
    if timing.lock_delay == 0:
        return blocked
    if rests(spec, game, board):
        game.rest_frames += 1
        game.fall_ticks = 0
        return game.rest_frames >= timing.lock_delay
    return False


@inlined
def gravity_ticks(spec: Spec, lines: int) -> int:
    """The ticks that gravity takes for a row, after so many lines; 0 without gravity."""
    return as_int64(spec.timing.row_ticks[0, min(lines, MOST_TIMED_LINES)])


@inlined
def ticks_per_row(spec: Spec, game: GameState) -> int:
    """By gravity or by a rush, whichever is faster; 0 if the piece does not fall by itself."""
    return as_int64(spec.timing.row_ticks[as_int64(game.dropping), min(game.lines, MOST_TIMED_LINES)])


@inlined
def frames_left_to_hang(spec: Spec, game: GameState) -> int:
    """The frames of `start_delay` that remain after this one. It is negative once the piece may fall."""
    return -1 if game.pieces or game.down_was_pressed else spec.timing.start_delay - game.frame


@inlined
def _try_key(spec: Spec, game: GameState, board: Board, key: int, any_offset: bool, seeks_gap: bool) -> int:
    """Shift or turn, and return how that went. Without `any_offset`, no shift jumps between the walls."""
    attempt = first_offset_that_fits(spec, game, board, key)
    if attempt < 0 or (attempt > 0 and not any_offset):
        return _BLOCKED
    ledge_reset = spec.timing.ledge_reset != 0
    steps_off = (ledge_reset | seeks_gap) and _steps_off(spec, game, board, key, attempt)
    take_offset(spec, game, key, attempt)
    resets_fall = steps_off & ledge_reset
    if (game.rest_frames > 0 or resets_fall) and game.restarts < MAX_RESTARTS:
        game.rest_frames = 0
        game.restarts += 1
        if resets_fall:
            game.fall_ticks = 0
    return _OVER_GAP if steps_off & seeks_gap else _MOVED


@routine
def _steps_off(spec: Spec, game: GameState, board: Board, key: int, attempt: int) -> bool:
    """Whether the piece rests, and would not after this offset of the key."""
    form = game.form
    x, y = game.x + spec.move_x[form, key, attempt], game.y + spec.move_y[form, key, attempt]
    return rests(spec, game, board) and fits(spec, game, board, spec.move_form[form, key], x, y - 1)


@inlined
def _shift(spec: Spec, game: GameState, board: Board, pressed: int) -> bool:
    """Return whether the piece has stopped over a gap, to drop into it."""
    timing = spec.timing
    key, button = (_LEFT_KEY, LEFT) if game.leftward else (_RIGHT_KEY, RIGHT)
    due_next_frame, holds_down = timing.shift_delay - TICKS, game.buttons & DOWN != 0
    if pressed & SIDEWAYS:
        outcome = _try_key(spec, game, board, key, pressed & button != 0, holds_down)
        game.shift_charge = due_next_frame if timing.wall_charge and outcome == _BLOCKED else 0
        return outcome == _OVER_GAP
    game.shift_charge += TICKS
    seeks_gap = holds_down | (game.dropping & (timing.soft_drop == RUSH))
    while game.shift_charge >= timing.shift_delay:
        game.shift_charge -= timing.shift_period
        outcome = _try_key(spec, game, board, key, False, seeks_gap)
        if outcome != _MOVED:
            charges = timing.wall_charge and outcome == _BLOCKED
            game.shift_charge = due_next_frame if charges else min(game.shift_charge, due_next_frame)
            return outcome == _OVER_GAP
    return False


@inlined
def _soft_drops_due(spec: Spec, game: GameState, pressed: int) -> int:
    timing = spec.timing
    if timing.soft_drop == RUSH:
        if pressed & DOWN and not game.dropping:
            game.dropping, game.fall_ticks = True, 0
        return 0
    if game.buttons & DOWN == 0 or (timing.soft_drop == EXCLUSIVE and game.buttons & SIDEWAYS):
        game.dropping, game.drop_charge = False, 0
        return 0
    if pressed & DOWN:
        game.dropping, game.drop_charge = True, 0
        return 1 if timing.soft_drop == REPEAT else 0
    if not game.dropping:  # Down has been held since before this piece, or through a shift.
        if timing.soft_drop == EXCLUSIVE:
            return 0
        game.dropping, game.drop_charge = True, min(timing.soft_drop_delay - timing.soft_drop_period, 0)
    overdue = game.drop_charge + TICKS - timing.soft_drop_delay
    if overdue >= 0 and timing.soft_drop_period == 0:
        return spec.rows + 1
    due = 0 if overdue < 0 else overdue // timing.soft_drop_period + 1
    game.drop_charge += TICKS - due * timing.soft_drop_period
    return due


@inlined
def _fall(spec: Spec, game: GameState, board: Board, soft_drops: int, is_over_gap: bool) -> bool:
    """Fall by gravity or by soft drops, whichever goes further. Return whether either was blocked."""
    period, falls = ticks_per_row(spec, game), 0
    if period:
        ticks = min(game.fall_ticks, period - 1) + TICKS
        if ticks >= period:
            falls = ticks // period
        game.fall_ticks = 0 if soft_drops else ticks - falls * period
    soft_rows = soft_drops * spec.soft_drop_rows
    wanted = max(falls, soft_rows, as_int64(is_over_gap))
    if game.lowest >= spec.timing.hidden_from:
        wanted = max(wanted, game.y - spec.height + 1)
    if wanted == 0:
        return False
    room = wanted if game.y - wanted >= game.stack_height else game.y - ghost_y(spec, game, board)
    descend(game, min(wanted, room))
    game.score += min(soft_rows, room) * spec.soft_drop_points
    return room < falls or room <= soft_rows - spec.soft_drop_rows


@inlined
def _entry_delay(spec: Spec, game: GameState, board: Board) -> int:
    """The frames until the next piece, for a piece that is about to lock."""
    timing = spec.timing
    delay = as_int64(timing.entry_delay[min(game.y + spec.pivot_y[game.form], MAX_ENTRIES - 1)])
    if (timing.clear_delay or timing.clear_cycle > 1) and _fills_a_row(spec, game, board):
        delay += timing.clear_delay
        delay += (timing.clear_phase - game.frame - delay) % timing.clear_cycle
    return delay


@routine
def _fills_a_row(spec: Spec, game: GameState, board: Board) -> bool:
    fills = False
    for rise in range(spec.form_height[game.form]):
        fills |= board.row_fill[game.y + rise] + cells_in_row(spec, game.form, rise) == spec.width
    return fills


@routine
def mask_frames(spec: Spec, game: GameState, board: Board, drops: Drops, mask: NDArray[np.bool_]) -> None:
    """Left, right and down count in an entry delay too, as they are then not pressed for the new piece."""
    useless = (0 if game.can_hold else HOLD) | (0 if spec.timing.hard_drop else DROP)
    if game.entry_wait:
        useless = TURNS | DROP | HOLD
    for buttons in range(len(mask)):
        mask[buttons] = buttons & useless == 0 and buttons & SIDEWAYS != SIDEWAYS and buttons & TURNS != TURNS
