"""The player's settings: those that are remembered, under those that flags and the config file give."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from tetris_cli.play.bindings import DEFAULT_BINDINGS, Bindings, Command, bindings_from
from tetris_cli.play.pace import Handling
from tetris_cli.play.rates import INSTANT, LONGEST_REPEAT_DELAY, checked_rate
from tetris_env import Rules
from tetris_env.support.checks import flag, whole_number

HANDLING = tuple(field.name for field in fields(Handling))
LARGEST_WINDOW = 100_000


@dataclass(frozen=True)
class Settings:
    """Of the ghost, the guide line and the handling, `None` is as the theme or the timing has it."""

    sound: bool = True
    countdown: bool = True
    hint: bool = False
    ghost: bool | None = None
    guide_line: bool | None = None
    show_hidden: bool = False
    fullscreen: bool = False
    repeat_delay: int | None = None
    repeat_rate: float | None = None
    soft_drop_rate: float | None = None
    window: tuple[int, int] | None = None
    """Its size, once the player has chosen one."""
    keys: Mapping[str, Any] | None = None
    """As a `[keys]` table."""


class Preferences:
    """What the player changes in the window is remembered, and beats a flag until the window closes."""

    def __init__(
        self, remembered: Settings, given: Mapping[str, Any], remember: Callable[[dict[str, Any]], None]
    ) -> None:
        self._remembered, self._given, self._remember = remembered, dict(given), remember
        self._given_keys = self._given.pop("keys", {})
        self.bindings = bindings_from(self._given_keys, self._remembered_bindings())
        self.current = replace(remembered, **self._given)

    def change(self, **changes: Any) -> None:
        self._remembered, self.current = (
            replace(self._remembered, **changes),
            replace(self.current, **changes),
        )
        self._given = {name: value for name, value in self._given.items() if name not in changes}
        self._remember(changes)

    def rebind(self, command: Command, keys: list[str]) -> None:
        """The keys leave the commands that had them. Those of the config file are not remembered."""
        self.bindings = bindings_from({command: keys}, self.bindings)
        own = bindings_from({command: keys}, self._remembered_bindings())
        self.change(keys={str(each): list(own[each]) for each in own if own[each] != DEFAULT_BINDINGS[each]})

    def reset_keys(self) -> None:
        self.bindings = bindings_from(self._given_keys)
        self.change(keys=None)

    def handling(self, rules: Rules) -> Handling:
        """Rules with a timing of their own, such as `nes`, yield only to flags."""
        values = vars(self.current) if rules.timing is None else self._given
        return Handling(*map(values.get, HANDLING))

    def _remembered_bindings(self) -> Bindings:
        return bindings_from(self._remembered.keys or {})


def settings_fields(settings: Settings) -> dict[str, Any]:
    """Plain data, with only what the player has changed."""
    changed = {name: value for name, value in vars(settings).items() if value != getattr(Settings, name)}
    return {name: INSTANT if value == math.inf else value for name, value in changed.items()}


def read_settings(stored: Mapping[str, Any]) -> Settings:
    """A setting of a later release is passed over."""
    stored = {name.strip().lower().replace("-", "_"): value for name, value in stored.items()}
    readers: dict[str, Callable[[str, Any], Any]] = {
        **dict.fromkeys(vars(Settings()), flag),
        "repeat_delay": lambda name, value: whole_number(name, value, 0, LONGEST_REPEAT_DELAY),
        "repeat_rate": checked_rate,
        "soft_drop_rate": checked_rate,
        "window": _read_window,
        "keys": _read_keys,
    }
    return Settings(**{k: read(k, stored[k]) for k, read in readers.items() if stored.get(k) is not None})


def _read_window(name: str, size: object) -> tuple[int, ...]:
    if not isinstance(size, list) or len(size) != 2:
        raise ValueError(f"{name} must be a width and a height; got {reprlib.repr(size)}.")
    return tuple(whole_number("A side of the window", side, 1, LARGEST_WINDOW) for side in size)


def _read_keys(name: str, table: object) -> Mapping[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"{name} must be an object; got {reprlib.repr(table)}.")
    bindings_from(table)
    return table
