"""The data folder: saves, the profile, and the replays of the last and the best games."""

from __future__ import annotations

import functools
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from tetris_cli.play.attempt import Attempt
from tetris_cli.play.choice import Choice
from tetris_cli.play.guarded_files import GuardedFiles
from tetris_cli.play.notices import Notices
from tetris_cli.play.profile import Profile, read_profile, write_profile
from tetris_cli.play.results import Result, rules_key
from tetris_cli.play.saves import read_save, write_save
from tetris_env.replays.format import Replay, write_replay


def data_folder() -> Path:
    return platformdirs.user_data_path("bigtetris", appauthor=False)


class Storage:
    """Never raises over a file: trouble becomes a notice, and the game goes on.

    Without a ``folder`` nothing is read or written. ``save_file`` takes the place of the folder's saves,
    for any game but while it holds an unfinished one of other rules or another mode.
    """

    def __init__(self, folder: Path | None, save_file: Path | None, notices: Notices) -> None:
        self._folder = folder
        self._save_file = save_file
        self._files = GuardedFiles(notices)
        named = None if save_file is None else self._read_unfinished(save_file)
        self.choice_in_save_file = None if named is None else named.choice
        self.profile = self._read_profile() or Profile()
        self._changed_settings: dict[str, Any] = {}

    def load(self, choice: Choice) -> Attempt | None:
        """The unfinished game of this mode and these rules, if there is one."""
        path = self._path(choice)
        attempt = None if path is None else self._read_unfinished(path)
        if path is not None and attempt is not None and attempt.choice.slot != choice.slot:
            reason = f"{path} holds a game of other rules, or of another mode, than its name says."
            self._files.keep_aside(path, "damaged", reason)
            return None
        return attempt

    def save(self, attempt: Attempt) -> None:
        """Enter its result, and keep the game for next time unless it has ended."""
        self._enter_result(attempt)
        if attempt.ended:
            self.forget(attempt.choice)
        elif path := self._path(attempt.choice):
            self._files.write(path, lambda: write_save(path, attempt))
            if path == self._save_file:
                self.choice_in_save_file = attempt.choice

    def forget(self, choice: Choice) -> None:
        if path := self._path(choice):
            self._files.write(path, lambda: path.unlink(missing_ok=True))
            if path == self._save_file:
                self.choice_in_save_file = None

    def keep_replay(self, attempt: Attempt, replay: Replay | None) -> None:
        """That of the last game to end, and that of the best game of each table."""
        if self._folder is not None and replay is not None:
            for name in ["last", attempt.table] if self.rank(attempt) == 1 else ["last"]:
                path = self._folder / "replays" / f"{name}.json"
                self._files.write(path, functools.partial(write_replay, path, replay))

    def results(self, attempt: Attempt) -> tuple[Result, ...]:
        """The table that it is played for."""
        return self.profile.results.get(attempt.table, ())

    def rank(self, attempt: Attempt) -> int | None:
        """Its place in that table, from 1."""
        games = [result.game_id for result in self.results(attempt)]
        return games.index(attempt.progress.game_id) + 1 if attempt.progress.game_id in games else None

    def old_best_score(self, choice: Choice) -> int | None:
        """From release 1.0, which had only the marathon, and one best score for all difficulties."""
        return None if choice.mode.has_goal else self.profile.best_scores.get(rules_key(choice.rules))

    def remember(self, choice: Choice) -> None:
        """Make this what the next `play` opens. A game in a save file is found through the file."""
        if choice != self.profile.choice and self._path(choice) != self._save_file:
            self.profile.choice = choice
            self._save_profile()

    def remember_settings(self, changes: dict[str, Any]) -> None:
        self._changed_settings |= changes
        self._save_profile()

    def _enter_result(self, attempt: Attempt) -> None:
        if (result := attempt.result()) is None:
            return
        before = self.results(attempt)
        # Most locks of a marathon leave its score as it was, and need no write.
        if attempt.ended or not any(
            (each.game_id, each.score) == (result.game_id, result.score) for each in before
        ):
            self.profile.add_results(attempt.table, (result,))
            if self.results(attempt) != before:
                self._save_profile()

    def _read_profile(self) -> Profile | None:
        return self._files.read(self._folder / "profile.json", read_profile) if self._folder else None

    def _save_profile(self) -> None:
        """Another window may have set a record or changed a setting since we read the file."""
        if self._folder is None:
            return
        path, ours = self._folder / "profile.json", self.profile
        theirs = self._read_profile() or ours
        for name, results in list(theirs.results.items()):
            ours.add_results(name, results)
        ours.best_scores |= theirs.best_scores
        ours.settings = replace(theirs.settings, **self._changed_settings)
        self._files.write(path, lambda: write_profile(path, ours))

    def _path(self, choice: Choice) -> Path | None:
        in_file = self.choice_in_save_file
        if self._save_file is not None and (in_file is None or in_file.slot == choice.slot):
            return self._save_file
        mode = f"-{choice.mode.name}" if choice.mode.has_goal else ""
        return self._folder and self._folder / "saves" / f"{rules_key(choice.rules)}{mode}.json"

    def _read_unfinished(self, path: Path) -> Attempt | None:
        attempt = self._files.read(path, read_save)
        return None if attempt is None or attempt.ended else attempt
