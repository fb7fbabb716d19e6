"""Finds the game for what a player picked: the saved one, or a new one."""

from __future__ import annotations

from dataclasses import replace

from tetris_cli.arcade.flags import ThemeFlags, seed_or_fresh
from tetris_cli.play.attempt import Attempt
from tetris_cli.play.choice import Choice
from tetris_cli.play.settings import Preferences
from tetris_cli.play.storage import Storage
from tetris_env import Rules
from tetris_env.render import THEMES, Theme


class Lobby:
    """With a ``seed``, every new game has the same pieces."""

    def __init__(
        self,
        choice: Choice,
        storage: Storage,
        theme_flags: ThemeFlags,
        preferences: Preferences,
        seed: int | None,
    ) -> None:
        self.choice = choice
        self._storage = storage
        self._theme_flags = theme_flags
        self._preferences = preferences
        self._piece_names = choice.rules.piece_names
        self._seed = seed
        self._left: dict[tuple[str, Rules], Attempt] = {}  # so that a look at the menu loses nothing

    def new_attempt(self, theme: Theme | None = None) -> Attempt:
        choice = self.choice
        theme = theme or self._with_theme_flags(THEMES[choice.preset])
        return Attempt.new(choice, theme, self._preferences.handling(choice.rules), seed_or_fresh(self._seed))

    def saved_attempt(self, **overrides: object) -> Attempt | None:
        """It brings its difficulty and its opponent, but for the fields of the choice that are overridden."""
        attempt = self._left.pop(self.choice.slot, None) or self._storage.load(self.choice)
        if attempt is None:
            return None
        self.choice = replace(attempt.choice, preset=self.choice.preset, **overrides)  # type: ignore[arg-type]
        return self._continued(attempt, self._with_theme_flags(attempt.theme))

    def switch(self, attempt: Attempt, choice: Choice) -> Attempt:
        """Leave ``attempt`` for the one that suits the new choice, and the present handling."""
        self.choice = choice
        if choice.slot == attempt.choice.slot:
            return self._continued(attempt, attempt.theme)
        if attempt.begun:
            self._left[attempt.choice.slot] = attempt
        return self.saved_attempt() or self.new_attempt()

    def _continued(self, attempt: Attempt, theme: Theme) -> Attempt:
        return attempt.changed(self.choice, theme, self._preferences.handling(self.choice.rules))

    def _with_theme_flags(self, theme: Theme) -> Theme:
        return self._theme_flags.resolve(theme, self._piece_names)
