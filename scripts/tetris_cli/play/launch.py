"""Puts the game together from the command's flags."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tetris_cli.arcade.flags import ThemeFlags
from tetris_cli.arcade.recording import Recorder
from tetris_cli.options import RuleFlags
from tetris_cli.play.app import PlayApp
from tetris_cli.play.audio import Audio
from tetris_cli.play.bindings import bindings_from
from tetris_cli.play.game_recorder import GameRecorder
from tetris_cli.play.lobby import Lobby
from tetris_cli.play.menu import Choice
from tetris_cli.play.notices import Notices
from tetris_cli.play.pace import Handling
from tetris_cli.play.session import Session, Switches
from tetris_cli.play.storage import Storage, data_folder
from tetris_env import Game
from tetris_env.render import THEMES
from tetris_env.rules import nearest_preset


@dataclass(frozen=True, kw_only=True)
class PlayFlags:
    rules: RuleFlags
    theme: ThemeFlags
    keys: Mapping[str, Any]
    seed: int | None
    difficulty: str | None
    save: bool
    save_file: Path | None
    new: bool
    sound: bool
    switches: Switches
    handling: Handling

    def check(self) -> None:
        """Refuse what is wrong, before a file is touched or a display is looked for."""
        self.theme.resolve(THEMES["big"], self.rules.resolve().piece_names)
        bindings_from(self.keys)
        if self.save_file is not None and self.save_file.exists() and not self.save_file.is_file():
            raise ValueError(f"--save-file needs a plain file, and {self.save_file} is a folder or a device.")


def build_app(flags: PlayFlags, recorder: Recorder) -> PlayApp:
    notices = Notices()
    storage = Storage(data_folder() if flags.save else None, flags.save_file, notices)
    lobby = Lobby(_first_choice(flags, storage), storage, flags.theme, flags.handling, flags.seed)
    # Read even with --new, so that a damaged or newer save is kept aside before anything replaces it.
    saved = lobby.saved_match(keep_its_difficulty=flags.difficulty is None and not flags.new)
    match = lobby.new_match() if saved is None or flags.new else saved
    Game(match.game.rules).frame()  # compiled now, and not once the game has started
    game_recorder = GameRecorder(recorder, notices)
    session = Session(match, lobby, storage, Audio(flags.sound), game_recorder, notices, flags.switches)
    return PlayApp(session, bindings_from(flags.keys))


def _first_choice(flags: PlayFlags, storage: Storage) -> Choice:
    """The rules that were asked for, else those in the save file, else those played last."""
    choice, in_file = storage.profile.choice, storage.rules_in_save_file
    if flags.rules.given:
        choice = replace(choice, preset=flags.rules.preset or "big", rules=flags.rules.resolve())
    elif in_file is not None:
        choice = replace(choice, preset=nearest_preset(in_file), rules=in_file)
    elif flags.save_file is not None:
        choice = Choice()
    if in_file not in (None, choice.rules):
        if not flags.new:
            raise ValueError(
                f"{flags.save_file} holds a game of other rules: {choice.rules.differences(in_file)}. "
                "Leave out the rule flags to resume it, or add --new to replace it."
            )
        storage.rules_in_save_file = choice.rules
    return replace(choice, difficulty=flags.difficulty or choice.difficulty)
