"""The "board" observation's grid."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.spec import USUAL_CELLS, Spec
from tetris_env.engine.game.state import Board, GameState, has_piece
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.jit.lanes import BYTES, unpack_bits
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch

LOCKED, FALLING = 1, 2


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
def observe_locked(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.uint8]
) -> None:
    write_locked_cells(board, out)


@inlined
def observe_with_piece(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.uint8]
) -> None:
    write_locked_cells(board, out)
    if has_piece(game):
        form, corner = game.form, cell_index(spec, game.x, game.y)
        for cell in range(USUAL_CELLS):
            out[corner + spec.cell_offset[form, cell]] = FALLING
        cell = USUAL_CELLS
        while cell < spec.cell_count[form]:
            out[corner + spec.cell_offset[form, cell]] = FALLING
            cell += 1
