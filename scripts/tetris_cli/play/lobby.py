"""Finds the match for what a player picked: the saved one, or a new one."""

from __future__ import annotations

from dataclasses import replace

from tetris_cli.arcade.flags import ThemeFlags, seed_or_fresh
from tetris_cli.play.match import Match
from tetris_cli.play.menu import Choice
from tetris_cli.play.pace import Handling, paced_rules
from tetris_cli.play.storage import Storage
from tetris_env import Rules
from tetris_env.render import THEMES, Theme
from tetris_env.replays.format import Opening


class Lobby:
    """With a ``seed``, every new match has the same pieces."""

    def __init__(
        self, choice: Choice, storage: Storage, theme_flags: ThemeFlags, handling: Handling, seed: int | None
    ) -> None:
        self.choice = choice
        self._storage = storage
        self._theme_flags = theme_flags
        self._handling = handling
        self._piece_names = choice.rules.piece_names
        self._seed = seed
        self._left: dict[Rules, Match] = {}  # so that a look at other boards loses nothing, saving or not

    def new_match(self, theme: Theme | None = None) -> Match:
        choice = self.choice
        theme = theme or self._with_theme_flags(THEMES[choice.preset])
        paced = paced_rules(choice.rules, theme, choice.difficulty, self._handling)
        return Match(choice.rules, choice.difficulty, Opening(paced, theme, seed_or_fresh(self._seed)))

    def saved_match(self, keep_its_difficulty: bool = True) -> Match | None:
        match = self._left.pop(self.choice.rules, None) or self._storage.load(self.choice.rules)
        if match is None:
            return None
        if keep_its_difficulty:
            self.choice = replace(self.choice, difficulty=match.difficulty)
        return match.paced(self._with_theme_flags(match.theme), self.choice.difficulty, self._handling)

    def switch(self, match: Match, choice: Choice) -> Match:
        """Leave ``match`` for the one that suits the new choice."""
        self.choice = choice
        if choice.rules == match.rules:
            return match.paced(match.theme, choice.difficulty, self._handling)
        if match.begun:
            self._left[match.rules] = match
        return self.saved_match() or self.new_match()

    def _with_theme_flags(self, theme: Theme) -> Theme:
        return self._theme_flags.resolve(theme, self._piece_names)
