"""What an environment's ``render()`` calls."""

from __future__ import annotations

import math
import numbers
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tetris_env.render.ansi import PlainStyle, match_text, scene_text
from tetris_env.render.ansi_color import ColorStyle
from tetris_env.render.themes import find_theme
from tetris_env.render.view import View
from tetris_env.scene import MatchScene, Scene
from tetris_env.support.checks import choose

if TYPE_CHECKING:
    from tetris_env.render.viewer import Viewer

RENDER_MODES = ("human", "rgb_array", "ansi")

Frame = NDArray[np.uint8] | str

# pygame releases the GIL while it draws, and fonts, tiles and the window are shared by the process.
_drawing = threading.RLock()


class Renderer:
    """Draws scenes in one render mode. It imports pygame at the first picture, and not before.

    In ``"human"`` mode all the renderers of a process share one window. Once the user closes it, they draw
    nothing and no longer wait.
    """

    def __init__(self, mode: str, theme_name: str = "big", ansi_color: bool = False) -> None:
        self.mode = choose("render_mode", mode, RENDER_MODES)
        self._view = View.of(find_theme(theme_name))
        self._ansi_color = ansi_color
        self._viewer: Viewer | None = None

    def __reduce__(self) -> tuple[type[Renderer], tuple[str, str, bool]]:
        """A copy starts without a window."""
        return Renderer, (self.mode, self._view.theme.name, self._ansi_color)

    def render_batch(self, scenes: Sequence[Scene | MatchScene], fps: object) -> tuple[Frame, ...] | None:
        """A frame for each game or match: an RGB array of shape (height, width, 3), or a string.

        In ``"human"`` mode the window shows the first few side by side, at most ``fps`` times a second.
        """
        if self.mode == "ansi":
            style = ColorStyle(self._view.theme) if self._ansi_color else PlainStyle()
            return tuple(
                scene_text(scene, style) if isinstance(scene, Scene) else match_text(scene, style)
                for scene in scenes
            )
        if self.mode == "rgb_array":
            from tetris_env.render.frames import frame_image

            with _drawing:
                return tuple(frame_image(scene, self._view) for scene in scenes)
        if self._viewer is None:
            from tetris_env.render.viewer import Viewer

            self._viewer = Viewer(self._view)
        self._viewer.wait(_period(fps))
        with _drawing:
            self._viewer.show(scenes)
        return None

    def close(self) -> None:
        """Leave the window, which closes with its last user. Safe to repeat."""
        if self._viewer is not None:
            with _drawing:
                self._viewer.close()
            self._viewer = None


def _period(fps: object) -> float:
    """As with pygame's clock, a rate of 0 means no waiting."""
    if fps is None or (isinstance(fps, numbers.Real) and 0 <= float(fps) <= math.inf):
        return 1 / float(fps) if fps else 0.0
    raise ValueError(f'metadata["render_fps"] must be a number of at least 0; got {fps!r}.')
