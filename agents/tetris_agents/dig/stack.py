"""A small copy of a board to try moves on, which knows where its garbage ends."""

from typing import Annotated

from tetris_env.engine.api import (
    Board,
    GameState,
    Int32s,
    Int64,
    Int64s,
    Record,
    Spec,
    as_int64,
    inlined,
    routine,
)
from tetris_env.rules import Rules
from tetris_env.scene import GARBAGE

WIDTH, MOST_ROWS = 20, 40
FULL_ROW = (1 << WIDTH) - 1
WALL = 2
"""So many columns of wall stand on each side in `Stack.heights`."""
_WALL_HEIGHT = 99
_ROWS = MOST_ROWS + 8


def check_fit(rules: Rules) -> None:
    if rules.width != WIDTH or rules.rows > MOST_ROWS:
        raise ValueError(
            f"The digging network plays only width={WIDTH}, with at most {MOST_ROWS} rows in all; "
            f"this game has width={rules.width} and {rules.rows} rows."
        )


class Stack(Record):
    garbage: Int64  # the rows at the bottom that are garbage with one gap
    top: Int64  # the height of the highest column
    columns: Annotated[Int64s, WIDTH]  # bit y: the cell is filled
    rows: Annotated[Int32s, _ROWS]  # bit x: the cell is filled
    heights: Annotated[Int32s, WALL + WIDTH + WALL]


@routine
def read_stack(spec: Spec, game: GameState, board: Board, stack: Stack) -> None:
    stack.garbage, stack.top = 0, game.stack_height
    stack.columns[:] = 0
    stack.rows[:] = 0
    stack.heights[:] = _WALL_HEIGHT
    for x in range(WIDTH):
        stack.heights[WALL + x] = board.heights[x]
    for y in range(game.stack_height):
        row = garbage_cells = 0
        for x in range(WIDTH):
            cell = board.cells[(spec.rows - 1 - y) * WIDTH + x]
            row |= (cell != 0) << x
            stack.columns[x] |= (cell != 0) << y
            garbage_cells += cell == GARBAGE
        stack.rows[y] = row
        if stack.garbage == y and garbage_cells == board.row_fill[y] == WIDTH - 1:
            stack.garbage += 1


@routine
def _remove_row(stack: Stack, y: int) -> None:
    stack.garbage -= y < stack.garbage
    for above in range(y, stack.top):
        stack.rows[above] = stack.rows[above + 1]
    stack.top -= 1
    below = (1 << y) - 1
    for x in range(WIDTH):
        column = stack.columns[x] = stack.columns[x] & below | stack.columns[x] >> 1 & ~below
        height = stack.heights[WALL + x] - 1
        while height and not column >> height - 1:
            height -= 1
        stack.heights[WALL + x] = height


@inlined
def lock_on_stack(spec: Spec, stack: Stack, form: int, left: int, bottom: int) -> int:
    """Add a piece, remove the rows that it fills, and return how many."""
    for offset in range(spec.form_width[form]):
        x = left + offset
        stack.columns[x] |= as_int64(spec.column_bits[form, offset]) << bottom
        stack.heights[WALL + x] = max(stack.heights[WALL + x], bottom + spec.column_top[form, offset])
    for cell in range(spec.cell_count[form]):
        stack.rows[bottom + spec.cell_y[form, cell]] |= 1 << left + spec.cell_x[form, cell]
    stack.top = max(stack.top, bottom + spec.form_height[form])
    removed = 0
    for y in range(bottom + spec.form_height[form] - 1, bottom - 1, -1):
        if stack.rows[y] == FULL_ROW:
            _remove_row(stack, y)
            removed += 1
    return removed
