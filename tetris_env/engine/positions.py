"""Reading and setting a game's position from Python, in rows and columns counted from the top left."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import fits
from tetris_env.engine.game.dealing import begin_game
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import GameState, State, board_of, new_state
from tetris_env.engine.game.tables import build_spec
from tetris_env.engine.jit.compiler import kernel
from tetris_env.engine.jit.records import Records
from tetris_env.rules import Rules
from tetris_env.rules.shapes import Shape
from tetris_env.support.checks import whole_number

MAX_SCRIPT = 1_000_000
"""The most pieces that a game can be given in advance."""


def grid_of(state: State, index: int, rules: Rules) -> NDArray[np.uint8]:
    """Return a (rows, width) view of one game's cells."""
    return state.cells[index, : rules.rows * rules.width].reshape(rules.rows, rules.width)


def set_grid(state: State, index: int, grid: NDArray[np.uint8]) -> None:
    """Replace one game's cells, and the counts that follow from them."""
    rows, width = grid.shape
    filled = grid[::-1] != 0
    heights = (filled * np.arange(1, rows + 1)[:, None]).max(axis=0)
    state.cells[index, : grid.size] = grid.ravel()
    state.filled[index] = np.packbits(state.cells[index], bitorder="little").view("<u8")
    state.heights[index, :width] = heights
    state.row_fill[index, :rows] = filled.sum(axis=1)
    game = state.games[index]
    game.stack_height = heights.max()
    game.height_sum = heights.sum()
    game.holes = heights.sum() - filled.sum()
    game.bumpiness = np.abs(np.diff(heights)).sum()


def refuse_full_rows(grid: NDArray[np.uint8]) -> None:
    if (full := np.flatnonzero(grid.all(axis=1))).size:
        raise ValueError(
            f"board has a full row, {len(grid) - full[0]} from the bottom; leave a gap in each row."
        )


def cells_of(spec: Spec, form: int, x: int, y: int) -> Shape:
    """The (row, column) of each cell of a form that is at the engine's (x, y)."""
    count = spec["cell_count"][form]
    rows = spec["rows"] - 1 - y - spec["cell_y"][form, :count]
    columns = x + spec["cell_x"][form, :count]
    return tuple(zip(rows.tolist(), columns.tolist(), strict=True))


def set_position(rules: Rules, game: GameState, piece: int, position: Any) -> None:
    """Put a piece at (orientation, row, column), which must be inside the grid."""
    if not isinstance(position, list | tuple | np.ndarray) or np.shape(np.array(position, object)) != (3,):
        raise ValueError(f"position must be (orientation, row, column); got {reprlib.repr(position)}.")
    spec = build_spec(rules)[0]
    game.form = 4 * piece + whole_number("The position's orientation", position[0], 0, 3)
    last_row = int(rules.rows - spec.form_height[game.form])
    last_column = int(rules.width - spec.form_width[game.form])
    what = f"For {rules.piece_names[piece]} to fit the grid, the position's"
    game.y = last_row - whole_number(f"{what} row", position[1], 0, last_row)
    game.x = whole_number(f"{what} column", position[2], 0, last_column)


def piece_fits(rules: Rules, state: State) -> bool:
    game = state.games[0]
    return fits(build_spec(rules)[0], game, board_of(state, 0), game.form, game.x, game.y)


@kernel
def begin_games(specs: Records[Spec], state: State, garbage_rows: int) -> None:
    """Start each game's next episode, from the board and the script that it has been given."""
    for index in range(len(state.games)):
        begin_game(specs[0], state.games[index], board_of(state, index), garbage_rows)


def new_games(rules: Rules, rng_keys: Sequence[int]) -> State:
    """Return a batch at the start of its first episodes."""
    state = new_state(rules, len(rng_keys))
    state.games["rng_key"], state.games["episode"] = np.array(rng_keys, np.uint64), -1
    begin_games(build_spec(rules), state, rules.garbage_rows)
    return state
