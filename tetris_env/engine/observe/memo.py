"""What an observation keeps of a game between steps, so as not to compute it again.

Nothing tells a memo that its game has changed. It holds a copy of all that it was computed from, and is
compared with the game at every use, so it cannot go stale. It starts as zeros.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState, has_piece
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch

Memo = NDArray[np.int64]
"""One game's memo. It begins with a copy of `Board.filled`."""
# What follows the cells in the memo of a picture: whether it has been drawn at all, and its falling piece.
IS_BEGUN, HAS_PIECE, FORM, CORNER, DRAWN_FIELDS = range(5)

Observe = Callable[[Spec, StepParams, GameState, Board, Scratch, NDArray[Any]], None]
ObserveWithMemo = Callable[[Spec, StepParams, GameState, Board, Scratch, Memo, NDArray[Any]], None]


@functools.cache
def without_memo(observe: Observe) -> ObserveWithMemo:
    def observe_anew(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        memo: Memo,
        out: NDArray[Any],
    ) -> None:
        observe(spec, params, game, board, scratch, out)

    # The cache tells kernels apart by these names.
    observe_anew.__name__ = observe.__name__
    observe_anew.__qualname__ = f"{observe.__module__}.{observe.__qualname__}.anew"
    return inlined(observe_anew)


@inlined
def has_same_cells(board: Board, memo: Memo) -> bool:
    difference = np.int64(0)
    for word in range(len(board.filled)):
        difference |= memo[word] ^ np.int64(board.filled[word])
    return bool(difference == 0)


@inlined
def remember_cells(board: Board, memo: Memo) -> None:
    for word in range(len(board.filled)):
        memo[word] = np.int64(board.filled[word])


@inlined
def remember_piece(spec: Spec, game: GameState, drawn: Memo) -> None:
    """Note where the falling piece is drawn. `drawn` is the part of a picture's memo after the cells."""
    drawn[HAS_PIECE], drawn[FORM], drawn[CORNER] = (
        has_piece(game),
        game.form,
        cell_index(spec, game.x, game.y),
    )


@inlined
def take_changes(board: Board, memo: Memo, word: int) -> int:
    """Update one word of the memo's cells, and return a bit for each cell that has changed."""
    changes = memo[word] ^ np.int64(board.filled[word])
    memo[word] ^= changes
    return int(changes)
