"""The state of a batch of games. It is all arrays, random streams included, so a copy is a snapshot."""

import functools
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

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
    entry_wait: Int32  # frames until the next piece appears; until then, the piece above is the last one
    steps: Int64
    piece_steps: Int64  # since the last lock
    queue: Annotated[Int32s, MAX_PREVIEW]
    # Lock delay.
    rest: Int32  # steps spent resting
    restarts: Int32  # 0 to MAX_RESTARTS; without lock delay, ledges spend them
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
    last_dealt: Int32  # 1 + that piece, where the randomizer goes by it; else 0
    bag: Int64  # bit p: piece p is still in the bag
    streams: Annotated[UInt64s, 3]
    rng_key: UInt64
    episode: Int64
    attack: Int64  # the sum over the game's locks, before any cancelling
    pending: Int64  # garbage rows that an opponent has sent, and that have yet to rise
    # Only frames use these, and `entry_wait`.
    frame: Int64  # how many have been played
    buttons: Int32  # those held in the last one
    shift_charge: Int32  # in ticks; a repeat is due at the timing's shift_delay
    drop_charge: Int32  # the same for a soft drop
    fall_ticks: Int32  # since the piece last fell
    rest_frames: Int32  # of its lock delay
    leftward: Bool  # of left and right, left acts
    dropping: Bool  # a soft drop or a rush is under way
    down_was_pressed: Bool  # which ends the first piece's hang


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


_PACKED = ("cells", "heights", "row_fill", "games", "filled")
"""The order of a batch's arrays in its memory, which starts the first four on cache lines."""


@functools.cache
def _layouts(rows: int, width: int) -> dict[str, tuple[np.dtype[Any], int]]:
    """The type and the padded length of each array, for one game."""
    cells, columns, rows = rows * width + 2 * LANES, width + LANES + 4, rows + 5
    cells += -cells % BYTES
    return {
        "cells": (np.dtype(np.uint8), cells),
        "heights": (np.dtype(np.int32), columns + -columns % LANES),
        "row_fill": (np.dtype(np.int32), rows + -rows % LANES),
        "games": (dtype_of(GameState), 1),
        "filled": (np.dtype(np.uint64), cells // BYTES),
    }


def filled_words(rules: Rules) -> int:
    """The length of `Board.filled`."""
    return _layouts(rules.rows, rules.width)["filled"][1]


def bytes_per_game(rules: Rules) -> int:
    return sum(dtype.itemsize * length for dtype, length in _layouts(rules.rows, rules.width).values())


def new_memory(rules: Rules, count: int) -> NDArray[np.uint8]:
    return aligned_zeros((count * bytes_per_game(rules),), np.uint8)


def state_in(memory: NDArray[np.uint8], rules: Rules, count: int) -> State:
    """Lay a batch out in this memory, with no script. That of one game is then the game, packed."""
    arrays: dict[str, Any] = {}
    start = 0
    for name in _PACKED:
        dtype, length = _layouts(rules.rows, rules.width)[name]
        arrays[name] = np.ndarray((count,) if name == "games" else (count, length), dtype, memory, start)
        start += arrays[name].nbytes
    return State(**arrays, script=np.zeros((count, 0), np.uint8))


def new_state(rules: Rules, count: int) -> State:
    return state_in(new_memory(rules, count), rules, count)


def _byte_rows(state: State) -> list[NDArray[np.uint8]]:
    return [getattr(state, name).view(np.uint8).reshape(len(state.games), -1) for name in _PACKED]


def pack(state: State, indices: Sequence[int] | NDArray[np.int64]) -> NDArray[np.uint8]:
    """Return a row of bytes for each of these games: all of it but its script."""
    return np.concatenate([rows.take(indices, 0) for rows in _byte_rows(state)], axis=1)


def packed_game(state: State) -> tuple[bytes, bytes]:
    """Return the one game of a batch, and its script."""
    return pack(state, [0]).tobytes(), state.script.tobytes()


def unpack(packed: NDArray[np.uint8], state: State, indices: Sequence[int] | NDArray[np.int64]) -> None:
    """Undo `pack`, into these games."""
    start = 0
    for rows in _byte_rows(state):
        rows[indices] = packed[:, start : start + rows.shape[1]]
        start += rows.shape[1]


@inlined
def has_piece(game: GameState) -> bool:
    """Whether a piece is falling. None is once the game is over, or during an entry delay."""
    return (not game.over) & (game.entry_wait == 0)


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


@inlined
def copy_game_and_script(source: State, source_index: int, target: State, target_index: int) -> None:
    """The target's `script` must be as long as the source's."""
    copy_game(source, source_index, target, target_index)
    game = source.games[source_index]
    for place in range(game.script_next, game.script_end):
        target.script[target_index, place] = source.script[source_index, place]
