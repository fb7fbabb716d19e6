"""The state of a batch of games. It is all arrays, random streams included, so a copy is a snapshot."""

from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.jit.lanes import BYTES, LANES, aligned_zeros, prefetch
from tetris_env.rules import MAX_PREVIEW, Rules

Record = Any
"""One element of a structured array; its fields are attributes."""


def record_type(fields: list[tuple[Any, ...]]) -> np.dtype[np.record]:
    """`np.record` makes `game.x` work with the JIT off too."""
    if hidden := [name for name, *_ in fields if hasattr(np.record, name)]:
        raise ValueError(f"With the JIT off, NumPy's own attribute would hide the field {hidden[0]!r}.")
    return cast("np.dtype[np.record]", np.dtype((np.record, np.dtype(fields, align=True))))


NOT_TURNED = -1
NOTHING_HELD = -1
MAX_RESTARTS = 15

GAME = record_type(
    [
        # What every step reports as it stands, in the report's order, so that it is copied as one vector.
        ("x", "i8"),
        ("lines", "i8"),
        ("score", "i8"),
        ("pieces", "i8"),
        ("cleared", "i8"),  # by the last step
        ("holes", "i8"),
        ("stack_height", "i8"),
        ("gravity", "i8"),  # steps since the piece last fell by gravity, below gravity_steps
        # The falling piece, beside x.
        ("form", "u4"),  # 4 * piece + orientation; unsigned, as a signed index costs a test for wrapping
        ("y", "i4"),
        ("kick", "i4"),  # which offset its last move used, if that was a turn; else NOT_TURNED
        # What the last step did.
        ("cleared_bits", "i4"),  # bit i: the row at landing + i was removed
        ("locked", "?"),
        ("moved", "?"),
        ("over", "?"),
        ("ended", "?"),  # over, or truncated
        ("landing", "i4"),  # y of the last lock
        ("steps", "i8"),
        ("piece_steps", "i8"),  # since the last lock
        ("queue", "i4", MAX_PREVIEW),
        ("rest", "i4"),  # lock delay: steps spent resting
        ("restarts", "i4"),  # lock delay: 0 to MAX_RESTARTS
        ("lowest", "i4"),  # lock delay: the least y so far
        # Tallies of the board. `board` keeps them up, with `holes` and `stack_height`.
        ("height_sum", "i4"),
        ("bumpiness", "i4"),
        # The coming pieces.
        ("can_hold", "?"),
        ("back_to_back", "?"),  # the last clear was four rows or a T-spin
        ("held", "i4"),  # a piece, or NOTHING_HELD
        ("combo", "i4"),  # clearing pieces in a row
        ("script_next", "i4"),  # the first of the board's scripted pieces that is still to be dealt
        ("script_end", "i4"),
        ("bag", "i8"),  # bit p: piece p is still in the bag
        ("streams", "u8", 3),
        ("key", "u8"),
        ("episode", "i8"),
    ]
)


class State(NamedTuple):
    """A batch. Each array but `games` is a field of `Board`, with a leading batch axis."""

    games: NDArray[np.record]
    cells: NDArray[np.uint8]
    filled: NDArray[np.uint64]
    heights: NDArray[np.int32]
    row_fill: NDArray[np.int32]
    script: NDArray[np.uint8]


class Board(NamedTuple):
    """One game's arrays, whose sizes depend on the rules. They are padded so that lanes can overrun."""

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


def _lengths(rules: Rules) -> tuple[int, int, int]:
    cells, columns, rows = rules.rows * rules.width + 2 * LANES, rules.width + LANES + 4, rules.rows + 5
    return cells + -cells % BYTES, columns + -columns % LANES, rows + -rows % LANES


def bytes_per_game(rules: Rules) -> int:
    cells, columns, rows = _lengths(rules)
    return GAME.itemsize + cells + cells // 8 + 4 * (columns + rows)


def new_state(rules: Rules, count: int) -> State:
    cells, columns, rows = _lengths(rules)
    return State(
        np.zeros(count, GAME),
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
def prefetch_board(spec: Record, state: State, index: int) -> None:
    """Ask for what a lock would touch. Few games lock in a step, so the processor cannot guess which."""
    game = state.games[index]
    prefetch(state.heights, (index, 0))
    prefetch(state.heights, (index, LANES))
    prefetch(state.row_fill, (index, game.stack_height))
    prefetch(state.cells, (index, (spec.rows - game.stack_height) * spec.width))
    prefetch(game.streams, 0)


def grid_of(state: State, index: int, rules: Rules) -> NDArray[np.uint8]:
    """Return a (rows, width) view of one game's cells."""
    return state.cells[index, : rules.rows * rules.width].reshape(rules.rows, rules.width)


def set_grid(state: State, index: int, grid: NDArray[np.uint8]) -> None:
    """Replace one game's cells, and the tallies that follow from them."""
    rows, width = grid.shape
    filled = grid[::-1] != 0
    heights = (filled * np.arange(1, rows + 1)[:, None]).max(axis=0)
    state.cells[index, : grid.size] = grid.ravel()
    state.filled[index] = np.packbits(state.cells[index], bitorder="little").view("<u8")
    state.heights[index, :width] = heights
    state.row_fill[index, :rows] = filled.sum(axis=1)
    game = state.games[index]
    game["stack_height"] = heights.max()
    game["height_sum"] = heights.sum()
    game["holes"] = heights.sum() - filled.sum()
    game["bumpiness"] = np.abs(np.diff(heights)).sum()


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
