"""Rating drops by a small network of the board that they leave. Its value is -log of the risk of losing.

Each column gives three codes: its height, its steps to both neighbours, and the four cells under its top.
A code picks a row of the first layer, so that layer is a few additions. The eight afterstate features that
describe the board go in beside them.

    codes, features -> hidden (ReLU) -> 16 (leaky ReLU) -> value
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.rated_drops import CODES_PER_COLUMN, MASKED, NetworkValues, RatedDrops
from tetris_env.engine.api import (
    BAND,
    FEATURE_COUNT,
    GROUPS,
    LANES,
    MARGIN,
    ROW_TRANSITIONS,
    Board,
    Drop,
    GameState,
    Lanes,
    Spec,
    inlined,
    is_unmasked,
    lanes,
    measure_afterstate,
    routine,
)

DENSE_INPUTS = FEATURE_COUNT - ROW_TRANSITIONS
HIDDEN_STEP = 2 * LANES
LEAK = 0.125
"""Without it, all of the sixteen units can stop learning for good."""
_STEEPEST = 3
_STEPS = 2 * _STEEPEST + 1
_CELLS_UNDER = 4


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


@inlined
def code_count(width: int, height: int) -> int:
    return width * (height + 1 + _STEPS * _STEPS + (1 << _CELLS_UNDER))


@inlined
def _step(height: Lanes, neighbour: Lanes) -> Lanes:
    """From 0 to `_STEPS` - 1. A wall is a full word, and so as steep as any step."""
    return (
        lanes.smaller(lanes.larger(BAND - lanes.leading_zeros(neighbour) - height, -_STEEPEST), _STEEPEST)
        + _STEEPEST
    )


@inlined
def _columns_with_piece(spec: Spec, rated: RatedDrops, drop: Drop, start: int) -> Lanes:
    """The words of sixteen columns from `start` on, after a drop that removes no row."""
    form, words = rated.drops.form[drop.group], lanes.load(rated.features.before.words, (0, MARGIN + start))
    piece = lanes.spread(0)
    for offset in range(spec.form_width[form]):
        piece = lanes.where(
            lanes.lane_numbers() == drop.x + offset - start, spec.column_bits[form, offset], piece
        )
    return words | lanes.shift_left(piece, rated.drops.landing[drop.group, drop.x])


@inlined
def encode_afterstate(spec: Spec, rated: RatedDrops, drop: Drop) -> None:
    """Fill the inputs in `rated.network` for the board that a measured drop leaves."""
    features, inputs = rated.features, rated.network
    clears = rated.drops.full_rows[drop.group, drop.x] != 0
    if clears:
        measure_afterstate(spec, rated.drops, features, drop)
    for start in range(0, spec.width, LANES):
        if clears:
            left = lanes.load(features.after.words, (0, MARGIN + start - 1))
            word = lanes.load(features.after.words, (0, MARGIN + start))
            right = lanes.load(features.after.words, (0, MARGIN + start + 1))
        else:
            left = _columns_with_piece(spec, rated, drop, start - 1)
            word = _columns_with_piece(spec, rated, drop, start)
            right = _columns_with_piece(spec, rated, drop, start + 1)
        height = BAND - lanes.leading_zeros(word)
        under = lanes.shift_right(lanes.shift_left(~word, BAND + 1 - height), BAND - _CELLS_UNDER)
        first = (lanes.lane_numbers() + start) * code_count(1, spec.height)
        lanes.store(inputs.codes, (0, start), first + under)
        first = first + (1 << _CELLS_UNDER)
        lanes.store(inputs.codes, (1, start), first + _step(height, left) * _STEPS + _step(height, right))
        lanes.store(inputs.codes, (2, start), first + _STEPS * _STEPS + lanes.smaller(height, spec.height))
    for feature in range(DENSE_INPUTS):
        inputs.dense[feature] = features.values[drop.group, ROW_TRANSITIONS + feature, drop.x]


@inlined
def _value(spec: Spec, values: NetworkValues, model: ValueNetwork) -> Any:
    hidden = model.codes.shape[1]
    for start in range(0, hidden, HIDDEN_STEP):
        # Several sums at once, so that no addition waits for the one before.
        low, high = (
            lanes.load(model.dense, (DENSE_INPUTS, start)),
            lanes.load(model.dense, (DENSE_INPUTS, start + LANES)),
        )
        for feature in range(DENSE_INPUTS):
            low = low + lanes.load(model.dense, (feature, start)) * values.dense[feature]
            high = high + lanes.load(model.dense, (feature, start + LANES)) * values.dense[feature]
        for column in range(spec.width):
            column_low = column_high = lanes.spread(0.0)
            for kind in range(CODES_PER_COLUMN):
                code = values.codes[kind, column]
                column_low = column_low + lanes.load(model.codes, (code, start))
                column_high = column_high + lanes.load(model.codes, (code, start + LANES))
            low, high = low + column_low, high + column_high
        lanes.store(values.hidden, start, lanes.larger(low, 0.0))
        lanes.store(values.hidden, start + LANES, lanes.larger(high, 0.0))
    return value_of_hidden(values.hidden, hidden, model.second, model.output)


@inlined
def value_of_hidden(
    hidden: NDArray[np.float32], count: int, second: NDArray[np.float32], output: NDArray[np.float32]
) -> Any:
    """The last two layers, from so many hidden units."""
    sums = lanes.load(second, (count, 0))
    for start in range(0, count, 8):
        part = lanes.spread(0.0)
        for unit in range(8):
            part = part + lanes.load(second, (start + unit, 0)) * hidden[start + unit]
        sums = sums + part
    return lanes.total(lanes.larger(sums, sums * LEAK) * lanes.load(output, 0)) + output[LANES]


@routine
def rate_by_network(
    spec: Spec, game: GameState, board: Board, rated: RatedDrops, model: ValueNetwork
) -> None:
    """A losing drop has the value 0: its risk is 1."""
    drops = rated.drops
    rated.baseline = 0.0
    for group in range(GROUPS):
        for x in range(0, drops.count[group], LANES):
            lanes.store(rated.move_ratings, (group, x), lanes.spread(0.0))
            lanes.store(rated.ratings, (group, x), lanes.spread(MASKED))
        for x in range(drops.count[group]):
            if drops.safe[group, x]:
                encode_afterstate(spec, rated, Drop(group, x))
                rated.ratings[group, x] = _value(spec, rated.network, model)
            elif is_unmasked(drops, group, x):
                rated.ratings[group, x] = 0.0
