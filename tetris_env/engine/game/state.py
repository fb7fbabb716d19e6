"""The state of a batch of games. It is all arrays, random streams included, so a copy is a snapshot."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.jit.lanes import BYTES, LANES
from tetris_env.engine.jit.records import (
    Bool,
    Int32,
    Int32s,
    Int64,
    Record,
    Records,
    UInt32,
    UInt64,
    UInt64s,
    aligned_zeros,
    dtype_of,
    new_records,
)
from tetris_env.rules import MAX_PREVIEW, Rules

NOT_TURNED = -1
NOTHING_HELD = -1
MAX_RESTARTS = 15


class GameState(Record):
    """All of one game but its `Board`. The fields that a key step touches come first."""

    # Every step reports these eight. They are in the order of `results`, so they are copied as vectors.
    x: Int64
    lines: Int64
    score: Int64
    pieces: Int64
    cleared: Int64  # rows removed by the last step
    holes: Int64
    stack_height: Int64
    gravity: Int64  # steps since the piece last fell by gravity, below gravity_steps
    # The falling piece, with x.
    form: UInt32  # 4 * piece + orientation; unsigned, so that dividing by 4 is a shift
    y: Int32
    kick: Int32  # which offset its last move used, if that was a turn; else NOT_TURNED
    # What the last step did.
    cleared_bits: Int32  # bit i: the row at landing + i was removed
    locked: Bool
    moved: Bool
    over: Bool
    ended: Bool  # over, or truncated
    landing: Int32  # y of the last lock
    steps: Int64
    piece_steps: Int64  # since the last lock
    queue: Annotated[Int32s, MAX_PREVIEW]
    # Lock delay.
    rest: Int32  # steps spent resting
    restarts: Int32  # 0 to MAX_RESTARTS
    lowest: Int32  # the least y so far
    # Like `holes` and `stack_height`, these change with the board.
    height_sum: Int32
    bumpiness: Int32
    # Streaks, and the coming pieces.
    can_hold: Bool
    back_to_back: Bool  # the last clear was four rows or a T-spin
    held: Int32  # a piece, or NOTHING_HELD
    combo: Int32  # consecutive locks that cleared rows
    script_next: Int32  # the first of the board's scripted pieces that is still to be dealt
    script_end: Int32
    bag: Int64  # bit p: piece p is still in the bag
    streams: Annotated[UInt64s, 3]
    rng_key: UInt64
    episode: Int64


class Board(NamedTuple):
    """One game's arrays, whose sizes depend on the rules. They are padded for vector code."""

    cells: NDArray[np.uint8]
    """Row after row from the top, as `Scene.cells`."""
    filled: NDArray[np.uint64]
    """A bit for each of `cells`. Observing reads these, which stay in the processor's cache."""
    heights: NDArray[np.int32]
    """By column: 1 + the y of its highest cell."""
    row_fill: NDArray[np.int32]
    """By y: how many cells are filled."""
    script: NDArray[np.uint8]
    """Pieces given to `reset`, dealt before the randomizer's."""


class State(NamedTuple):
    """A batch. Each array but `games` is a field of `Board`, with a leading batch axis."""

    games: Records[GameState]
    cells: NDArray[np.uint8]
    filled: NDArray[np.uint64]
    heights: NDArray[np.int32]
    row_fill: NDArray[np.int32]
    script: NDArray[np.uint8]


def _padded_lengths(rules: Rules) -> tuple[int, int, int]:
    cells, columns, rows = rules.rows * rules.width + 2 * LANES, rules.width + LANES + 4, rules.rows + 5
    return cells + -cells % BYTES, columns + -columns % LANES, rows + -rows % LANES


def bytes_per_game(rules: Rules) -> int:
    cells, columns, rows = _padded_lengths(rules)
    return dtype_of(GameState).itemsize + cells + cells // 8 + 4 * (columns + rows)


def new_state(rules: Rules, count: int) -> State:
    cells, columns, rows = _padded_lengths(rules)
    return State(
        new_records(GameState, count),
        aligned_zeros((count, cells), np.uint8),
        np.zeros((count, cells // BYTES), np.uint64),
        aligned_zeros((count, columns), np.int32),
        aligned_zeros((count, rows), np.int32),
        np.zeros((count, 0), np.uint8),
    )


@inlined
def board_of(state: State, index: int) -> Board:
    return Board(
        state.cells[index],
        state.filled[index],
        state.heights[index],
        state.row_fill[index],
        state.script[index],
    )


@inlined
def copy_game(source: State, source_index: int, target: State, target_index: int) -> None:
    """Copy a game to try moves on. Its script is left behind, as nothing is dealt in a trial."""
    target.games[target_index] = source.games[source_index]
    old, new = board_of(source, source_index), board_of(target, target_index)
    for cell in range(len(old.cells)):
        new.cells[cell] = old.cells[cell]
    for word in range(len(old.filled)):
        new.filled[word] = old.filled[word]
    for x in range(len(old.heights)):
        new.heights[x] = old.heights[x]
    for y in range(len(old.row_fill)):
        new.row_fill[y] = old.row_fill[y]
