"""Garbage: rows with one gap, which rise from the floor."""

from tetris_env.engine.game.board import push_garbage
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.game.streams import GARBAGE_GAPS, draw
from tetris_env.engine.jit.compiler import inlined


@inlined
def garbage_follows(spec: Spec, pieces: int) -> bool:
    """Whether a garbage row rises after this many pieces have locked."""
    return spec.garbage_every != 0 and pieces % spec.garbage_every == 0


@inlined
def add_garbage(spec: Spec, game: GameState, board: Board) -> bool:
    """Add one garbage row. Return whether it pushed cells off the top."""
    return push_garbage(spec, game, board, draw(game, GARBAGE_GAPS, spec.width))


@inlined
def add_due_garbage(spec: Spec, game: GameState, board: Board) -> bool:
    """Add the row that follows the last lock, if one does. Return whether it pushed cells off the top."""
    return garbage_follows(spec, game.pieces) and add_garbage(spec, game, board)
