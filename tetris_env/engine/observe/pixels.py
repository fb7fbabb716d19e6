"""The "pixels" observation: the grid, a wall, and a box for each previewed piece and for the held one.

It is made from the arrays alone, with fixed colours, so no change to a theme can change it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import NOTHING_HELD, Board, GameState, filled_words, has_piece
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.jit.lanes import BYTES, lowest_bit
from tetris_env.engine.observe.memo import (
    CORNER,
    DRAWN_FIELDS,
    FORM,
    HAS_PIECE,
    IS_BEGUN,
    Memo,
    has_same_cells,
    remember_piece,
    take_changes,
)
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch
from tetris_env.rules import Rules
from tetris_env.rules.piece_sets import MAX_SIDE

_MIN_PIXELS = 36  # What SB3's CnnPolicy needs.
_BOX = MAX_SIDE + 1  # The side of a box, in cells: any piece, and a gap.
_EMPTY, _WALL, _HIDDEN, _LOCKED, _FALLING = 0x000000, 0x404040, 0x400000, 0x0080FF, 0xFFFFFF
_NEXT, _HELD, _HELD_USED = 0x00FF00, 0xFFFF00, 0x808000
_COLOUR_BITS = 24


@inlined
def layout(width: int, rows: int, boxes: int) -> tuple[int, int, int]:
    """Return the image's rows and columns of cells, and the pixels along a cell's side."""
    image_rows = max(rows, _BOX)
    boxes_per_column = image_rows // _BOX
    image_columns = width + 1 + _BOX * ((boxes + boxes_per_column - 1) // boxes_per_column)
    shorter = min(image_rows, image_columns)
    return image_rows, image_columns, (_MIN_PIXELS + shorter - 1) // shorter


class _Image(NamedTuple):
    """Its size in cells, and the pixels along a cell's side."""

    rows: int
    columns: int
    scale: int


@inlined
def _image_of(spec: Spec) -> _Image:
    rows, columns, scale = layout(spec.width, spec.rows, spec.preview + spec.hold)
    return _Image(rows, columns, scale)


@inlined
def _paint(image: _Image, out: NDArray[np.uint8], row: int, column: int, colour: int) -> None:
    """Fill one cell of the image.

    The loops count by shifting bits out: LLVM would unroll a `range` for long runs, at five times the cost.
    """
    cell_length = 3 * image.scale
    start, lines = (row * image.scale * image.columns + column) * cell_length, (1 << image.scale) - 1
    while lines:
        at, dots = start, (1 << image.scale) - 1
        while dots:
            out[at], out[at + 1], out[at + 2] = colour >> 16, colour >> 8 & 255, colour & 255
            at, dots = at + 3, dots >> 1
        start, lines = start + image.columns * cell_length, lines >> 1


@routine
def _paint_background(spec: Spec, image: _Image, out: NDArray[np.uint8]) -> None:
    out[:] = 0
    for row in range(spec.rows):
        _paint(image, out, row, spec.width, _WALL)
    line_length = 3 * image.scale * image.columns
    for line in range((spec.rows - spec.height) * image.scale):
        for dot in range(spec.width * image.scale):
            out[line * line_length + 3 * dot] = _HIDDEN >> 16  # It is pure red.


@inlined
def _paint_cell(spec: Spec, board: Board, image: _Image, out: NDArray[np.uint8], cell: int) -> None:
    """Paint one of the board's cells, by its index, as it is without the falling piece."""
    row = cell // spec.width
    empty = _HIDDEN if row < spec.rows - spec.height else _EMPTY
    is_filled = np.int64(board.filled[cell >> 6]) >> (cell & 63) & 1
    _paint(image, out, row, cell - row * spec.width, _LOCKED if is_filled else empty)


@routine
def _paint_cells(
    spec: Spec, board: Board, image: _Image, out: NDArray[np.uint8], word: int, bits: int
) -> None:
    """Paint the cells that these bits stand for, in one word of `Board.filled`."""
    while bits:
        _paint_cell(spec, board, image, out, BYTES * word + lowest_bit(bits))
        bits ^= as_int64(1) << lowest_bit(bits)


@routine
def _paint_form(
    spec: Spec, image: _Image, out: NDArray[np.uint8], form: int, bottom_row: int, left: int, colour: int
) -> None:
    for cell in range(spec.cell_count[form]):
        _paint(image, out, bottom_row - spec.cell_y[form, cell], left + spec.cell_x[form, cell], colour)


@inlined
def _paint_falling_piece(spec: Spec, game: GameState, image: _Image, out: NDArray[np.uint8]) -> None:
    if has_piece(game):
        _paint_form(spec, image, out, game.form, spec.rows - 1 - game.y, game.x, _FALLING)


@inlined
def _box_content(spec: Spec, game: GameState, box: int) -> int:
    """A box's piece and colour as one number, which a memo can compare; 0 if the box is empty."""
    if box < spec.preview:
        return as_int64(game.queue[box]) << _COLOUR_BITS | _NEXT
    if game.held == NOTHING_HELD:
        return 0
    return as_int64(game.held) << _COLOUR_BITS | (_HELD if game.can_hold else _HELD_USED)


@inlined
def _paint_box(
    spec: Spec, image: _Image, out: NDArray[np.uint8], box: int, content: int, erase: bool
) -> None:
    """The boxes stand in columns to the right of the wall, each column filled from the top."""
    if content:
        across, down = divmod(box, image.rows // _BOX)
        bottom_row, left = _BOX * down + MAX_SIDE - 1, spec.width + 2 + _BOX * across
        piece, colour = divmod(content, 1 << _COLOUR_BITS)
        _paint_form(spec, image, out, 4 * piece, bottom_row, left, _EMPTY if erase else colour)


@routine
def observe_pixels(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.uint8]
) -> None:
    """In the placement environment too the piece is drawn where it appeared, as nothing else shows it."""
    image = _image_of(spec)
    _paint_background(spec, image, out)
    for word in range(len(board.filled)):
        _paint_cells(spec, board, image, out, word, as_int64(board.filled[word]))
    _paint_falling_piece(spec, game, image, out)
    for box in range(spec.preview + spec.hold):
        _paint_box(spec, image, out, box, _box_content(spec, game, box), False)


def memo_length(rules: Rules) -> int:
    """The memo ends with each box's content."""
    return filled_words(rules) + DRAWN_FIELDS + rules.preview + rules.hold


@routine
def update_pixels(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    scratch: Scratch,
    memo: Memo,
    out: NDArray[np.uint8],
) -> None:
    """As `observe_pixels`, but it paints only what has changed since the last call."""
    image, drawn = _image_of(spec), memo[len(board.filled) :]
    if not drawn[IS_BEGUN]:
        _paint_background(spec, image, out)
        drawn[IS_BEGUN] = True
    for cell in range(spec.cell_count[drawn[FORM]] if drawn[HAS_PIECE] else 0):  # Erase the last piece.
        _paint_cell(spec, board, image, out, drawn[CORNER] + spec.cell_offset[drawn[FORM], cell])
    if not has_same_cells(board, memo):
        for word in range(len(board.filled)):
            _paint_cells(spec, board, image, out, word, take_changes(board, memo, word))
    remember_piece(spec, game, drawn)
    _paint_falling_piece(spec, game, image, out)
    for box in range(spec.preview + spec.hold):
        content = _box_content(spec, game, box)
        if content != drawn[DRAWN_FIELDS + box]:
            _paint_box(spec, image, out, box, drawn[DRAWN_FIELDS + box], True)
            _paint_box(spec, image, out, box, content, False)
            drawn[DRAWN_FIELDS + box] = content
