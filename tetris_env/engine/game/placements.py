"""One placement step, and its mask. An action is `row * width + column`, with the rows of `drops`."""

from typing import Any

from numpy.typing import NDArray

from tetris_env.engine.game.board import landing_from_above
from tetris_env.engine.game.dealing import piece_after_hold, swap_with_held
from tetris_env.engine.game.drops import DROP_ROWS, is_offered, list_choices
from tetris_env.engine.game.locking import lock
from tetris_env.engine.game.state import NOT_TURNED, Board, Record
from tetris_env.engine.jit.compiler import inlined, routine, spliced, wide


@inlined
def aim(spec: Record, game: Record, board: Board, form: int, x: int) -> None:
    """Put the falling piece, in this form, where it lands from above."""
    game.form, game.x, game.y = form, x, landing_from_above(spec, board, form, x)
    game.kick = NOT_TURNED


@spliced
def place(spec: Record, game: Record, board: Board, drops: Record, action: int) -> bool:
    """Play a placement. Return whether its mask was false."""
    row, column = divmod(action, spec.width)
    # Only in mid-piece, after keys, can a hold be used up; the action then places the falling piece.
    held_piece = piece_after_hold(spec, game) if row >= 4 else -1
    form = 4 * (wide(game.form // 4) if held_piece < 0 else held_piece) + row % 4
    x = min(column, spec.width - spec.form_width[form])
    top = landing_from_above(spec, board, form, x) + spec.form_height[form]
    masked: bool = (x != column) | (spec.twin[form] != row % 4) | (row >= 4 and held_piece < 0)
    if not masked and max(top, game.stack_height) >= spec.height - 1:  # Lower down, nothing loses.
        list_choices(spec, game, board, drops)
        masked = not is_offered(drops, row, x)
    if top > spec.rows:
        game.over = True
    else:
        if held_piece >= 0:
            swap_with_held(spec, game, board)
        aim(spec, game, board, form, x)
        lock(spec, game, board)
    return masked


@routine
def mask_placements(spec: Record, game: Record, board: Board, drops: Record, mask: NDArray[Any]) -> None:
    """Set the placements on offer, in a mask that starts all false."""
    list_choices(spec, game, board, drops)
    for row in range(DROP_ROWS):
        for x in range(drops.count[row]):
            mask[row * spec.width + x] = is_offered(drops, row, x)
