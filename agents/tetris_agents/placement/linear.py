"""Rating drops by a weighted sum of their features."""

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.move_features import find_highest_holes, weigh_move
from tetris_agents.placement.sheet import offered_only
from tetris_env.engine.features.board import ERODED_CELLS, LANDING_HEIGHT, ROW_TRANSITIONS
from tetris_env.engine.game.drops import BEFORE, DROP_ROWS, FEATURES
from tetris_env.engine.game.state import Board, Record
from tetris_env.engine.jit.compiler import routine
from tetris_env.engine.jit.lanes import LANES, load, store


@routine
def rate_linearly(
    spec: Record, game: Record, board: Board, drops: Record, sheet: Record, weights: NDArray[np.float32]
) -> None:
    """Rate the measured drops."""
    weighs_moves = False
    for feature in range(FEATURES, len(weights)):
        weighs_moves |= weights[feature] != 0
    if weighs_moves:
        find_highest_holes(spec, game, drops, sheet)
    base = 0.0
    for feature in range(ROW_TRANSITIONS, FEATURES):
        base += np.float64(weights[feature]) * drops.totals[BEFORE, feature]
    sheet.baseline = base
    for row in range(DROP_ROWS):
        for x in range(0, drops.count[row], LANES):
            gains = load(drops.features, (row, LANDING_HEIGHT, x)) * (
                weights[LANDING_HEIGHT] * np.float32(0.5)
            )
            gains = gains + load(drops.features, (row, ERODED_CELLS, x)) * weights[ERODED_CELLS]
            if weighs_moves:
                gains = gains + weigh_move(spec, game, board, drops, sheet, weights, row, x)
            ratings = gains
            for feature in range(ROW_TRANSITIONS, FEATURES):
                change = load(drops.features, (row, feature, x)) - drops.totals[BEFORE, feature]
                ratings = ratings + change * weights[feature]
            store(sheet.gains, (row, x), gains)
            store(sheet.ratings, (row, x), offered_only(drops, row, x, ratings))
