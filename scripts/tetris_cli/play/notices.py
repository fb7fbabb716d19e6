"""Warnings, which the window shows for a while."""

from tetris_cli.messages import print_warning

SHOWN_MS = 8_000


class Notices:
    def __init__(self) -> None:
        self.text = ""
        self._left_ms = 0.0

    def warn(self, summary: str, detail: str) -> None:
        """The window gets the summary, and the terminal the detail, where paths can be read and copied."""
        self.text, self._left_ms = summary, SHOWN_MS
        print_warning(detail)

    def advance(self, ms: float) -> None:
        self._left_ms -= ms
        if self._left_ms <= 0:
            self.text = ""
