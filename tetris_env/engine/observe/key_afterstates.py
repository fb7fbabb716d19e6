"""The "afterstates" observation where the piece is steered. Its slots are those of `slots`.

Between two locks the drops stay the same, and only their slots change. So they are measured into the game's
memo, and each step copies them from there.

After the cells, the memo has the rest of what the drops depend on, then a ring of landings for each group,
and then a ring of features for each. A ring goes by column, and repeats its start for the width of the lanes.
So a row of slots is one pass round it, with no branch to predict.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.dealing import piece_after_hold
from tetris_env.engine.game.drops import (
    FIRST_HOLD_GROUP,
    GROUPS,
    Drop,
    group_count,
    is_unmasked,
    list_current_drops,
)
from tetris_env.engine.game.reach import farthest_shift
from tetris_env.engine.game.spec import NO_SPIN, Spec
from tetris_env.engine.game.state import Board, GameState, filled_words, has_piece
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    flag_bits,
    lane_numbers,
    load,
    lowest_bit,
    prefetch,
    store,
    unpack_bits,
    where,
)
from tetris_env.engine.observe.afterstates import flags_start, measuring_routines
from tetris_env.engine.observe.memo import Memo, ObserveWithMemo, has_same_cells, remember_cells
from tetris_env.engine.observe.slots import ROW_ORDER, slot_row
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch
from tetris_env.rules import Rules

_INPUTS = 6
_MASKED = np.iinfo(np.int32).max
"""The landing of a drop that is not offered. The piece is always below it."""


def memo_length(rules: Rules, feature_count: int) -> int:
    rings = rules.width * (1 + feature_count) + 2 * LANES
    return filled_words(rules) + _INPUTS + group_count(rules.hold) // 2 * rings


@inlined
def _inputs(spec: Spec, game: GameState) -> tuple[int, int, int, int, int, int]:
    """All but the cells that a drop's features depend on. The first is never 0, as it is in a new memo."""
    piece, other = as_int64(1 + game.form // 4), as_int64(piece_after_hold(spec, game))
    return piece, other, game.pieces, game.lines, as_int64(game.combo), as_int64(game.back_to_back)


@inlined
def _is_current(spec: Spec, game: GameState, board: Board, memo: Memo) -> bool:
    inputs, same = _inputs(spec, game), has_same_cells(board, memo)
    for index in range(_INPUTS):
        same &= memo[len(board.filled) + index] == inputs[index]
    return same


@inlined
def _remember(spec: Spec, game: GameState, board: Board, memo: Memo) -> None:
    remember_cells(board, memo)
    inputs = _inputs(spec, game)
    for index in range(_INPUTS):
        memo[len(board.filled) + index] = inputs[index]


@inlined
def _close_ring(table: NDArray[Any], start: int, length: int) -> None:
    if length >= LANES:
        store(table, start + length, load(table, start))
    else:
        for at in range(start, start + LANES):
            table[at + length] = table[at]


@inlined
def _first_rows(spec: Spec, game: GameState) -> int:
    """A bit for each row of slots but those whose drops an earlier row has."""
    rows = groups = 0
    for index in range(FIRST_HOLD_GROUP):
        group = slot_row(spec, game, ROW_ORDER[index]).group
        rows |= (~groups >> group & 1) << ROW_ORDER[index]
        groups |= 1 << group
    return rows | -1 << FIRST_HOLD_GROUP


@inlined
def _fill_slots(
    spec: Spec,
    params: StepParams,
    game: GameState,
    landings: NDArray[np.int32],
    features: NDArray[np.float32],
    next_memo: int,
    out: NDArray[np.float32],
) -> None:
    """Drops that the piece has fallen past are left out. Lanes write past a row, so rows go in order."""
    count, farthest = params.feature_count, farthest_shift(spec.width, spec.teleport)
    columns, first_rows = 2 * farthest + 1, _first_rows(spec, game)
    valid = out[flags_start(params.slot_count, count) :].view(np.uint8)
    for row in range(GROUPS if spec.hold else FIRST_HOLD_GROUP):
        start = slot_row(spec, game, row)
        places = spec.width - spec.form_width[start.form] + 1
        stop = farthest + 1 + (places // 2 if spec.teleport else places - 1 - start.x)
        first = stop - places * (first_rows >> row & 1)
        leftmost = (start.x - farthest) % places

        ring = start.group * (spec.width * count + LANES)
        at, length, step = ring + leftmost * count, places * count, LANES % (places * count)
        place, kept = lane_numbers() - first * count, (stop - first) * count
        later = next_memo + row * LANES
        for target in range(row * columns * count, (row + 1) * columns * count, LANES):
            store(out, target, where((place >= 0) & (place < kept), load(features, at), 0.0))
            prefetch(features, later + target)  # The next game's rings.
            place, at = place + LANES, at + step
            at = at - length if at >= ring + length else at

        ring, step = start.group * (spec.width + LANES), LANES % places
        at, place = leftmost, lane_numbers() - first
        for target in range(row * columns, (row + 1) * columns, LANES):
            inside = (place >= 0) & (place < stop - first)
            offered = flag_bits(inside & (load(landings, ring + at) <= start.y))
            unpack_bits(valid, target, np.uint64(offered))
            refused = flag_bits(inside) ^ offered
            while refused:
                slot = target + lowest_bit(refused)
                out[slot * count : (slot + 1) * count] = 0
                refused &= refused - 1
            place, at = place + LANES, at + step
            at = at - places if at >= places else at


@functools.cache
def key_afterstates_observer(*, named: bool) -> ObserveWithMemo:
    """Return the routine, for named features or the usual ten."""
    measure, write = measuring_routines(named)

    @routine
    def remeasure(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        landings: NDArray[np.int32],
        features: NDArray[np.float32],
    ) -> None:
        drops, count = scratch.drops, params.feature_count
        list_current_drops(spec, game, board, drops)
        measure(spec, params, game, board, scratch)
        landings[:] = _MASKED
        for group in range(GROUPS):
            places = drops.count[group]
            if places:
                landing_ring, ring = group * (spec.width + LANES), group * (spec.width * count + LANES)
                for x in range(places):
                    if is_unmasked(drops, group, x):
                        landings[landing_ring + x] = drops.landing[group, x]
                        drop, at = Drop(group, x), ring + count * x
                        write(spec, params, game, board, scratch, drop, NO_SPIN, features, at)
                _close_ring(landings, landing_ring, places)
                _close_ring(features, ring, places * count)

    def by_distance(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        memo: Memo,
        out: NDArray[np.float32],
    ) -> None:
        if not has_piece(game):
            out[:] = 0
            return
        start = len(board.filled) + _INPUTS
        split = start + (GROUPS if spec.hold else FIRST_HOLD_GROUP) // 2 * (spec.width + LANES)
        landings, features = memo[start:split].view(np.int32), memo[split:].view(np.float32)
        for line in range(0, split, 8):
            prefetch(memo, len(memo) + line)
        if not _is_current(spec, game, board, memo):
            remeasure(spec, params, game, board, scratch, landings, features)
            _remember(spec, game, board, memo)
        _fill_slots(spec, params, game, landings, features, 2 * len(memo), out)

    by_distance.__qualname__ = f"by_distance{write.__name__}"  # The cache tells kernels apart by it.
    return routine(by_distance)
