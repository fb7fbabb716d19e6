"""The window's size and whether it fills the screen."""

from tetris_env.render.window import fitted_size, set_fullscreen

Size = tuple[int, int]


class Window:
    """It has the size that the user gave it, or else the one that its picture needs, fitted to the screen."""

    def __init__(
        self, needed_size: Size, chosen_size: Size | None = None, is_fullscreen: bool = False
    ) -> None:
        self.needed_size = needed_size
        self.chosen_size = chosen_size
        self.is_fullscreen = is_fullscreen
        self._last_size: Size | None = None  # None until it is seen after we have set it

    @property
    def size(self) -> Size:
        """The size to open it at, or to leave the full screen for. It needs a display."""
        return self.chosen_size or fitted_size(self.needed_size, enlarge=True)

    def note_size(self, size: Size) -> None:
        """Call it for each picture. A change that we did not make is the user's."""
        if not self.is_fullscreen:
            if self._last_size not in (None, size):
                self.chosen_size = size
            self._last_size = size

    def toggle_fullscreen(self) -> None:
        self.is_fullscreen = not self.is_fullscreen
        self._set_mode()

    def _set_mode(self) -> None:
        set_fullscreen(self.is_fullscreen, self.size)
        self._last_size = None
