"""What a click on the screen can ask for."""

from typing import NamedTuple

from tetris_cli.play.bindings import Command


class Adjust(NamedTuple):
    """One click on a field's left (-1) or right (1) arrow."""

    field: str
    step: int


class KeySlot(NamedTuple):
    """The place of one of a command's keys, on the settings screen."""

    command: Command
    place: int


Order = Command | Adjust | KeySlot | None
"""`None` is a place that takes a click and does nothing."""
