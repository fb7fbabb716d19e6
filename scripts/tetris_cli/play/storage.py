"""Where saves and the profile are kept, and what happens when one cannot be read or written."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import platformdirs

from tetris_cli.play.match import Match
from tetris_cli.play.menu import Choice
from tetris_cli.play.notices import Notices
from tetris_cli.play.profile import Profile, read_profile, rules_key, write_profile
from tetris_cli.play.saves import read_save, write_save
from tetris_env import Rules
from tetris_env.support.files import NewerVersionError

Contents = TypeVar("Contents")


def data_folder() -> Path:
    return platformdirs.user_data_path("bigtetris", appauthor=False)


class Storage:
    """Never raises over a file: trouble becomes a notice, and the game goes on.

    Without a ``folder`` nothing is read or written. ``save_file`` takes the place of the folder's saves,
    for any rules but while it holds an unfinished game of other rules.
    """

    def __init__(self, folder: Path | None, save_file: Path | None, notices: Notices) -> None:
        self._folder = folder
        self._save_file = save_file
        self._notices = notices
        self._untouchable: set[Path] = set()  # we could neither read them nor move them aside
        self._failing: set[Path] = set()
        named = None if save_file is None else self._read_unfinished(save_file)
        self.rules_in_save_file = None if named is None else named.rules
        self.profile = (folder and self._read(folder / "profile.json", read_profile)) or Profile()

    def load(self, rules: Rules) -> Match | None:
        """The unfinished game of these rules, if there is one."""
        path = self._path(rules)
        match = None if path is None else self._read_unfinished(path)
        if path is not None and match is not None and match.rules != rules:
            self._keep_aside(path, "damaged", f"{path} holds a game of other rules than its name says.")
            return None
        return match

    def save(self, match: Match) -> None:
        """Keep the match for next time, or forget it if it is over."""
        path = self._path(match.rules)
        if path is None:
            return
        if match.scene.over:
            self._write(path, lambda: path.unlink(missing_ok=True))
        else:
            self._write(path, lambda: write_save(path, match))
        if path == self._save_file:
            self.rules_in_save_file = None if match.scene.over else match.rules

    def best_score(self, match: Match) -> int:
        """The best unaided score under the match's rules, its own included."""
        own = 0 if match.assisted else match.scene.score
        return max(own, self.profile.best_scores.get(rules_key(match.rules), 0))

    def note_score(self, match: Match) -> bool:
        """Keep the match's score if it is a new best, and say whether it is."""
        key, best = rules_key(match.rules), self.best_score(match)
        if best == self.profile.best_scores.get(key, 0):
            return False
        self.profile.best_scores[key] = best
        self._save_profile()
        return True

    def remember(self, choice: Choice) -> None:
        """Make this what the next `play` opens. A game in a save file is found through the file."""
        if choice != self.profile.choice and self._path(choice.rules) != self._save_file:
            self.profile.choice = choice
            self._save_profile()

    def _save_profile(self) -> None:
        if self._folder is None:
            return
        path = self._folder / "profile.json"
        scores = self.profile.best_scores
        # Another window may have set a record since we read the file.
        for key, score in (self._read(path, read_profile) or Profile()).best_scores.items():
            scores[key] = max(score, scores.get(key, 0))
        self._write(path, lambda: write_profile(path, self.profile))

    def _path(self, rules: Rules) -> Path | None:
        if self._save_file is not None and self.rules_in_save_file in (None, rules):
            return self._save_file
        return self._folder and self._folder / "saves" / f"{rules_key(rules)}.json"

    def _read_unfinished(self, path: Path) -> Match | None:
        match = self._read(path, read_save)
        return None if match is None or match.scene.over else match

    def _read(self, path: Path, read: Callable[[Path], Contents]) -> Contents | None:
        if path in self._untouchable:
            return None
        try:
            return read(path)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except NewerVersionError as error:
            self._keep_aside(path, "newer", str(error))
        except ValueError as error:
            self._keep_aside(path, "damaged", str(error))
        except OSError as error:
            self._leave_alone(path, f"{path} cannot be read: {error.strerror}.")
        return None

    def _keep_aside(self, path: Path, label: str, reason: str) -> None:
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

    def _write(self, path: Path, write: Callable[[], None]) -> None:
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
