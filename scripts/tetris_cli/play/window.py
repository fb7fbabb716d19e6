"""The keyboard game's window, which follows the game's shape and remembers what the player did to it."""

from __future__ import annotations

from tetris_cli.arcade.widgets import SIDEBAR_WIDTH
from tetris_cli.arcade.window import Size, Window
from tetris_cli.play.attempt import Attempt
from tetris_cli.play.pictures import view_of
from tetris_cli.play.settings import Preferences, Settings
from tetris_env import PRESETS
from tetris_env.render import THEMES
from tetris_env.render.layout import natural_size
from tetris_env.render.match import match_size


class PlayWindow(Window):
    def __init__(self, attempt: Attempt, preferences: Preferences) -> None:
        super().__init__(_needed_size(attempt), preferences.current.window, preferences.current.fullscreen)
        self._preferences = preferences

    def fit(self, attempt: Attempt) -> None:
        """Widen it for a match, and narrow it again, unless the player has chosen a size."""
        if self.chosen_size is None and (needed := _needed_size(attempt)) != self.needed_size:
            self.needed_size = needed
            if not self.is_fullscreen:
                self._set_mode()

    def toggle_fullscreen(self) -> None:
        super().toggle_fullscreen()
        self._preferences.change(fullscreen=self.is_fullscreen)

    def remember_size(self) -> None:
        if self.chosen_size != self._preferences.current.window:
            self._preferences.change(window=self.chosen_size)


def _needed_size(attempt: Attempt) -> Size:
    """Wide enough for this game and for every preset, so that picking one shrinks nothing."""
    view = view_of(attempt.theme, Settings())
    own = (match_size if attempt.opponent else natural_size)(attempt.scene.rules, view, SIDEBAR_WIDTH)
    presets = (
        natural_size(rules, view_of(THEMES[name], Settings()), SIDEBAR_WIDTH)
        for name, rules in PRESETS.items()
    )
    return max(own, *presets)
