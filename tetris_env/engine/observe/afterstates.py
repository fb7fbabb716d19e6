"""The "afterstates" observation: ten features for each slot, then one valid flag for each slot."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.features.afterstates import measure_drops
from tetris_env.engine.features.board import LANDING_HEIGHT
from tetris_env.engine.game.drops import DROP_ROWS, FEATURES, is_offered, list_choices
from tetris_env.engine.game.keys import ROTATE_CCW, ROTATE_CW
from tetris_env.engine.game.state import Board, Record
from tetris_env.engine.jit.compiler import inlined, routine

_FEWEST_KEYS_FIRST = (0, 1, 3, 2)


@inlined
def reach_of(width: int, teleport: bool) -> int:
    """The most columns that a drop can be away from the falling piece."""
    return width // 2 if teleport else width - 1


@inlined
def columns_away(spec: Record, form: int, start: int, x: int) -> int:
    """How far a form must move from `start` to x, the shorter way; negative is left."""
    away = x - start
    if spec.teleport:
        places = spec.width - spec.form_width[form] + 1
        if away > places // 2:
            away -= places
        elif away <= places // 2 - places:
            away += places
    return away


@routine
def after_turns(spec: Record, game: Record, turns: int) -> tuple[int, int, int]:
    """The falling piece's form, x and y after some clockwise turns in open space, kept inside the walls."""
    form, x, y = game.form, game.x, game.y
    action = ROTATE_CCW if turns == 3 else ROTATE_CW
    for _ in range(1 if turns == 3 else turns):
        x, y = x + spec.move_x[form, action, 0], y + spec.move_y[form, action, 0]
        form = spec.move_form[form, action]
        x = max(0, min(x, spec.width - spec.form_width[form]))
    return form, x, y


@inlined
def _write_slot(drops: Record, row: int, x: int, out: NDArray[np.float32], slot: int, slots: int) -> None:
    start = np.uint64(FEATURES * slot)
    for feature in range(FEATURES):
        out[start + np.uint64(feature)] = drops.features[row, feature, x]
    out[start + np.uint64(LANDING_HEIGHT)] *= np.float32(0.5)
    out[FEATURES * slots + slot] = 1


@routine
def observe_placements(
    spec: Record, game: Record, board: Board, drops: Record, out: NDArray[np.float32]
) -> None:
    """A slot is a placement action."""
    slots = len(out) // (FEATURES + 1)
    out[:] = 0
    if game.over:
        out[FEATURES * slots] = 1
        return
    list_choices(spec, game, board, drops)
    measure_drops(spec, game, board, drops)
    for row in range(DROP_ROWS):
        for x in range(drops.count[row]):
            if is_offered(drops, row, x):
                _write_slot(drops, row, x, out, row * spec.width + x, slots)


@routine
def observe_nearby(spec: Record, game: Record, board: Board, drops: Record, out: NDArray[np.float32]) -> None:
    """Slots go by clockwise turns, then by columns away. Those that the piece has passed are left out."""
    slots, reach = len(out) // (FEATURES + 1), reach_of(spec.width, spec.teleport)
    out[:] = 0
    if game.over:
        return
    list_choices(spec, game, board, drops)
    measure_drops(spec, game, board, drops)
    rows_written = 0
    for index in range(DROP_ROWS):
        turns = _FEWEST_KEYS_FIRST[index] if index < 4 else index
        if index < 4:
            form, start, y = after_turns(spec, game, turns)
            row = spec.twin[form]
        else:
            row, form, start, y = index, drops.form[index], drops.count[index] // 2, spec.rows
        if not rows_written >> row & 1:
            rows_written |= 1 << row
            for x in range(drops.count[row]):
                if is_offered(drops, row, x) and drops.landing[row, x] <= y:
                    slot = turns * (2 * reach + 1) + reach + columns_away(spec, form, start, x)
                    _write_slot(drops, row, x, out, slot, slots)
