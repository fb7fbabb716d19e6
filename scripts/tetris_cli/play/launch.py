"""Puts the game together from the command's flags."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tetris_cli.arcade.flags import ThemeFlags
from tetris_cli.arcade.recording import Recorder
from tetris_cli.options import RuleFlags
from tetris_cli.play.app import PlayApp
from tetris_cli.play.audio import Audio
from tetris_cli.play.bindings import bindings_from
from tetris_cli.play.choice import STRENGTHS, Choice, checked_opponent_pace
from tetris_cli.play.game_recorder import GameRecorder
from tetris_cli.play.lobby import Lobby
from tetris_cli.play.modes import MODES
from tetris_cli.play.notices import Notices
from tetris_cli.play.pace import DIFFICULTIES
from tetris_cli.play.session import Session
from tetris_cli.play.settings import Preferences
from tetris_cli.play.storage import Storage, data_folder
from tetris_env import PRESETS
from tetris_env.render import THEMES
from tetris_env.support.checks import choose

MATCH_PRESET = "guideline"


@dataclass(frozen=True, kw_only=True)
class PlayFlags:
    rules: RuleFlags
    theme: ThemeFlags
    seed: int | None
    save: bool
    save_file: Path | None
    new: bool
    choice: Mapping[str, Any]
    """The fields of `Choice` that were given, from `checked_choice`."""
    settings: Mapping[str, Any]
    """Those of `Settings` that were given."""

    @property
    def default_preset(self) -> str:
        return MATCH_PRESET if self.choice.get("mode") == MODES["match"] else "big"

    def check(self) -> None:
        """Refuse what is wrong, before a file is touched or a display is looked for."""
        rules = self.rules.resolve(self.default_preset)
        self.theme.resolve(THEMES["big"], rules.piece_names)
        Choice(rules=rules, **self.choice)
        bindings_from(self.settings.get("keys", {}))
        if self.save_file is not None and self.save_file.exists() and not self.save_file.is_file():
            raise ValueError(f"--save-file needs a plain file, and {self.save_file} is a folder or a device.")


def checked_choice(
    mode: str | None, difficulty: str | None, opponent_pace: float | None, opponent_strength: str | None
) -> dict[str, Any]:
    fields = {
        "mode": None if mode is None else MODES[choose("mode", mode.strip().replace(" ", "-"), MODES)],
        "difficulty": None if difficulty is None else choose("difficulty", difficulty, DIFFICULTIES),
        "opponent_pace": None if opponent_pace is None else checked_opponent_pace(opponent_pace),
        "opponent_strength": None
        if opponent_strength is None
        else choose("opponent-strength", opponent_strength, STRENGTHS),
    }
    return {name: value for name, value in fields.items() if value is not None}


def build_app(flags: PlayFlags, recorder: Recorder) -> PlayApp:
    notices = Notices()
    storage = Storage(data_folder() if flags.save else None, flags.save_file, notices)
    preferences = Preferences(storage.profile.settings, flags.settings, storage.remember_settings)
    choice = _first_choice(flags, storage)
    lobby = Lobby(choice, storage, flags.theme, preferences, flags.seed)
    # Read even with --new, so that a damaged or newer save is kept aside before anything replaces it.
    attempt = lobby.saved_attempt(**flags.choice)
    if attempt is None or flags.new:
        lobby.choice = choice
        attempt = lobby.new_attempt()
    audio, game_recorder = Audio(preferences.current.sound), GameRecorder(recorder, notices)
    return PlayApp(Session(attempt, lobby, storage, preferences, audio, game_recorder, notices))


def _first_choice(flags: PlayFlags, storage: Storage) -> Choice:
    """What was asked for, else what is in the save file, else what was played last."""
    last, in_file = storage.profile.choice, storage.choice_in_save_file
    is_new_file = flags.save_file is not None and in_file is None and not flags.rules.given
    fields = vars(Choice() if is_new_file else in_file or last).copy()
    starts_a_match = flags.default_preset == MATCH_PRESET and not fields["mode"].has_opponent
    if flags.rules.given or (in_file is None and starts_a_match):
        preset = flags.rules.preset or flags.default_preset
        # A command line that names rules but no mode means what it always has.
        mode = in_file.mode if in_file else Choice.mode
        fields |= {"preset": preset, "rules": flags.rules.resolve(PRESETS[preset]), "mode": mode}
    choice = Choice(**fields | dict(flags.choice))
    if in_file is not None and in_file.slot != choice.slot:
        if not flags.new:
            cause = choice.rules.differences(in_file.rules)
            held = f"other rules: {cause}" if cause else f"the mode {in_file.mode.name}"
            raise ValueError(
                f"{flags.save_file} holds a game of {held}. Leave out the flags for rules and mode to resume "
                "it, or add --new to replace it."
            )
        storage.choice_in_save_file = choice
    return choice
