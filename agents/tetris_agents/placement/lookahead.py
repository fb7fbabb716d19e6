"""Rating the best few drops again by what can follow them. It sees the preview, and nothing beyond."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.rating import is_network, rate_drops, try_drop
from tetris_agents.placement.sheet import MASKED, best_drop
from tetris_env.engine.game.drops import DROP_ROWS
from tetris_env.engine.game.state import NOTHING_HELD, Record, State, board_of, copy_game
from tetris_env.engine.jit.compiler import inlined, spliced, wide

CANDIDATES = 4
_CLOSE = 0.7
"""A network's drop is a candidate only if its value is this near the best: at most twice the risk."""
_LOST = -1e5
"""What a linear controller makes of a board on which the next piece loses."""


@inlined
def _best_value(drops: Record, sheet: Record, model: Any) -> float:
    if not drops.any_safe:
        return 0.0 if is_network(model) else _LOST
    row, x = best_drop(drops, sheet)
    return float(sheet.baseline + sheet.ratings[row, x])


@spliced
def _over_preview(spec: Record, trial: State, drops: Record, sheet: Record, model: Any) -> float:
    """Play the previewed pieces, each at its best drop, and return what that comes to."""
    game, board = trial.games[0], board_of(trial, 0)
    gained, value = 0.0, 0.0
    for slot in range(spec.preview):
        rate_drops(spec, game, board, drops, sheet, model, wide(game.queue[slot]), wide(-1))
        value = gained + _best_value(drops, sheet, model)
        if not drops.any_safe:
            break
        row, x = best_drop(drops, sheet)
        gained += sheet.gains[row, x]
        try_drop(spec, game, board, drops.form[row], x)
    return value


@spliced
def _in_expectation(spec: Record, trial: State, drops: Record, sheet: Record, model: Any) -> float:
    """The mean over the next piece of its best drop. For a network it is the risks that are averaged."""
    mean = 0.0
    for piece in range(spec.piece_count):
        rate_drops(spec, trial.games[0], board_of(trial, 0), drops, sheet, model, piece, wide(-1))
        value = _best_value(drops, sheet, model)
        mean += (np.exp(-value) if is_network(model) else value) / spec.piece_count
    return float(-np.log(mean)) if is_network(model) else mean


@spliced
def look_ahead(
    spec: Record,
    state: State,
    trial: State,
    all_drops: NDArray[np.record],
    sheets: NDArray[np.record],
    model: Any,
) -> None:
    """Rate the candidates on the first sheet again, and put the other drops below them in their old order.

    The second sheet is for the work. The third holds the candidates' new ratings meanwhile.
    """
    game, drops, sheet, kept = state.games[0], all_drops[0], sheets[0], sheets[2]
    row, x = best_drop(drops, sheet)
    best = sheet.ratings[row, x]
    floor = best - _CLOSE if is_network(model) else -np.inf
    close = 0
    for row in range(DROP_ROWS):
        for x in range(drops.count[row]):
            close += sheet.ratings[row, x] > floor
            kept.ratings[row, x] = MASKED
    if close < 2 or not drops.any_safe:
        return
    lowest = np.inf
    for _ in range(min(close, CANDIDATES)):
        row, x = best_drop(drops, sheet)
        copy_game(state, 0, trial, 0)
        try_drop(spec, trial.games[0], board_of(trial, 0), drops.form[row], x)
        if spec.hold and game.held == NOTHING_HELD and row >= 4:
            trial.games[0].queue[0] = game.form // 4  # The two pieces change places, as a second hold can do.
        if spec.preview:
            value = _over_preview(spec, trial, all_drops[1], sheets[1], model)
        else:
            value = _in_expectation(spec, trial, all_drops[1], sheets[1], model)
        kept.ratings[row, x] = sheet.gains[row, x] + value - sheet.baseline
        lowest = min(lowest, kept.ratings[row, x])
        sheet.ratings[row, x] = MASKED
    for row in range(DROP_ROWS):
        for x in range(drops.count[row]):
            sheet.ratings[row, x] = max(kept.ratings[row, x], sheet.ratings[row, x] - best + lowest - 1)
