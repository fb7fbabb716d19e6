"""The kinds of action, each with its environment id, and what their actions stand for."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import NamedTuple

from tetris_env.rules import Rules
from tetris_env.rules.shapes import Shape


class Registration(NamedTuple):
    """How Gymnasium makes the environment of an action kind."""

    env_id: str
    max_episode_steps: int
    env_class: str = "TetrisEnv"
    vector_class: str = "TetrisVectorEnv"


ACTION_KINDS: Mapping[str, Registration] = {
    "keys": Registration("BigTetris-v0", 20_000, "BigTetrisEnv", "BigTetrisVectorEnv"),
    "placements": Registration(
        "BigTetris-Placement-v0", 5_000, "BigTetrisPlacementEnv", "BigTetrisPlacementVectorEnv"
    ),
    "moves": Registration("BigTetris-Moves-v0", 5_000, "BigTetrisMovesEnv", "BigTetrisMovesVectorEnv"),
    "frames": Registration("BigTetris-Frames-v0", 216_000, "BigTetrisFramesEnv", "BigTetrisFramesVectorEnv"),
}
"""Each is defined by the file of its name in `core/action_kinds`, which is imported only when it is used."""

VERSUS = Registration("BigTetris-Versus-v0", 5_000, "BigTetrisVersusEnv", "BigTetrisVersusVectorEnv")
"""One seat of a match, by moves or by placements. Its classes are in `versus/`."""


MOVES_ATTRIBUTE = "bigtetris_moves"
"""An action space of moves has this attribute, with the keywords that shape its list. A model that stores
its space can thus be told from one that was made for as many placements."""

FRAMES_ATTRIBUTE = "bigtetris_frames"
"""An action space of frames has this attribute, for the same reason."""

TIMERS = (
    *("frames_per_row", "fall_wait", "shift_wait", "leftward", "soft_drop_wait", "dropping"),
    *("lock_wait", "restarts", "entry_wait", "start_wait", "cycle"),
)
"""By frames, the entries of an observation's "timers"."""

SPINS = ("none", "mini", "full")
"""The labels of a lock, by their numbers in observations and in `info`."""


class Action(IntEnum):
    """One key press. `HOLD` is in the action space only where the rules have `hold`."""

    NOOP = 0
    LEFT = 1
    RIGHT = 2
    ROTATE_CW = 3
    ROTATE_CCW = 4
    SOFT_DROP = 5
    HARD_DROP = 6
    HOLD = 7


class Button(IntFlag):
    """By frames, an action is the sum of the buttons that are held."""

    LEFT = 1
    RIGHT = 2
    DOWN = 4
    CW = 8
    CCW = 16
    DROP = 32
    HOLD = 64


def button_sums(rules: Rules) -> int:
    """How many actions there are by frames."""
    highest = Button.HOLD if rules.hold else Button.DROP if rules.resolved_timing.hard_drop else Button.CCW
    return 2 * int(highest)


@dataclass(frozen=True)
class Placement:
    """Where an action locks a piece."""

    action: int
    piece: str
    """Its letter."""
    cells: Shape
    """The (row, column) of each cell, before any row is removed."""
    spin: str
    """One of "none", "mini" or "full". A straight drop is never a spin."""
    hold: bool
    """Whether the action holds first, and so places the piece that the hold brings."""
