"""One player of a match as numbers from -1 to 1: the start of "features", and then the `STATUS`."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.observe.features import features_length, write_stack_and_pieces
from tetris_env.rules import Rules
from tetris_env.rules.attack import LONGEST_COMBO

STATUS = ("pending", "combo", "back_to_back")
"""The fields of `GameState` that a match adds to its observations, and the last numbers of a summary."""


def summary_length(rules: Rules) -> int:
    return features_length(rules, steers=False, action_count=0) + len(STATUS)


def summary_parts(rules: Rules) -> dict[str, list[int]]:
    """The indices of some parts of a summary, by name. Without hold, "held" has none."""
    length, pieces = summary_length(rules), len(rules.piece_names)
    piece = length - len(STATUS) - pieces
    return {
        "stack_height": [rules.width],
        "held": list(range(piece - pieces * rules.hold, piece)),
        "piece": list(range(piece, piece + pieces)),
        "status": list(range(piece + pieces, length)),
    }


@inlined
def write_summary(spec: Spec, game: GameState, board: Board, out: NDArray[np.float32]) -> None:
    at = write_stack_and_pieces(spec, game, board, out)
    out[at] = min(game.pending / spec.rows, 1.0)
    out[at + 1] = min(game.combo / LONGEST_COMBO, 1.0)
    out[at + 2] = game.back_to_back
