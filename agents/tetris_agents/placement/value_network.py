"""Rating drops by a small network of the board that they leave. Its value is -log of the risk of losing.

    codes, features -> hidden (ReLU) -> 16 (leaky ReLU) -> value

`value_inputs` has the codes. The eight afterstate features that describe the board go in beside them. A drop
changes few codes, so its first layer follows from that of the present board.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.linear import rate_linearly
from tetris_agents.placement.rated_drops import RatedDrops, clear_ratings
from tetris_agents.placement.value_inputs import block_count, encode_afterstate, encode_board
from tetris_agents.sparse.changes import Change, apply_change, note_changes
from tetris_agents.sparse.layers import value_of_hidden
from tetris_env.engine.api import (
    FEATURE_COUNT,
    GROUPS,
    LANES,
    ROW_TRANSITIONS,
    Board,
    Drop,
    GameState,
    Spec,
    inlined,
    is_unmasked,
    lanes,
    routine,
)

DENSE_INPUTS = FEATURE_COUNT - ROW_TRANSITIONS


class ValueNetwork(NamedTuple):
    """The bias is the last row of each layer."""

    codes: NDArray[np.float32]
    """(codes, hidden)"""
    dense: NDArray[np.float32]
    """(DENSE_INPUTS + 1, hidden)"""
    second: NDArray[np.float32]
    """(hidden + 1, LANES)"""
    output: NDArray[np.float32]
    """(LANES + 1,)"""
    linear: NDArray[np.float32]
    """Weights that rate the drops, several times faster, while the stack is lower than `linear_below`."""
    linear_below: int


@inlined
def _note_differences(spec: Spec, old: NDArray[np.int32], new: NDArray[np.int32], change: Change) -> None:
    count = 0
    for block in range(block_count(spec.width)):
        differ = lanes.flag_bits(lanes.load(old, (block, 0)) != lanes.load(new, (block, 0)))
        count = note_changes(change, count, old[block], new[block], differ)
    change.count = count


@inlined
def _value(spec: Spec, board: Board, rated: RatedDrops, model: ValueNetwork, drop: Drop) -> Any:
    values, count = rated.network, model.codes.shape[1]
    for start in range(0, count, 2 * LANES):
        # Two sums at once, so that no addition waits for the one before.
        low, high = lanes.load(values.sums, start), lanes.load(values.sums, start + LANES)
        for feature in range(DENSE_INPUTS):
            measured = np.float32(rated.features.values[drop.group, ROW_TRANSITIONS + feature, drop.x])
            low = low + lanes.load(model.dense, (feature, start)) * measured
            high = high + lanes.load(model.dense, (feature, start + LANES)) * measured
        lanes.store(values.hidden, start, low)
        lanes.store(values.hidden, start + LANES, high)
    encode_afterstate(spec, board, rated.drops, rated.features, drop, values.after)
    _note_differences(spec, values.before, values.after, values.change)
    apply_change(model.codes, values.change, values.hidden[:count], 0.0, values.hidden)
    return value_of_hidden(values.hidden, count, model.second, model.output)


@routine
def rate_by_network(
    spec: Spec, game: GameState, board: Board, rated: RatedDrops, model: ValueNetwork
) -> None:
    """A losing drop has the value 0: its risk is 1."""
    if game.stack_height < model.linear_below:
        rate_linearly(spec, game, board, rated, model.linear)
        return
    drops, values = rated.drops, rated.network
    encode_board(spec, board, rated.features, values.before)
    _note_differences(spec, values.nothing, values.before, values.change)
    apply_change(model.codes, values.change, model.dense[DENSE_INPUTS], -np.inf, values.sums)
    clear_ratings(rated)
    for group in range(GROUPS):
        for x in range(drops.count[group]):
            if drops.safe[group, x]:
                rated.ratings[group, x] = _value(spec, board, rated, model, Drop(group, x))
            elif is_unmasked(drops, group, x):
                rated.ratings[group, x] = 0.0
