"""The first screen's arrows, which repeat while they are held."""

from __future__ import annotations

from collections.abc import Callable, Hashable

DELAY_MS = 350
INTERVAL_MS = 40


class Repeats:
    """Only the latest of the held keys and buttons repeats."""

    def __init__(self) -> None:
        self._held: dict[Hashable, Callable[[], None]] = {}
        self._wait_ms = 0.0

    def __bool__(self) -> bool:
        return bool(self._held)

    def hold(self, source: Hashable, act: Callable[[], None]) -> None:
        self.release(source)
        self._held[source], self._wait_ms = act, DELAY_MS

    def release(self, source: Hashable) -> None:
        self._held.pop(source, None)

    def release_all(self) -> None:
        self._held.clear()

    def advance(self, ms: float) -> None:
        self._wait_ms -= ms
        while self._held and self._wait_ms <= 0:
            self._wait_ms += INTERVAL_MS
            next(reversed(self._held.values()))()
