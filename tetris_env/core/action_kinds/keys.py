"""An action is one key."""

from tetris_env.actions import Action
from tetris_env.core.action_kinds.base import ActionKind
from tetris_env.engine.airborne import move_in_the_air
from tetris_env.engine.game.keys import apply_key, mask_keys

KIND = ActionKind(
    name="keys",
    count=lambda rules: len(Action) if rules.hold else len(Action) - 1,
    decode=lambda position, actions: list(map(Action, actions)),
    apply=apply_key,
    write_mask=mask_keys,
    steers=True,
    fast_path=move_in_the_air,
    can_have_count=lambda count: count <= len(Action),
)
