"""The "pixels" observation: the grid, a wall, and a box for each previewed piece and for the held one.

It is made from the arrays alone, with fixed colours, so no change to a theme can change it.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import NOTHING_HELD, Board, GameState, has_piece
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch
from tetris_env.rules.piece_sets import MAX_SIDE

_MIN_PIXELS = 36  # What SB3's CnnPolicy needs.
_BOX = MAX_SIDE + 1
_WALL, _HIDDEN, _LOCKED, _FALLING = 0x404040, 0x400000, 0x0080FF, 0xFFFFFF
_NEXT, _HELD, _HELD_USED = 0x00FF00, 0xFFFF00, 0x808000


@inlined
def layout(width: int, rows: int, boxes: int) -> tuple[int, int, int]:
    """Return the image's rows and columns of cells, and the pixels along a cell's side."""
    image_rows = max(rows, _BOX)
    boxes_per_column = image_rows // _BOX
    image_columns = width + 1 + _BOX * ((boxes + boxes_per_column - 1) // boxes_per_column)
    shorter = min(image_rows, image_columns)
    return image_rows, image_columns, (_MIN_PIXELS + shorter - 1) // shorter


@inlined
def _paint(out: NDArray[np.uint8], columns: int, scale: int, row: int, column: int, colour: int) -> None:
    for line in range(row * scale, (row + 1) * scale):
        for dot in range((line * columns + column) * scale, (line * columns + column + 1) * scale):
            out[3 * dot], out[3 * dot + 1], out[3 * dot + 2] = colour >> 16, colour >> 8 & 255, colour & 255


@routine
def _paint_form(
    spec: Spec, out: NDArray[np.uint8], form: int, bottom_row: int, left_column: int, colour: int
) -> None:
    _, columns, scale = layout(spec.width, spec.rows, spec.preview + spec.hold)
    for cell in range(spec.cell_count[form]):
        row, column = bottom_row - spec.cell_y[form, cell], left_column + spec.cell_x[form, cell]
        _paint(out, columns, scale, row, column, colour)


@inlined
def _paint_box(spec: Spec, out: NDArray[np.uint8], rows: int, box: int, piece: int, colour: int) -> None:
    across, down = divmod(box, rows // _BOX)
    _paint_form(spec, out, 4 * piece, _BOX * down + MAX_SIDE - 1, spec.width + 2 + _BOX * across, colour)


@routine
def observe_pixels(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.uint8]
) -> None:
    """In the placement environment too the piece is drawn where it appeared, as nothing else shows it."""
    rows, columns, scale = layout(spec.width, spec.rows, spec.preview + spec.hold)
    out[:] = 0
    for y in range(spec.rows):
        _paint(out, columns, scale, spec.rows - 1 - y, spec.width, _WALL)
        if y < game.stack_height or y >= spec.height:
            for x in range(spec.width):
                if board.cells[cell_index(spec, x, y)]:
                    _paint(out, columns, scale, spec.rows - 1 - y, x, _LOCKED)
                elif y >= spec.height:
                    _paint(out, columns, scale, spec.rows - 1 - y, x, _HIDDEN)
    if has_piece(game):
        _paint_form(spec, out, game.form, spec.rows - 1 - game.y, game.x, _FALLING)
    for slot in range(spec.preview):
        _paint_box(spec, out, rows, slot, game.queue[slot], _NEXT)
    if game.held != NOTHING_HELD:
        _paint_box(spec, out, rows, spec.preview, game.held, _HELD if game.can_hold else _HELD_USED)
