"""Playing by placements: an action drops the piece straight down, after a hold if it asks for one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.applied import Applied
from tetris_env.engine.game.board import landing_from_above
from tetris_env.engine.game.dealing import NO_PIECE, piece_after_hold, swap_with_held
from tetris_env.engine.game.drops import (
    FIRST_HOLD_GROUP,
    GROUPS,
    Drop,
    Drops,
    action_of,
    drop_of,
    is_unmasked,
    list_current_drops,
)
from tetris_env.engine.game.locking import NOTHING_CLEARED, LockFacts, lock_piece
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import NOT_TURNED, Board, GameState
from tetris_env.engine.jit.compiler import as_int64, inlined, routine


class Landing(NamedTuple):
    """Where a drop puts which piece."""

    form: int
    x: int
    y: int
    holds: bool


@inlined
def landing_of(spec: Spec, game: GameState, board: Board, drop: Drop) -> Landing:
    """Any drop has one. A column too far right becomes the last, and a hold that is used up is left out."""
    hold_piece = piece_after_hold(spec, game) if drop.group >= FIRST_HOLD_GROUP else NO_PIECE
    holds = hold_piece != NO_PIECE
    form = 4 * (hold_piece if holds else as_int64(game.form) // 4) + drop.group % 4
    x = min(drop.x, spec.width - spec.form_width[form])
    return Landing(form, x, landing_from_above(spec, board, form, x), holds)


@inlined
def _put_piece(game: GameState, form: int, x: int, y: int) -> None:
    """Make the falling piece this form at (x, y), as if it had been dropped there."""
    game.form, game.x, game.y, game.kick = form, x, y, NOT_TURNED


@inlined
def apply_placement(spec: Spec, game: GameState, board: Board, drops: Drops, action: int) -> Applied:
    drop = drop_of(spec, action)
    form, x, y, holds = landing_of(spec, game, board, drop)
    top = y + spec.form_height[form]
    illegal = (
        (x != drop.x) | (spec.canonical[form] != drop.group % 4) | (holds != (drop.group >= FIRST_HOLD_GROUP))
    )
    if not illegal and max(top, game.stack_height) >= spec.height - 1:  # Lower down, no drop loses.
        list_current_drops(spec, game, board, drops)
        illegal = not is_unmasked(drops, drop.group, x)
    if top > spec.rows:
        game.over = True
        return Applied(False, illegal)
    if holds:
        swap_with_held(spec, game, board)
    _put_piece(game, form, x, y)
    return Applied(True, illegal)


@routine
def try_drop(spec: Spec, game: GameState, board: Board, drops: Drops, drop: Drop) -> LockFacts:
    """Play a listed drop as far as a player can foresee: without hold, garbage or a next piece."""
    _put_piece(game, drops.form[drop.group], drop.x, drops.landing[drop.group, drop.x])
    if game.y + spec.form_height[game.form] > spec.rows:
        game.over = True
        return NOTHING_CLEARED
    return lock_piece(spec, game, board)


@routine
def mask_placements(spec: Spec, game: GameState, board: Board, drops: Drops, mask: NDArray[np.bool_]) -> None:
    """Set the placements that can be chosen, in a mask that starts all false."""
    list_current_drops(spec, game, board, drops)
    for group in range(GROUPS):
        for x in range(drops.count[group]):
            mask[action_of(spec, Drop(group, x))] = is_unmasked(drops, group, x)
