"""The "afterstates" observation where the piece is steered. Its slots are those of `slots`.

Between two locks the drops stay the same, and only their slots change. So they are measured into the game's
memo, and each step copies them from there.

After the cells, the memo has the rest of what the drops depend on. Then come each group's landings by column,
and the highest of them. Last is a ring of features for each group: it goes by column, and repeats its start
for the width of the lanes. So a row of slots is one pass round a ring, with no branch to predict.
"""

import functools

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
    BYTES,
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
from tetris_env.engine.observe.slots import ROW_ORDER, SlotRow, slot_of, slot_row
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch
from tetris_env.rules import Rules

_INPUTS = 6
_FLAGS_AT_ONCE = 32
_NO_DROPS = -1
"""As the highest landing of a group."""
_MASKED = np.iinfo(np.int32).max
"""The landing of a drop that is not offered. The piece is always below it."""


def drop_memo_length(rules: Rules, feature_count: int) -> int:
    rings = rules.width * (1 + feature_count) + 1 + LANES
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
def _close_ring(features: NDArray[np.float32], start: int, length: int) -> None:
    if length >= LANES:
        store(features, start + length, load(features, start))
    else:
        for at in range(start, start + LANES):
            features[at + length] = features[at]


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
def _bits_below(place: int) -> np.uint64:
    return np.uint64((1 << max(min(place, _FLAGS_AT_ONCE), 0)) - 1)


@inlined
def _remove_too_high(
    spec: Spec,
    count: int,
    row: int,
    start: SlotRow,
    landings: NDArray[np.int32],
    out: NDArray[np.float32],
    valid: NDArray[np.uint8],
) -> None:
    """Empty a row's slots whose drops are masked, or above the piece."""
    places = spec.width - spec.form_width[start.form] + 1
    for x in range(0, places, LANES):
        too_high = load(landings, start.group * (spec.width + 1) + x) > start.y
        left = flag_bits(too_high & (lane_numbers() < places - x))
        while left:
            slot = slot_of(spec, row, start, x + lowest_bit(left))
            out[slot * count : (slot + 1) * count] = 0
            valid[slot], left = 0, left & left - 1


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
    """Lanes write past a row of slots, so the rows go in order. `next_memo` is a memo's length in floats."""
    width, count, farthest = spec.width, params.feature_count, farthest_shift(spec.width, spec.teleport)
    columns, first_rows = 2 * farthest + 1, _first_rows(spec, game)
    valid = out[flags_start(params.slot_count, count) :].view(np.uint8)
    for row in range(GROUPS if spec.hold else FIRST_HOLD_GROUP):
        start = slot_row(spec, game, row)
        places, highest = width - spec.form_width[start.form] + 1, landings[start.group * (width + 1) + width]
        stop = farthest + 1 + (places // 2 if spec.teleport else places - 1 - start.x)
        first = stop - places * (first_rows >> row & 1) * (highest != _NO_DROPS)

        ring, length = start.group * (width * count + LANES), places * count
        at, step = ring + (start.x - farthest) % places * count, LANES % length
        place, kept = lane_numbers() - first * count, (stop - first) * count
        ahead = next_memo + row * (width * count + LANES - columns * count)  # To the next game's rings.
        for target in range(row * columns * count, (row + 1) * columns * count, LANES):
            store(out, target, where((place >= 0) & (place < kept), load(features, at), 0.0))
            prefetch(features, ahead + target)
            place, at = place + LANES, at + step
            at = at - length if at >= ring + length else at
        for done in range(0, columns, _FLAGS_AT_ONCE):
            unpack_bits(valid, row * columns + done, _bits_below(stop - done) ^ _bits_below(first - done))
        if highest > start.y and first < stop:
            _remove_too_high(spec, count, row, start, landings, out, valid)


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
        for group in range(GROUPS if spec.hold else FIRST_HOLD_GROUP):
            places, highest, ring = drops.count[group], _NO_DROPS, group * (spec.width * count + LANES)
            for x in range(places):
                landing = _MASKED
                if is_unmasked(drops, group, x):
                    drop, landing = Drop(group, x), drops.landing[group, x]
                    write(spec, params, game, board, scratch, drop, NO_SPIN, features, ring + count * x)
                landings[group * (spec.width + 1) + x], highest = landing, max(highest, landing)
            landings[group * (spec.width + 1) + spec.width] = highest
            if places:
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
        split = start + (GROUPS if spec.hold else FIRST_HOLD_GROUP) // 2 * (spec.width + 1)
        landings, features = memo[start:].view(np.int32), memo[split:].view(np.float32)
        for word in range(0, split, BYTES // 8):  # The next game's, up to its rings.
            prefetch(memo, len(memo) + word)
        if not _is_current(spec, game, board, memo):
            remeasure(spec, params, game, board, scratch, landings, features)
            _remember(spec, game, board, memo)
        _fill_slots(spec, params, game, landings, features, 2 * len(memo), out)

    by_distance.__qualname__ = f"by_distance{write.__name__}"  # The cache tells kernels apart by it.
    return routine(by_distance)
