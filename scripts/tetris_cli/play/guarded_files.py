"""What happens when one of the game's files cannot be read or written: a notice, and nothing is lost."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tetris_cli.play.notices import Notices
from tetris_env.support.files import NewerVersionError

Contents = TypeVar("Contents")


class GuardedFiles:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._untouchable: set[Path] = set()  # we could neither read them nor move them aside
        self._failing: set[Path] = set()

    def read(self, path: Path, read: Callable[[Path], Contents]) -> Contents | None:
        if path in self._untouchable:
            return None
        try:
            return read(path)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except NewerVersionError as error:
            self.keep_aside(path, "newer", str(error))
        except ValueError as error:
            self.keep_aside(path, "damaged", str(error))
        except OSError as error:
            self._leave_alone(path, f"{path} cannot be read: {error.strerror}.")
        return None

    def keep_aside(self, path: Path, label: str, reason: str) -> None:
        names = (path.with_name(f"{path.name}.{label}-{number}") for number in itertools.count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        try:
            path.rename(aside)
        except OSError:
            self._leave_alone(path, reason)
        else:
            self._notices.warn(
                f"A {label} file was kept aside: see the terminal", f"{reason} It is kept as {aside}."
            )

    def _leave_alone(self, path: Path, reason: str) -> None:
        self._untouchable.add(path)
        self._notices.warn(
            "Not saving: see the terminal", f"{reason} It stays as it is, and nothing is saved there."
        )

    def write(self, path: Path, write: Callable[[], None]) -> None:
        if path in self._untouchable:
            return
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write()
        except OSError as error:
            if path not in self._failing:
                self._notices.warn(
                    f"Cannot save: {error.strerror}",
                    f"cannot save to {path}: {error.strerror}. The game goes on.",
                )
            self._failing.add(path)
        else:
            self._failing.discard(path)
