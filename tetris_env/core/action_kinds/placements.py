"""An action is one straight drop: `orientation * width + column`, and `4 * width` more to hold first."""

from tetris_env.actions import Action, Placement
from tetris_env.core.action_kinds.base import ActionKind
from tetris_env.engine.game.drops import group_count
from tetris_env.engine.game.placements import apply_placement, mask_placements
from tetris_env.engine.game.state import State
from tetris_env.engine.game.tables import build_spec
from tetris_env.engine.jit.compiler import call_kernel
from tetris_env.engine.positions import cells_of
from tetris_env.engine.queries import find_landing
from tetris_env.rules import Rules


def _decode(rules: Rules, state: State, action: int) -> Placement:
    specs = build_spec(rules)
    form, x, y, holds = call_kernel(find_landing, specs, state, action)
    return Placement(
        action, rules.piece_names[form // 4], cells_of(specs[0], form, x, y), "none", bool(holds)
    )


def _check_rules(rules: Rules) -> None:
    if rules.hold and not rules.preview:
        raise ValueError(
            "hold with preview=0 cannot be played by placements, as the mask would reveal the unseen "
            "piece. Set preview to 1 or more, or hold to false."
        )


KIND = ActionKind(
    name="placements",
    count=lambda rules: group_count(rules.hold) * rules.width,
    decode=_decode,
    apply=apply_placement,
    write_mask=mask_placements,
    steers=False,
    reports_illegal=True,
    check_rules=_check_rules,
    can_have_count=lambda count: count > len(Action),  # The narrowest board has 16.
)
