"""An action is an index into the list of moves: every place where keys can lock the piece, with its spin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import SPINS, Placement
from tetris_env.core.action_kinds.base import ActionKind, Position, refuse_unseen_hold
from tetris_env.engine.game.move_list import unpacked, usual_max_moves
from tetris_env.engine.game.moves import apply_move, mask_moves
from tetris_env.engine.jit.compiler import call_kernel
from tetris_env.engine.positions import cells_of
from tetris_env.engine.queries import find_moves
from tetris_env.engine.reports import MOVES_REPORT


def listed_moves(position: Position) -> NDArray[np.int64]:
    """A row for each move, masked or not, with the fields of the engine's `Move`."""
    _, specs, state, scratch = position
    count = call_kernel(find_moves, specs, state, scratch)
    codes: Any = scratch["drops"]["moves"]["listed"][0, :count]
    return np.array(unpacked(codes), np.int64).T


def _decode(position: Position, actions: Sequence[int]) -> list[Placement]:
    rules, specs, listed, placements = position.rules, position.specs, listed_moves(position).tolist(), []
    if not listed:
        raise ValueError("No piece is falling, so an action stands for no move.")
    for action in actions:
        holds, form, x, y, spin = listed[action % len(listed)]
        cells = cells_of(specs[0], form, x, y)
        placements.append(Placement(action, rules.piece_names[form // 4], cells, SPINS[spin], bool(holds)))
    return placements


KIND = ActionKind(
    name="moves",
    count=usual_max_moves,
    decode=_decode,
    apply=apply_move,
    write_mask=mask_moves,
    steers=False,
    lists_moves=True,
    report=MOVES_REPORT,
    reports_illegal=True,
    check_rules=lambda rules: refuse_unseen_hold(rules, "moves"),
)
