"""What an observation keeps of a game between steps, so as not to compute it again.

Nothing tells a memo that its game has changed. It holds a copy of all that it was computed from, and is
compared with the game at every use, so it cannot go stale. It starts as zeros.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch

Memo = NDArray[np.int64]
"""Of one game. It begins with a copy of `Board.filled`."""
# What follows the cells in the memo of a picture: the piece that was drawn in it.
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
def take_changes(board: Board, memo: Memo, word: int) -> int:
    """A bit for each of a word's cells that is not as the memo had it. The memo then has it as it is."""
    changes = memo[word] ^ np.int64(board.filled[word])
    memo[word] ^= changes
    return int(changes)
