"""What `render_mode`, `theme`, `ansi_color` and `metadata["render_fps"]` mean to an environment."""

import copy
from collections.abc import Sequence
from typing import Any

from tetris_env.render import RENDER_MODES, Renderer, find_theme
from tetris_env.rules import Rules, nearest_preset
from tetris_env.scene import MatchScene, Scene
from tetris_env.support.checks import choose, flag
from tetris_env.support.subclasses import is_users_subclass

RENDER_FPS = 30


def _checked_mode(mode: object) -> str | None:
    return None if mode is None else choose("render_mode", mode, RENDER_MODES)


class Rendering:
    """For the single and the vector environment. The mode and the rate may change at any time."""

    metadata: dict[str, Any]
    render_mode: str | None
    rules: Rules
    _renderer: Renderer | None = None
    _theme: str | None = None
    _ansi_color = False

    def _set_up_rendering(
        self, render_mode: str | None, theme: str | None, preset: object, ansi_color: bool = False
    ) -> None:
        """The theme is by default that of the preset that was named, or else of the nearest one."""
        if theme is None and isinstance(preset, str):
            theme = preset
        self._theme = None if theme is None else find_theme(theme).name
        self._ansi_color = flag("ansi_color", ansi_color)
        self.metadata = copy.deepcopy(self.metadata)  # A change is then this environment's alone.
        self._close_renderer()
        self.render_mode = _checked_mode(render_mode)

    def __setattr__(self, name: str, value: object) -> None:
        if name == "render_mode":
            if not is_users_subclass(self):  # A subclass may have render modes of its own.
                value = _checked_mode(value)
            if value != self.render_mode:
                self._close_renderer()
        super().__setattr__(name, value)

    def _render(self, scenes: Sequence[Scene | MatchScene]) -> Any:
        assert self.render_mode is not None
        if self._renderer is None:
            theme = self._theme or nearest_preset(self.rules)
            self._renderer = Renderer(self.render_mode, theme, self._ansi_color)
        return self._renderer.render_batch(scenes, self.metadata.get("render_fps", RENDER_FPS))

    def _close_renderer(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
            self._renderer = None
