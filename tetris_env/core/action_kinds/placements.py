"""An action is one straight drop: `orientation * width + column`, and `4 * width` more to hold first."""

from collections.abc import Sequence

from tetris_env.actions import Action, Placement
from tetris_env.core.action_kinds.base import ActionKind, Position, refuse_unseen_hold
from tetris_env.engine.game.drops import group_count
from tetris_env.engine.game.placements import apply_placement, mask_placements
from tetris_env.engine.jit.compiler import call_kernel
from tetris_env.engine.positions import cells_of
from tetris_env.engine.queries import find_landing


def _decode(position: Position, actions: Sequence[int]) -> list[Placement]:
    rules, specs, state, _ = position
    placements = []
    for action in actions:
        form, x, y, holds = call_kernel(find_landing, specs, state, action)
        cells = cells_of(specs[0], form, x, y)
        placements.append(Placement(action, rules.piece_names[form // 4], cells, "none", bool(holds)))
    return placements


KIND = ActionKind(
    name="placements",
    count=lambda rules: group_count(rules.hold) * rules.width,
    decode=_decode,
    apply=apply_placement,
    write_mask=mask_placements,
    steers=False,
    reports_illegal=True,
    check_rules=lambda rules: refuse_unseen_hold(rules, "placements"),
    can_have_count=lambda count: count > len(Action),  # The narrowest board has 16.
)
