"""What every kind of action tells the step."""

from typing import NamedTuple


class Applied(NamedTuple):
    locks: bool
    """The piece is to lock where it now is."""
    illegal: bool
    """The mask was false for the action. Only some kinds report it."""
