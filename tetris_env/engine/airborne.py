"""A short cut for the usual key step: the piece is high in the air, and the key needs no kick.

It does just what the full step would, from one row of a table and with a single branch to predict.
"""

from tetris_env.engine.game.spec import GLIDE_KEYS, GlideColumn
from tetris_env.engine.game.state import NOT_TURNED, Record
from tetris_env.engine.jit.compiler import inlined

_FORM, _RIGHT, _UP, _LAST_X, _LAST_Y, _TURNS, _MOVES, _JUMP = map(int, GlideColumn)


@inlined
def glide(spec: Record, terms: Record, game: Record, action: int) -> bool:
    """Play the step if it is a usual one, which pays nothing and ends nothing. Return whether it was."""
    move = spec.glides[action & GLIDE_KEYS - 1, game.form]
    gravity = game.gravity + 1
    falls = gravity == spec.gravity_steps
    x, y = game.x + move[_RIGHT], game.y + move[_UP]
    x += ((x < 0) | (x > move[_LAST_X])) * move[_JUMP]
    in_the_air = (x >= 0) & (x <= move[_LAST_X]) & (y > game.stack_height) & (y <= move[_LAST_Y])
    in_time = (game.steps + 1 < terms.max_steps) & (game.piece_steps + 1 < terms.max_steps_per_piece)
    if not (in_the_air & in_time & (game.pieces < terms.max_pieces) & (not game.ended)):
        return False
    moves = move[_MOVES] | falls
    # A turn by offset 0, a move, or neither.
    game.kick += moves * (NOT_TURNED + (move[_TURNS] > falls) - game.kick)
    game.form, game.x, game.y = move[_FORM], x, y - falls
    game.gravity = gravity * (gravity < spec.gravity_steps)
    game.moved, game.locked = moves, False
    game.cleared = game.cleared_bits = 0
    game.steps += 1
    game.piece_steps += 1
    return True
