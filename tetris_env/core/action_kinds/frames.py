"""An action is the sum of the buttons that are held for one frame."""

from tetris_env.actions import Button, button_sums
from tetris_env.core.action_kinds.base import ActionKind
from tetris_env.engine.game.frames import apply_frame, mask_frames
from tetris_env.engine.idle_frames import count_idle_frame
from tetris_env.engine.reports import FRAMES_REPORT

KIND = ActionKind(
    name="frames",
    count=button_sums,
    decode=lambda position, actions: list(map(Button, actions)),
    apply=apply_frame,
    write_mask=mask_frames,
    steers=True,
    by_frames=True,
    fast_path=count_idle_frame,
    report=FRAMES_REPORT,
)
