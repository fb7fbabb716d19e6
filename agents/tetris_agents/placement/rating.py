"""Rating the drops of a piece with either kind of model, and trying one on a copy of the game."""

from typing import Any

from tetris_agents.placement.linear import rate_linearly
from tetris_agents.placement.network import rate_by_network
from tetris_env.engine.features.afterstates import measure_drops
from tetris_env.engine.game.drops import list_drops
from tetris_env.engine.game.locking import settle
from tetris_env.engine.game.placements import aim
from tetris_env.engine.game.state import Board, Record
from tetris_env.engine.jit.compiler import inlined, routine


@inlined
def is_network(model: Any) -> bool:
    return len(model.codes) > 0


@routine
def rate_drops(
    spec: Record,
    game: Record,
    board: Board,
    drops: Record,
    sheet: Record,
    model: Any,
    piece: int,
    held_piece: int,
) -> None:
    """List, measure and rate the drops of a piece, and of the piece that a hold brings unless that is -1."""
    list_drops(spec, game, board, drops, piece, held_piece)
    measure_drops(spec, game, board, drops)
    if is_network(model):
        rate_by_network(spec, drops, sheet, model)
    else:
        rate_linearly(spec, game, board, drops, sheet, model.linear)


@routine
def try_drop(spec: Record, game: Record, board: Board, form: int, x: int) -> None:
    """Play a safe drop as far as a player can foresee: no garbage rises and no piece is dealt."""
    aim(spec, game, board, form, x)
    settle(spec, game, board)
