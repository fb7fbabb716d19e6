"""Rating drops by a weighted sum of their features."""

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.move_features import find_highest_holes, weigh_move
from tetris_agents.placement.rated_drops import MASKED, RatedDrops
from tetris_env.engine.api import (
    ERODED_CELLS,
    FEATURE_COUNT,
    GROUPS,
    LANDING_HEIGHT,
    LANES,
    ROW_TRANSITIONS,
    Board,
    Drop,
    GameState,
    Spec,
    lanes,
    routine,
)


@routine
def rate_linearly(
    spec: Spec, game: GameState, board: Board, rated: RatedDrops, weights: NDArray[np.float32]
) -> None:
    """`weights` has one for each of `LINEAR_FEATURES`."""
    drops, values, before = rated.drops, rated.features.values, rated.features.before.totals
    weighs_moves = False
    for feature in range(FEATURE_COUNT, len(weights)):
        weighs_moves |= weights[feature] != 0
    if weighs_moves:
        find_highest_holes(spec, game, rated)
    baseline = 0.0
    for feature in range(ROW_TRANSITIONS, FEATURE_COUNT):
        baseline += np.float64(weights[feature]) * before[feature]
    rated.baseline = baseline
    landing_weight = weights[LANDING_HEIGHT] * np.float32(0.5)  # The feature is stored doubled.
    for group in range(GROUPS):
        for x in range(0, drops.count[group], LANES):
            for_move = lanes.load(values, (group, LANDING_HEIGHT, x)) * landing_weight
            for_move = for_move + lanes.load(values, (group, ERODED_CELLS, x)) * weights[ERODED_CELLS]
            if weighs_moves:
                for_move = for_move + weigh_move(spec, game, rated, weights, Drop(group, x))
            ratings = for_move
            for feature in range(ROW_TRANSITIONS, FEATURE_COUNT):
                change = lanes.load(values, (group, feature, x)) - before[feature]
                ratings = ratings + change * weights[feature]
            is_listed = lanes.lane_numbers() < drops.count[group] - x
            is_unmasked = is_listed & (lanes.load(drops.safe, (group, x)) | (not drops.any_safe))
            lanes.store(rated.move_ratings, (group, x), for_move)
            lanes.store(rated.ratings, (group, x), lanes.where(is_unmasked, ratings, MASKED))
