"""Three, two, one."""

import math

COUNTS = 3
COUNT_MS = 600


class Countdown:
    def __init__(self, on: bool) -> None:
        self._left_ms: float = COUNTS * COUNT_MS * on
        self._announced = 0

    @property
    def number(self) -> int:
        return math.ceil(self._left_ms / COUNT_MS)

    @property
    def is_over(self) -> bool:
        return not self._left_ms

    def advance(self, ms: float) -> bool:
        """Return whether a new number has come up."""
        self._left_ms = max(0.0, self._left_ms - ms)
        before, self._announced = self._announced, self.number
        return self.number not in (0, before)
