"""Showing text that came from a user, such as a file's name."""

import re

# Control codes, marks that reorder a line, and what cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Return one line in which such characters are spelled out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def shortened(text: object, length: int) -> str:
    """Return `printable(text)`, without its middle if it is longer than this."""
    line, half = printable(text), (length - 3) // 2
    return line if len(line) <= length else f"{line[:half]}...{line[-half:]}"
