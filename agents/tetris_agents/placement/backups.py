"""Training examples for a value network: boards, each with a better estimate of its value.

The risk of a board is the chance of losing from it, discounted by `gamma` for each piece that passes first:

    risk(board) = gamma * mean over pieces of the least risk(board after a drop),    risk(lost) = 1

The network learns -log(risk), which tells safe boards apart as finely as dangerous ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.network import DENSE_INPUTS, describe
from tetris_agents.placement.rating import rate_drops, try_drop
from tetris_agents.placement.sheet import CODES_PER_COLUMN, best_drop
from tetris_env.engine.game.dealing import add_garbage, restart
from tetris_env.engine.game.drops import DROP_ROWS
from tetris_env.engine.game.locking import garbage_follows
from tetris_env.engine.game.state import Record, State, board_of
from tetris_env.engine.jit.compiler import inlined, kernel, wide

DRAWS = 2
"""Uniform numbers that each walker uses up in a step: one picks the piece, and one the drop."""


@inlined
def _draw_drop(
    drops: Record, sheet: Record, best: float, temperature: float, uniform: float
) -> tuple[int, int]:
    """A safe drop, each with a chance in proportion to exp(rating / temperature)."""
    weight_sum, chosen_row, chosen_x = 0.0, 0, 0
    for row in range(DROP_ROWS):
        for x in range(drops.count[row]):
            sheet.gains[row, x] = np.exp((sheet.ratings[row, x] - best) / temperature)
            weight_sum += sheet.gains[row, x]
    left = uniform * weight_sum
    for row in range(DROP_ROWS):
        for x in range(drops.count[row]):
            if left >= 0 and drops.safe[row, x]:
                chosen_row, chosen_x = row, x
                left -= sheet.gains[row, x]
    return chosen_row, chosen_x


@kernel
def walk(
    specs: NDArray[np.record],
    state: State,
    work: tuple[NDArray[np.record], NDArray[np.record], NDArray[np.float64]],
    model: Any,
    habits: NDArray[np.float64],
    draws: NDArray[np.float64],
    out: tuple[NDArray[np.float32], NDArray[np.int64], NDArray[np.float32], NDArray[np.bool_]],
) -> None:
    """Estimate each game's board from one piece ahead, and then move the game on by a piece.

    `work` has a `drops`, a sheet and two numbers for each piece. `habits` has, for each game, how strongly
    it is dealt the pieces that hurt it and the temperature of its play. `out` gets the estimate without
    `gamma`, the codes and dense inputs of the new board, and whether there is one: a lost game starts again.
    """
    spec = specs[0]
    all_drops, sheets, by_piece = work
    values, chances = by_piece[0], by_piece[1]
    estimates, codes, dense, goes_on = out
    for index in range(len(estimates)):
        game, board = state.games[index], board_of(state, index)
        malice, temperature = habits[index, 0], habits[index, 1]
        risk = chance_sum = 0.0
        for piece in range(spec.piece_count):
            drops, sheet = all_drops[piece], sheets[piece]
            rate_drops(spec, game, board, drops, sheet, model, piece, wide(-1))
            row, x = best_drop(drops, sheet)
            values[piece] = sheet.ratings[row, x]
            risk += np.exp(-max(values[piece], 0.0))
            chances[piece] = np.exp(-malice * values[piece])
            chance_sum += chances[piece]
        estimates[index] = -np.log(risk / spec.piece_count)

        piece, left = 0, draws[index, 0] * chance_sum - chances[0]
        while left > 0 and piece < spec.piece_count - 1:
            piece += 1
            left -= chances[piece]
        drops, sheet = all_drops[piece], sheets[piece]
        goes_on[index] = drops.any_safe
        if not drops.any_safe:
            restart(spec, game, board)
            continue
        row, x = _draw_drop(drops, sheet, values[piece], temperature, draws[index, 1])
        describe(spec, drops, sheet, row, x)
        for kind in range(CODES_PER_COLUMN):
            for column in range(spec.width):
                codes[index, kind * spec.width + column] = sheet.codes[kind, column]
        for feature in range(DENSE_INPUTS):
            dense[index, feature] = sheet.dense[feature]
        try_drop(spec, game, board, drops.form[row], x)
        if garbage_follows(spec, game.pieces):
            add_garbage(spec, game, board)
