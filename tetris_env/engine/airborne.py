"""The fast path of a key step: the piece is above the stack, and the key needs no kick.

It does just what the full step would, from one row of a table and with a single branch to predict.
"""

from tetris_env.engine.game.spec import AIR_MOVE_KEYS, AirMove, Spec
from tetris_env.engine.game.state import NOT_TURNED, GameState
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.params import StepParams
from tetris_env.engine.step import is_within_limits

_FORM, _RIGHT, _UP, _LAST_X, _LAST_Y, _TURNS, _MOVES, _JUMP = map(int, AirMove)


@inlined
def move_in_the_air(spec: Spec, params: StepParams, game: GameState, action: int) -> bool:
    """Play the step if the fast path covers it, and return whether it does. It has no reward then."""
    move = spec.air_moves[action & AIR_MOVE_KEYS - 1, game.form]
    gravity = game.gravity + 1
    falls = gravity == spec.gravity_steps
    x, y = game.x + move[_RIGHT], game.y + move[_UP]
    x += ((x < 0) | (x > move[_LAST_X])) * move[_JUMP]
    in_the_air = (x >= 0) & (x <= move[_LAST_X]) & (y - falls >= game.stack_height) & (y <= move[_LAST_Y])
    if not (in_the_air & (game.entry_wait == 0) & is_within_limits(params, game)):
        return False
    moves = move[_MOVES] | falls
    # A turn sets `kick` to 0 and any other move to NOT_TURNED, without a branch.
    game.kick += moves * (NOT_TURNED + (move[_TURNS] > falls) - game.kick)
    game.form, game.x, game.y = move[_FORM], x, y - falls
    game.gravity = gravity * (gravity < spec.gravity_steps)
    game.moved, game.locked = moves, False
    game.cleared = game.cleared_bits = 0
    game.steps += 1
    game.piece_steps += 1
    return True
