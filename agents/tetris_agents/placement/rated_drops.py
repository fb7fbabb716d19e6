"""The record in which the drops of one board are listed, measured and rated."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from tetris_agents.placement.value_inputs import Codes
from tetris_agents.sparse.changes import Change
from tetris_env.engine.api import (
    DROP_TABLE_SHAPE,
    GROUPS,
    LANES,
    Board,
    Drop,
    Drops,
    Features,
    Float32s,
    Float64,
    GameState,
    Int32s,
    Record,
    Records,
    Spec,
    inlined,
    lanes,
    list_drops,
    measure_drops,
    new_records,
    prepare_features,
    routine,
)
from tetris_env.rules import MAX_WIDTH

MASKED = np.float32(-np.inf)
COVERED_ROWS = 3
MAX_HIDDEN = 256

_ByDrop = Annotated[Float32s, DROP_TABLE_SHAPE]


class NetworkValues(Record):
    """The value network's inputs and first layer, for the present board and one afterstate."""

    nothing: Codes  # all 0
    before: Codes
    after: Codes
    change: Change
    sums: Annotated[Float32s, MAX_HIDDEN]  # of the present board's codes, and the bias
    hidden: Annotated[Float32s, MAX_HIDDEN]


class RatedDrops(Record):
    """The tables go by group and x. Only the entries of listed drops are set."""

    drops: Drops
    features: Features
    ratings: _ByDrop
    move_ratings: _ByDrop  # the part of a rating that is for the move, and not for the board that it leaves
    spare: _ByDrop  # scratch, for the code that uses the ratings
    # For `move_features`, by column: 1 where the highest rows with holes have one.
    holes_in: Annotated[Int32s, (COVERED_ROWS, MAX_WIDTH + 2 * LANES)]
    network: NetworkValues
    baseline: Float64  # added to `ratings`, which stay small so that float32 can tell them apart


Rate = Callable[[Spec, GameState, Board, RatedDrops, Any], None]
"""A routine that rates the measured drops by a model."""


def new_rated_drops(count: int) -> Records[RatedDrops]:
    records = new_records(RatedDrops, count)
    for index in range(count):
        prepare_features(records[index].features)
    return records


@routine
def rate_drops(
    spec: Spec,
    game: GameState,
    board: Board,
    rated: RatedDrops,
    rate: Rate,
    model: Any,
    piece: int,
    hold_piece: int,
) -> None:
    """List, measure and rate the drops of a piece, and of `hold_piece` unless that is `NO_PIECE`."""
    list_drops(spec, game, board, rated.drops, piece, hold_piece)
    measure_drops(spec, game, board, rated.drops, rated.features)
    rate(spec, game, board, rated, model)


@inlined
def clear_ratings(rated: RatedDrops) -> None:
    """Mask every listed drop, for a model that then rates them one by one."""
    rated.baseline = 0.0
    for group in range(GROUPS):
        for x in range(0, rated.drops.count[group], LANES):
            lanes.store(rated.move_ratings, (group, x), lanes.spread(0.0))
            lanes.store(rated.ratings, (group, x), lanes.spread(MASKED))


@inlined
def best_drop(rated: RatedDrops) -> Drop:
    """The drop with the highest rating; ties go to the lowest action."""
    best, best_group, best_x = MASKED, 0, 0
    for group in range(GROUPS):
        for x in range(0, rated.drops.count[group], LANES):
            ratings = lanes.load(rated.ratings, (group, x))
            highest = lanes.largest(ratings)
            if highest > best:
                best, best_group, best_x = highest, group, x + lanes.first_set(ratings == highest)
    return Drop(best_group, best_x)
