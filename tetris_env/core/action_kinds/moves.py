"""An action is an index into the list of moves: every place where keys can lock the piece, with its spin."""

from collections.abc import Sequence

from tetris_env.actions import SPINS, Placement
from tetris_env.core.action_kinds.base import ActionKind, Position, refuse_unseen_hold
from tetris_env.engine.game.move_list import unpacked, usual_max_moves
from tetris_env.engine.game.moves import apply_move, mask_moves
from tetris_env.engine.jit.compiler import call_kernel
from tetris_env.engine.positions import cells_of
from tetris_env.engine.queries import find_moves
from tetris_env.engine.reports import report_with_moves


def _decode(position: Position, actions: Sequence[int]) -> list[Placement]:
    rules, specs, state, scratch = position
    count = call_kernel(find_moves, specs, state, scratch)
    if not count:
        raise ValueError("The game is over, so an action stands for no move.")
    listed, placements = scratch["drops"]["moves"]["listed"][0, :count].tolist(), []
    for action in actions:
        holds, form, x, y, spin = unpacked(listed[action % count])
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
    extend_report=report_with_moves,
    reports_illegal=True,
    check_rules=lambda rules: refuse_unseen_hold(rules, "moves"),
)
