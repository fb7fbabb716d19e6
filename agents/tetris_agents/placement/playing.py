"""The kernel behind the built-in placement agents."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.lookahead import look_ahead
from tetris_agents.placement.rating import rate_drops
from tetris_agents.placement.sheet import best_drop
from tetris_env.engine.game.dealing import piece_after_hold
from tetris_env.engine.game.drops import DROP_ROWS
from tetris_env.engine.game.placements import place
from tetris_env.engine.game.state import State, board_of
from tetris_env.engine.jit.compiler import kernel, wide
from tetris_env.engine.step import begin_step, end_step


@kernel
def rate_or_play(
    specs: NDArray[np.record],
    terms: NDArray[np.record],
    state: State,
    work: tuple[State, NDArray[np.record], NDArray[np.record]],
    model: Any,
    looks_ahead: bool,
    max_steps: int,
    out: NDArray[np.float64],
) -> int:
    """Play up to `max_steps` placements and return how many; with 0, only write the ratings into `out`.

    It is one kernel for both, since compiling the ratings takes seconds.
    """
    trial, all_drops, sheets = work
    spec, game, board, drops, sheet = specs[0], state.games[0], board_of(state, 0), all_drops[0], sheets[0]
    steps = 0
    while max_steps == 0 or (steps < max_steps and not game.ended):
        piece, held_piece = wide(game.form // 4), wide(piece_after_hold(spec, game))
        rate_drops(spec, game, board, drops, sheet, model, piece, held_piece)
        if looks_ahead:
            look_ahead(spec, state, trial, all_drops, sheets, model)
        if max_steps == 0:
            out[:] = -np.inf
            for row in range(DROP_ROWS):
                for x in range(drops.count[row]):
                    out[row * spec.width + x] = sheet.baseline + sheet.ratings[row, x]
            break
        row, x = best_drop(drops, sheet)
        begin_step(game)
        place(spec, game, board, drops, row * spec.width + x)
        end_step(terms[0], game)
        steps += 1
    return steps
