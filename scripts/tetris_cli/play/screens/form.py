"""A screen of fields, which the arrow keys or the mouse change."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable

from tetris_cli.play.repeats import Repeats
from tetris_cli.play.screens.orders import Adjust
from tetris_cli.play.session import Session

STEPS = {"left": -1, "right": 1}
MOVES = {"up": -1, "down": 1}


class Form(ABC):
    repeating: tuple[str, ...] = ()
    """The fields whose arrows repeat while they are held."""

    def __init__(self, session: Session, repeats: Repeats) -> None:
        self.session = session
        self._repeats = repeats
        self.selected = self.row_names()[0]

    @abstractmethod
    def row_names(self) -> list[str]: ...

    @abstractmethod
    def change(self, change: Adjust) -> None: ...

    def arrow(self, direction: str, source: Hashable) -> None:
        if direction in STEPS:
            self.adjust(Adjust(self.selected, STEPS[direction]), source)
        else:
            names = self.row_names()
            self.selected = names[(names.index(self.selected) + MOVES[direction]) % len(names)]

    def adjust(self, change: Adjust, source: Hashable) -> None:
        if change.field in self.row_names():  # A click can be for a row that has just gone.
            self.selected = change.field
            self.change(change)
            if change.field in self.repeating:
                self._repeats.hold(source, lambda: self.change(change))
