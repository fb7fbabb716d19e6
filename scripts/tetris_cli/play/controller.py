"""Turns presses and releases, which come at any time, into the buttons that each frame holds."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable

from tetris_env import Button

_NONE = Button(0)
_SIDEWAYS, _TURNS = Button.LEFT | Button.RIGHT, Button.CW | Button.CCW

# The earlier presses that a press cannot share a frame with: the engine would take only one of the two,
# or give one to the wrong piece.
_WAITS_FOR = {
    Button.LEFT: _SIDEWAYS | Button.DROP,
    Button.RIGHT: _SIDEWAYS | Button.DROP,
    Button.CW: _TURNS | Button.DROP,
    Button.CCW: _TURNS | Button.DROP,
    Button.DOWN: Button.DOWN | Button.DROP,
    Button.DROP: Button.DOWN | Button.DROP,
    Button.HOLD: ~_NONE,
}


class Controller:
    """Every press becomes a press in some frame, in order, however briefly or closely they came.

    A source is a key, the mouse or a finger. `last` is what the game's last frame held.
    """

    def __init__(self, last: int = 0) -> None:
        self._last = Button(last)
        self._held: dict[Hashable, Button] = {}
        self._events: deque[tuple[Hashable, Button | None]] = deque()  # None is a release

    @property
    def has_presses(self) -> bool:
        """Whether any is still waiting for its frame."""
        return any(button for _, button in self._events)

    def press(self, source: Hashable, button: Button) -> None:
        self._events.append((source, button))

    def release(self, source: Hashable) -> None:
        if self._events:
            self._events.append((source, None))
        else:
            self._held.pop(source, None)

    def release_all(self) -> None:
        self._events.clear()
        self._held.clear()

    def next_frame(self) -> Button:
        pressed = lifted = _NONE
        while self._events:
            source, button = self._events[0]
            if self._held.get(source, _NONE) & pressed:
                break  # However short a tap was, one frame holds it.
            if button is None:
                self._held.pop(source, None)
            elif button & self._last:
                lifted = button  # It is a press only after a frame without it.
                break
            elif pressed & _WAITS_FOR[button]:
                break
            else:
                self._held[source] = button
                pressed |= button
            self._events.popleft()
        self._last = Button(sum(set(self._held.values()))) & ~lifted
        return self._last
