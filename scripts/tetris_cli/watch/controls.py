"""What a spectator can ask for, and by which keys."""

from enum import Enum, auto


class Control(Enum):
    PAUSE = auto()
    STEP = auto()
    SLOWER = auto()
    FASTER = auto()
    FULL_SCREEN = auto()
    QUIT = auto()
    OVERLAY = auto()
    AGAIN = auto()
    STEP_BACK = auto()
    BACK = auto()
    FORWARD = auto()
    START = auto()
    END = auto()
    TIMELINE = auto()


SKIP_SECONDS = 5

KEYS = {
    Control.PAUSE: ("space", "p"),
    Control.STEP: ("right", "period"),
    Control.SLOWER: ("down", "minus", "kp_minus"),
    Control.FASTER: ("up", "equals", "kp_plus"),
    Control.FULL_SCREEN: ("f11",),
    Control.QUIT: ("esc",),
}
AGENT_KEYS = KEYS | {Control.OVERLAY: ("o",), Control.AGAIN: ("n",)}
REPLAY_KEYS = KEYS | {
    Control.STEP_BACK: ("left", "comma"),
    Control.BACK: ("j", "pageup"),
    Control.FORWARD: ("l", "pagedown"),
    Control.START: ("home", "n"),
    Control.END: ("end",),
}
