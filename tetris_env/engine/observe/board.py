"""The "board" observation's grid."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.spec import USUAL_CELLS, Spec
from tetris_env.engine.game.state import Board, GameState, filled_words, has_piece
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.jit.lanes import BYTES, unpack_bits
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

LOCKED, FALLING = 1, 2
FEWEST_CELLS_UPDATED = 2_000
"""Writing a smaller grid whole is quicker than finding its changes."""


@inlined
def write_locked_cells(board: Board, out: NDArray[np.uint8]) -> None:
    count = len(out)
    if count < BYTES:
        for cell in range(count):
            out[cell] = board.cells[cell] != 0
        return
    word = 0
    while BYTES * (word + 1) <= count:
        unpack_bits(out, BYTES * word, board.filled[word])
        word += 1
    left = count % BYTES
    if left:  # The last cells go with the end of the word before, written again.
        before, last = board.filled[word - 1], board.filled[word]
        unpack_bits(out, count - BYTES, before >> np.uint64(left) | last << np.uint64(BYTES - left))


@inlined
def _write_word(board: Board, out: NDArray[np.uint8], word: int) -> None:
    if BYTES * (word + 1) <= len(out):
        unpack_bits(out, BYTES * word, board.filled[word])
    else:
        for cell in range(BYTES * word, len(out)):
            out[cell] = board.cells[cell] != 0


@inlined
def observe_locked(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.uint8]
) -> None:
    write_locked_cells(board, out)


@inlined
def _write_form(spec: Spec, out: NDArray[np.uint8], form: int, corner: int, value: int) -> None:
    for cell in range(USUAL_CELLS):
        out[corner + spec.cell_offset[form, cell]] = value
    cell = USUAL_CELLS
    while cell < spec.cell_count[form]:
        out[corner + spec.cell_offset[form, cell]] = value
        cell += 1


@inlined
def observe_with_piece(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.uint8]
) -> None:
    write_locked_cells(board, out)
    if has_piece(game):
        _write_form(spec, out, game.form, cell_index(spec, game.x, game.y), FALLING)


def memo_length(rules: Rules) -> int:
    return filled_words(rules) + DRAWN_FIELDS


@inlined
def update_locked(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    scratch: Scratch,
    memo: Memo,
    out: NDArray[np.uint8],
) -> None:
    """As `observe_locked`, but it writes only the cells that have changed since the last call."""
    if not memo[len(board.filled) + IS_BEGUN]:
        memo[len(board.filled) + IS_BEGUN] = True
        out[:] = 0
    if not has_same_cells(board, memo):
        for word in range(len(board.filled)):
            if take_changes(board, memo, word):
                _write_word(board, out, word)


@inlined
def update_with_piece(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    scratch: Scratch,
    memo: Memo,
    out: NDArray[np.uint8],
) -> None:
    drawn = memo[len(board.filled) :]
    if drawn[HAS_PIECE]:
        _write_form(spec, out, drawn[FORM], drawn[CORNER], 0)
    update_locked(spec, params, game, board, scratch, memo, out)
    remember_piece(spec, game, drawn)
    if drawn[HAS_PIECE]:
        _write_form(spec, out, drawn[FORM], drawn[CORNER], FALLING)
