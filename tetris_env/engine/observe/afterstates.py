"""The "afterstates" observation: some features for each slot, then one valid flag for each slot."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.features.afterstates import measure_drops
from tetris_env.engine.features.records import FEATURE_COUNT, LANDING_HEIGHT
from tetris_env.engine.game.drops import GROUPS, Drop, action_of, is_unmasked, list_current_drops
from tetris_env.engine.game.spec import NO_SPIN, Spec
from tetris_env.engine.game.state import Board, GameState, has_piece
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.observe.named_features import measure_named, write_named
from tetris_env.engine.observe.slots import ROW_ORDER, slot_of, slot_row
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch

_Measure = Callable[[Spec, StepParams, GameState, Board, Scratch], None]
_Write = Callable[[Spec, StepParams, GameState, Board, Scratch, Drop, int, NDArray[np.float32], int], None]
"""Writes the features of a measured drop with its spin, from this index on."""


@inlined
def _measure_ten(spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch) -> None:
    measure_drops(spec, game, board, scratch.drops, scratch.features)


@inlined
def _write_ten(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    scratch: Scratch,
    drop: Drop,
    spin: int,
    out: NDArray[np.float32],
    start: int,
) -> None:
    for feature in range(FEATURE_COUNT):
        out[start + feature] = scratch.features.values[drop.group, feature, drop.x]
    out[start + LANDING_HEIGHT] *= np.float32(0.5)


def measuring_routines(named: bool) -> tuple[_Measure, _Write]:
    return (measure_named, write_named) if named else (_measure_ten, _write_ten)


@functools.cache
def afterstates_observer(*, steers: bool, named: bool) -> Callable[..., None]:
    """Return the routine for slots by distance or by action, with named features or the usual ten."""
    measure, write = measuring_routines(named)

    def by_action(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        out: NDArray[np.float32],
    ) -> None:
        """A slot is a placement action."""
        drops, count = scratch.drops, params.feature_count
        flags = len(out) // (count + 1) * count
        out[:] = 0
        if not has_piece(game):
            out[flags] = 1
            return
        list_current_drops(spec, game, board, drops)
        measure(spec, params, game, board, scratch)
        for group in range(GROUPS):
            for x in range(drops.count[group]):
                if is_unmasked(drops, group, x):
                    slot = action_of(spec, Drop(group, x))
                    write(spec, params, game, board, scratch, Drop(group, x), NO_SPIN, out, count * slot)
                    out[flags + slot] = 1

    def by_distance(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        out: NDArray[np.float32],
    ) -> None:
        """The slots are those of `slots`. Drops that the piece has fallen past are left out."""
        drops, count = scratch.drops, params.feature_count
        flags = len(out) // (count + 1) * count
        out[:] = 0
        if not has_piece(game):
            return
        list_current_drops(spec, game, board, drops)
        measure(spec, params, game, board, scratch)
        groups_written = 0
        for index in range(GROUPS):
            row = ROW_ORDER[index]
            start = slot_row(spec, game, row)
            group = start.group
            if not groups_written >> group & 1:
                groups_written |= 1 << group
                for x in range(drops.count[group]):
                    if is_unmasked(drops, group, x) and drops.landing[group, x] <= start.y:
                        slot = slot_of(spec, row, start, x)
                        write(spec, params, game, board, scratch, Drop(group, x), NO_SPIN, out, count * slot)
                        out[flags + slot] = 1

    observe = by_distance if steers else by_action
    observe.__qualname__ = f"{observe.__name__}{write.__name__}"  # The cache tells kernels apart by it.
    return routine(observe)
