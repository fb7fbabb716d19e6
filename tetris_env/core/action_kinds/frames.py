"""An action is the sum of the buttons that are held for one frame."""

from tetris_env.actions import Button
from tetris_env.core.action_kinds.base import ActionKind
from tetris_env.engine.game.frames import apply_frame, mask_frames
from tetris_env.engine.idle_frames import count_idle_frame
from tetris_env.engine.reports import report_with_timers
from tetris_env.rules import Rules


def _count(rules: Rules) -> int:
    highest = Button.HOLD if rules.hold else Button.DROP if rules.resolved_timing.hard_drop else Button.CCW
    return 2 * int(highest)


KIND = ActionKind(
    name="frames",
    count=_count,
    decode=lambda position, actions: list(map(Button, actions)),
    apply=apply_frame,
    write_mask=mask_frames,
    steers=True,
    by_frames=True,
    fast_path=count_idle_frame,
    extend_report=report_with_timers,
)
