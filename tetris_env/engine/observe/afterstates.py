"""The "afterstates" observation: some features for each slot, then a byte that says "valid" for each slot."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.features.afterstates import copy_features, measure_drops
from tetris_env.engine.game.drops import GROUPS, Drop, action_of, is_unmasked, list_current_drops
from tetris_env.engine.game.spec import NO_SPIN, Spec
from tetris_env.engine.game.state import Board, GameState, has_piece
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.jit.lanes import LANES
from tetris_env.engine.observe.memo import Observe
from tetris_env.engine.observe.named_features import measure_named, write_named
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
    copy_features(scratch.features, drop, out, start)


def measuring_routines(named: bool) -> tuple[_Measure, _Write]:
    return (measure_named, write_named) if named else (_measure_ten, _write_ten)


def row_length(slots: int, feature_count: int) -> int:
    """A game's row, counted in floats. It has a margin after the flags too."""
    return flags_start(slots, feature_count) + (slots + 3) // 4 + LANES


@inlined
def flags_start(slots: int, feature_count: int) -> int:
    """Where the flags begin, counted in floats. A margin lets lanes write past the last slot's features."""
    return slots * feature_count + LANES


@functools.cache
def placement_afterstates_observer(*, named: bool) -> Observe:
    """Return the routine whose slots are the placement actions, with named features or the usual ten."""
    measure, write = measuring_routines(named)

    def by_action(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        out: NDArray[np.float32],
    ) -> None:
        drops, count = scratch.drops, params.feature_count
        valid = out[flags_start(params.slot_count, count) :].view(np.int8)
        out[:] = 0
        if not has_piece(game):
            valid[0] = 1
            return
        list_current_drops(spec, game, board, drops)
        measure(spec, params, game, board, scratch)
        for group in range(GROUPS):
            for x in range(drops.count[group]):
                if is_unmasked(drops, group, x):
                    slot = action_of(spec, Drop(group, x))
                    write(spec, params, game, board, scratch, Drop(group, x), NO_SPIN, out, count * slot)
                    valid[slot] = 1

    by_action.__qualname__ = f"by_action{write.__name__}"  # The cache tells kernels apart by it.
    return routine(by_action)
