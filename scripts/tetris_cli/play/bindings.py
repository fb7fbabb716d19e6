"""The game's commands, and the keys that give them."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from enum import StrEnum, auto

from tetris_cli.arcade.keys import SCANCODES, key_name
from tetris_env import Button
from tetris_env.support.checks import choose, nearest_hint


class Command(StrEnum):
    LEFT = auto()
    RIGHT = auto()
    TURN = auto()
    TURN_BACK = auto()
    DOWN = auto()
    DROP = auto()
    HOLD = auto()
    START = auto()
    PAUSE = auto()
    NEW = auto()
    YES = auto()
    MENU = auto()
    SOUND = auto()
    HINT = auto()
    AGENT = auto()
    GHOST = auto()
    GUIDE_LINE = auto()
    HIDDEN_ROWS = auto()
    SETTINGS = auto()
    RESULTS = auto()
    REPLAY = auto()
    FULLSCREEN = auto()
    QUIT = auto()


LABELS = {command: command.replace("_", " ").capitalize() for command in Command} | {
    Command.NEW: "New game",
    Command.AGENT: "Agent plays",
    Command.RESULTS: "Best results",
    Command.FULLSCREEN: "Full screen",
}
"""The one name that each command has on the screen."""

BUTTONS = {
    Command.LEFT: Button.LEFT,
    Command.RIGHT: Button.RIGHT,
    Command.TURN: Button.CW,
    Command.TURN_BACK: Button.CCW,
    Command.DOWN: Button.DOWN,
    Command.DROP: Button.DROP,
    Command.HOLD: Button.HOLD,
}
"""The commands that steer the piece."""

Bindings = Mapping[Command, tuple[str, ...]]

DEFAULT_BINDINGS: Bindings = {
    Command.LEFT: ("left", "a"),
    Command.RIGHT: ("right", "d"),
    Command.TURN: ("up", "x", "w"),
    Command.TURN_BACK: ("z",),
    Command.DOWN: ("down", "s"),
    Command.DROP: ("space",),
    Command.HOLD: ("c", "lshift", "rshift"),
    Command.START: ("enter", "kp_enter"),
    Command.PAUSE: ("p", "r"),
    Command.NEW: ("n",),
    Command.YES: ("y",),
    Command.MENU: ("b",),
    Command.SOUND: ("m",),
    Command.HINT: ("h",),
    Command.AGENT: ("tab",),
    Command.GHOST: ("g",),
    Command.GUIDE_LINE: ("l",),
    Command.HIDDEN_ROWS: ("v",),
    Command.SETTINGS: ("o",),
    Command.RESULTS: ("t",),
    Command.REPLAY: ("e",),
    Command.FULLSCREEN: ("f11",),
    Command.QUIT: ("esc",),
}


def bindings_from(table: Mapping[str, object], base: Bindings = DEFAULT_BINDINGS) -> Bindings:
    """The bindings, changed by a ``[keys]`` table. A key given to one command leaves the one that had it."""
    chosen: dict[Command, tuple[str, ...]] = {}
    owners: dict[str, Command] = {}
    for name, value in table.items():
        command = Command(choose("A command in [keys]", name, map(str, Command)))
        spellings = value if isinstance(value, list) else [value]
        keys = [key for spelling in spellings for key in _keys_named(spelling, command)]
        chosen[command] = tuple(dict.fromkeys(keys))
        for key in keys:
            if owners.setdefault(key, command) != command:
                raise ValueError(f"[keys] gives {key!r} to both {owners[key]} and {command}.")
    return {
        command: chosen.get(command, tuple(key for key in keys if key not in owners))
        for command, keys in base.items()
    }


def _keys_named(spelling: object, command: Command) -> tuple[str, ...]:
    name = key_name(spelling)
    if name in ("shift", "ctrl", "alt"):  # as the window writes either of the two
        return f"l{name}", f"r{name}"
    if name not in SCANCODES:
        raise ValueError(
            f"[keys] gives {command} the unknown key {reprlib.repr(spelling)}. Keys are letters, digits and "
            f"names such as left, space, enter, lshift, comma, f1 or kp_4.{nearest_hint(name, SCANCODES)}"
        )
    return (name,)
