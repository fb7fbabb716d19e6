"""Keys by their position, named after what a US layout prints there.

Neither Caps Lock nor another layout moves them.
"""

from __future__ import annotations

import string
from collections.abc import Mapping

from tetris_env.render.backend import pygame

_PUNCTUATION = {
    "-": "minus",
    "=": "equals",
    "[": "leftbracket",
    "]": "rightbracket",
    "\\": "backslash",
    ";": "semicolon",
    "'": "apostrophe",
    "`": "grave",
    ",": "comma",
    ".": "period",
    "/": "slash",
}
_MODIFIERS = ("lshift", "rshift", "lctrl", "rctrl", "lalt", "ralt")
_NAMES = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *(f"kp_{name}" for name in (*string.digits, "enter", "plus", "minus", "multiply", "divide", "period")),
    *("left", "right", "up", "down", "space", "enter", "tab", "esc", "backspace"),
    *("insert", "delete", "home", "end", "pageup", "pagedown"),
    *_MODIFIERS,
    *_PUNCTUATION.values(),
)
_SDL_NAMES = {"enter": "return", "esc": "escape"}
_OTHER_SPELLINGS = {sdl: ours for ours, sdl in _SDL_NAMES.items()} | _PUNCTUATION
_SIGNS = {name: sign for sign, name in _PUNCTUATION.items()}

SCANCODES: Mapping[str, int] = {
    name: getattr(pygame, f"KSCAN_{_SDL_NAMES.get(name, name).upper()}") for name in _NAMES
}
_BY_SCANCODE = {scancode: name for name, scancode in SCANCODES.items()}
_BY_KEYCODE = {
    getattr(pygame, f"K_{name if len(name) == 1 else _SDL_NAMES.get(name, name).upper()}", None): name
    for name in _NAMES
}


def key_of(event: pygame.event.Event) -> str | None:
    """The key of a key event. Some on-screen keyboards send no position, and then the symbol decides."""
    scancode = getattr(event, "scancode", 0)
    key = _BY_SCANCODE.get(scancode) if scancode else _BY_KEYCODE.get(event.key)
    switches_windows = key == "tab" and getattr(event, "mod", 0) & (pygame.KMOD_ALT | pygame.KMOD_META)
    return None if switches_windows and event.type == pygame.KEYDOWN else key


def key_name(spelling: object) -> str:
    """Our spelling of a key as someone typed it. It is in `SCANCODES` if there is such a key."""
    name = str(spelling).strip().lower()
    return _OTHER_SPELLINGS.get(name, name).replace("-", "_")


def key_label(name: str) -> str:
    """What to print on the key's cap."""
    if name in _MODIFIERS:
        return name[1:].title()
    return _SIGNS.get(name) or name.replace("kp_", "pad ").title()
