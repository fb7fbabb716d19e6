"""The window's size: as the player left it, or else as the game needs it."""

from __future__ import annotations

from tetris_cli.arcade.widgets import SIDEBAR_WIDTH
from tetris_cli.play.pictures import view_of
from tetris_cli.play.session import Session
from tetris_cli.play.settings import Settings
from tetris_env import PRESETS
from tetris_env.render import THEMES
from tetris_env.render.layout import natural_size
from tetris_env.render.match import match_size
from tetris_env.render.window import fitted_size, set_fullscreen

Size = tuple[int, int]


class Window:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._fitted_for = self._needed_size()
        self._own_size: Size | None = None  # as last seen after we had set it
        self._chosen_size = session.preferences.current.window

    @property
    def size(self) -> Size:
        """To open it at. A display is needed to tell."""
        return self._chosen_size or fitted_size(self._fitted_for, enlarge=True)

    def note_size(self, size: Size) -> None:
        if not self._session.preferences.current.fullscreen:
            if self._own_size not in (None, size):
                self._chosen_size = size
            self._own_size = size

    def fit_the_game(self) -> None:
        """Widen it for a match, and narrow it again, unless the player has chosen a size."""
        if self._chosen_size is None and (needed := self._needed_size()) != self._fitted_for:
            self._fitted_for = needed
            if not self._session.preferences.current.fullscreen:
                self._set_mode(False)

    def toggle_fullscreen(self) -> None:
        preferences = self._session.preferences
        preferences.change(fullscreen=not preferences.current.fullscreen)
        self._set_mode(preferences.current.fullscreen)

    def remember_size(self) -> None:
        if self._chosen_size != self._session.preferences.current.window:
            self._session.preferences.change(window=self._chosen_size)

    def _set_mode(self, fullscreen: bool) -> None:
        set_fullscreen(fullscreen, self.size)
        self._own_size = None

    def _needed_size(self) -> Size:
        """Wide enough for this game and for every preset, so that picking one shrinks nothing."""
        attempt, view = self._session.attempt, view_of(self._session.attempt.theme, Settings())
        own = (match_size if attempt.rival else natural_size)(attempt.scene.rules, view, SIDEBAR_WIDTH)
        presets = (
            natural_size(rules, view_of(THEMES[name], Settings()), SIDEBAR_WIDTH)
            for name, rules in PRESETS.items()
        )
        return max(own, *presets)
