"""The limits of the handling, which flags, the settings screen and the profile share."""

import contextlib
import math
import reprlib

INSTANT = "instant"
HIGHEST_RATE = 1_000
LONGEST_REPEAT_DELAY = 5_000
USUAL_REPEAT_DELAY, USUAL_REPEAT_RATE = 170, 30


def checked_rate(name: str, value: object) -> float:
    """So many a second, as a number or as text. Instant is infinite."""
    text = str(value).strip().lower()
    if text == INSTANT:
        return math.inf
    with contextlib.suppress(ValueError):
        if 1 <= int(text) <= HIGHEST_RATE:
            return int(text)
    raise ValueError(
        f"{name} must be a whole number from 1 to {HIGHEST_RATE:,}, or {INSTANT}; got {reprlib.repr(value)}."
    )
