"""The slots of the "afterstates" observation by keys: which drop each one describes.

They form a table. Its rows are 0 to 3 clockwise turns and then, with hold, the four orientations of the piece
that a hold brings. Its columns are the shifts from the farthest left to the farthest right.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.dealing import piece_after_hold
from tetris_env.engine.game.drops import FIRST_HOLD_GROUP, GROUPS, Drop, action_of, group_count
from tetris_env.engine.game.reach import TURNS_BY_KEY_COUNT, after_turns, columns_away, farthest_shift
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import GameState, State
from tetris_env.engine.jit.compiler import inlined, kernel
from tetris_env.engine.jit.records import Records
from tetris_env.rules import Rules

ROW_ORDER = (*TURNS_BY_KEY_COUNT, *range(FIRST_HOLD_GROUP, GROUPS))
"""Where two rows reach the same drops, the earlier of these gets them."""


class SlotRow(NamedTuple):
    group: int
    """The group of drops that the row describes."""
    form: int
    x: int
    """Where the piece stands before any shift."""
    y: int
    """The highest landing that it can still reach."""


class SlotLayout(NamedTuple):
    """By slot."""

    holds: NDArray[np.bool_]
    turns: NDArray[np.int64]
    away: NDArray[np.int64]


def slot_count(rules: Rules) -> int:
    return group_count(rules.hold) * (2 * farthest_shift(rules.width, rules.teleport) + 1)


def slot_layout(count: int, hold: bool) -> SlotLayout:
    columns = count // group_count(hold)
    row, column = np.divmod(np.arange(count), columns)
    return SlotLayout(row >= FIRST_HOLD_GROUP, row % 4, column - columns // 2)


@inlined
def slot_row(spec: Spec, game: GameState, row: int) -> SlotRow:
    if row < FIRST_HOLD_GROUP:
        form, x, y = after_turns(spec, game, row)
        return SlotRow(spec.canonical[form], form, x, y)
    # That piece has no place yet, so it counts from the middle. If there is none, its drops are not listed.
    form = 4 * max(piece_after_hold(spec, game), 0) + row % 4
    return SlotRow(row, form, (spec.width - spec.form_width[form] + 1) // 2, spec.rows)


@inlined
def slot_of(spec: Spec, row: int, start: SlotRow, x: int) -> int:
    farthest = farthest_shift(spec.width, spec.teleport)
    return row * (2 * farthest + 1) + farthest + columns_away(spec, start.form, start.x, x)


@kernel
def find_slots(specs: Records[Spec], state: State, slots: NDArray[np.int64]) -> None:
    """Write the first game's slot for each placement action, or -1 where there is none."""
    spec, game = specs[0], state.games[0]
    slots[:] = -1
    for index in range(GROUPS if spec.hold else FIRST_HOLD_GROUP):
        start = slot_row(spec, game, ROW_ORDER[index])
        for x in range(spec.width - spec.form_width[start.form] + 1):
            action = action_of(spec, Drop(start.group, x))
            if slots[action] < 0:
                slots[action] = slot_of(spec, ROW_ORDER[index], start, x)
