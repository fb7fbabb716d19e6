"""Rating drops by a small network of the board that they leave. Its value is -log of the risk of losing.

Each column gives three codes: its height, its steps to both neighbours, and the four cells under its top.
A code picks a row of the first layer, so that layer is a few additions. The eight afterstate features that
describe the board go in beside them.

    codes, features -> hidden (ReLU) -> 16 (leaky ReLU) -> value
"""

from typing import Any

import numpy as np

from tetris_agents.placement.sheet import CODES_PER_COLUMN, MASKED
from tetris_env.engine.features.board import ROW_TRANSITIONS, survey_after
from tetris_env.engine.game.drops import AFTER, BAND, BEFORE, DROP_ROWS, FEATURES, MARGIN, is_offered
from tetris_env.engine.game.state import Record
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    Lanes,
    lane_numbers,
    larger,
    leading_zeros,
    load,
    shift_left,
    shift_right,
    smaller,
    spread,
    store,
    total,
    where,
)

DENSE_INPUTS = FEATURES - ROW_TRANSITIONS
HIDDEN_STEP = 2 * LANES
LEAK = 0.125
"""Without it, all of the sixteen units can stop learning for good."""
_STEEPEST = 3
_STEPS = 2 * _STEEPEST + 1
_CELLS_UNDER = 4


@inlined
def code_count(width: int, height: int) -> int:
    return width * (height + 1 + _STEPS * _STEPS + (1 << _CELLS_UNDER))


@inlined
def _step(height: Lanes, neighbour: Lanes) -> Lanes:
    """From 0 to `_STEPS` - 1. A wall is a full word, and so as steep as any step."""
    return smaller(larger(BAND - leading_zeros(neighbour) - height, -_STEEPEST), _STEEPEST) + _STEEPEST


@inlined
def _columns_with_piece(spec: Record, drops: Record, row: int, x: int, start: int) -> Lanes:
    """The words of sixteen columns from `start` on, after a drop that removes no row."""
    form, words = drops.form[row], load(drops.words, (BEFORE, 0, MARGIN + start))
    piece = spread(0)
    for offset in range(spec.form_width[form]):
        piece = where(lane_numbers() == x + offset - start, spec.column_bits[form, offset], piece)
    return words | shift_left(piece, drops.landing[row, x])


@inlined
def describe(spec: Record, drops: Record, sheet: Record, row: int, x: int) -> None:
    """Fill `sheet.codes` and `sheet.dense` for the board that a measured drop leaves."""
    clears = drops.full_rows[row, x] != 0
    if clears:
        survey_after(spec, drops, row, x)
    for start in range(0, spec.width, LANES):
        if clears:
            left = load(drops.words, (AFTER, 0, MARGIN + start - 1))
            word = load(drops.words, (AFTER, 0, MARGIN + start))
            right = load(drops.words, (AFTER, 0, MARGIN + start + 1))
        else:
            left = _columns_with_piece(spec, drops, row, x, start - 1)
            word = _columns_with_piece(spec, drops, row, x, start)
            right = _columns_with_piece(spec, drops, row, x, start + 1)
        height = BAND - leading_zeros(word)
        under = shift_right(shift_left(~word, BAND + 1 - height), BAND - _CELLS_UNDER)
        first = (lane_numbers() + start) * code_count(1, spec.height)
        store(sheet.codes, (0, start), first + under)
        first = first + (1 << _CELLS_UNDER)
        store(sheet.codes, (1, start), first + _step(height, left) * _STEPS + _step(height, right))
        store(sheet.codes, (2, start), first + _STEPS * _STEPS + smaller(height, spec.height))
    for feature in range(DENSE_INPUTS):
        sheet.dense[feature] = drops.features[row, ROW_TRANSITIONS + feature, x]


@inlined
def _value(spec: Record, sheet: Record, model: Any) -> Any:
    hidden = model.codes.shape[1]
    for start in range(0, hidden, HIDDEN_STEP):
        # Several sums at once, so that no addition waits for the one before.
        low, high = load(model.dense, (DENSE_INPUTS, start)), load(model.dense, (DENSE_INPUTS, start + LANES))
        for feature in range(DENSE_INPUTS):
            low = low + load(model.dense, (feature, start)) * sheet.dense[feature]
            high = high + load(model.dense, (feature, start + LANES)) * sheet.dense[feature]
        for column in range(spec.width):
            column_low = column_high = spread(0.0)
            for kind in range(CODES_PER_COLUMN):
                code = sheet.codes[kind, column]
                column_low = column_low + load(model.codes, (code, start))
                column_high = column_high + load(model.codes, (code, start + LANES))
            low, high = low + column_low, high + column_high
        store(sheet.hidden, start, larger(low, 0.0))
        store(sheet.hidden, start + LANES, larger(high, 0.0))
    second = load(model.second, (hidden, 0))
    for start in range(0, hidden, 8):
        part = spread(0.0)
        for unit in range(8):
            part = part + load(model.second, (start + unit, 0)) * sheet.hidden[np.uint64(start + unit)]
        second = second + part
    return total(larger(second, second * LEAK) * load(model.output, 0)) + model.output[LANES]


@routine
def rate_by_network(spec: Record, drops: Record, sheet: Record, model: Any) -> None:
    """Rate the measured drops. A losing one has the value 0: its risk is 1."""
    sheet.baseline = 0.0
    for row in range(DROP_ROWS):
        for x in range(0, drops.count[row], LANES):
            store(sheet.gains, (row, x), spread(0.0))
            store(sheet.ratings, (row, x), spread(MASKED))
        for x in range(drops.count[row]):
            if drops.safe[row, x]:
                describe(spec, drops, sheet, row, x)
                sheet.ratings[row, x] = _value(spec, sheet, model)
            elif is_offered(drops, row, x):
                sheet.ratings[row, x] = 0.0
