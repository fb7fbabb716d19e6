"""The "afterstates" observation: ten features for each slot, then one valid flag for each slot."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.features.afterstates import measure_drops
from tetris_env.engine.features.records import FEATURE_COUNT, LANDING_HEIGHT, Features
from tetris_env.engine.game.drops import GROUPS, Drop, action_of, is_unmasked, list_current_drops
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.observe.slots import ROW_ORDER, slot_of, slot_row
from tetris_env.engine.scratch import Scratch


@inlined
def _write_slot(features: Features, drop: Drop, out: NDArray[np.float32], slot: int, slots: int) -> None:
    start = FEATURE_COUNT * slot
    for feature in range(FEATURE_COUNT):
        out[start + feature] = features.values[drop.group, feature, drop.x]
    out[start + LANDING_HEIGHT] *= np.float32(0.5)
    out[FEATURE_COUNT * slots + slot] = 1


@routine
def observe_by_action(
    spec: Spec, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.float32]
) -> None:
    """A slot is a placement action."""
    drops, slots = scratch.drops, len(out) // (FEATURE_COUNT + 1)
    out[:] = 0
    if game.over:
        out[FEATURE_COUNT * slots] = 1
        return
    list_current_drops(spec, game, board, drops)
    measure_drops(spec, game, board, drops, scratch.features)
    for group in range(GROUPS):
        for x in range(drops.count[group]):
            if is_unmasked(drops, group, x):
                drop = Drop(group, x)
                _write_slot(scratch.features, drop, out, action_of(spec, drop), slots)


@routine
def observe_by_distance(
    spec: Spec, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.float32]
) -> None:
    """The slots are those of `slots`. Drops that the piece has fallen past are left out."""
    drops, slots = scratch.drops, len(out) // (FEATURE_COUNT + 1)
    out[:] = 0
    if game.over:
        return
    list_current_drops(spec, game, board, drops)
    measure_drops(spec, game, board, drops, scratch.features)
    groups_written = 0
    for index in range(GROUPS):
        row = ROW_ORDER[index]
        start = slot_row(spec, game, row)
        group = start.group
        if not groups_written >> group & 1:
            groups_written |= 1 << group
            for x in range(drops.count[group]):
                if is_unmasked(drops, group, x) and drops.landing[group, x] <= start.y:
                    _write_slot(scratch.features, Drop(group, x), out, slot_of(spec, row, start, x), slots)
