"""GIF and MP4 files, written a frame at a time so that a long game takes no more memory than a short one."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import GifImagePlugin, Image

from tetris_env.render.tiles import Pixels
from tetris_env.support.extras import require

FRAME_MS = 40
MOST_COLORS = 255  # one more index stands for "as before"
LONGEST_GIF_DELAY_MS = 655_350


class Movie(Protocol):
    def write(self, pixels: Pixels, frames: int) -> None:
        """Add a picture that stays for that many frames."""

    def close(self) -> None: ...


class Gif:
    """Pillow's own writer keeps every frame until the end, so this one joins Pillow's frames itself.

    A frame holds only the pixels that changed, with a palette of its own.
    """

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._shown: Pixels | None = None

    def write(self, pixels: Pixels, frames: int) -> None:
        if self._shown is None:
            canvas = Image.new("P", (pixels.shape[1], pixels.shape[0]))
            self._file.writelines(GifImagePlugin.getheader(canvas, info={"loop": 0})[0])
            self._shown = ~pixels
        differs = pixels != self._shown
        rows = np.flatnonzero(differs.reshape(len(pixels), -1).any(axis=1))
        top, bottom = (int(rows[0]), int(rows[-1]) + 1) if rows.size else (0, 1)
        changed = differs[top:bottom, :, 0] | differs[top:bottom, :, 1] | differs[top:bottom, :, 2]
        changed[0, 0] |= not rows.size  # a frame cannot be empty
        columns = np.flatnonzero(changed.any(axis=0))
        left, right = int(columns[0]), int(columns[-1]) + 1
        changed = changed[:, left:right]

        strip = Image.fromarray(pixels[top:bottom, left:right][changed][None])
        strip = strip.quantize(MOST_COLORS, Image.Quantize.MAXCOVERAGE)
        indices = np.zeros(changed.shape, np.uint8)
        indices[changed] = 1 + np.asarray(strip)[0]
        frame = Image.fromarray(indices)
        frame.putpalette([0, 0, 0, *(strip.getpalette() or ())][: 3 * (1 + int(indices.max()))])
        self._file.writelines(
            GifImagePlugin.getdata(
                frame,
                (left, top),
                duration=min(frames * FRAME_MS, LONGEST_GIF_DELAY_MS),
                transparency=0,
                disposal=1,  # the next frame is drawn over this one
                include_color_table=True,
            )
        )
        self._shown = pixels

    def close(self) -> None:
        with self._file:
            self._file.write(b";")


class Mp4:
    def __init__(self, path: Path, size: tuple[int, int]) -> None:
        self._path = path.absolute()  # ffmpeg would take the start of `12:30.mp4` for a protocol.
        self._ffmpeg = require("imageio_ffmpeg", "video")
        self._encoder = self._ffmpeg.write_frames(
            str(self._path),
            size,
            fps=1000 / FRAME_MS,
            quality=7,
            macro_block_size=2,
            ffmpeg_log_level="error",
            output_params=["-preset", "veryfast", "-f", "mp4"],
        )
        self._encoder.send(None)

    def write(self, pixels: Pixels, frames: int) -> None:
        for _ in range(frames):
            self._encoder.send(pixels)

    def close(self) -> None:
        self._encoder.close()
        # The library ignores how the encoder ended. A file that was cut short raises OSError here.
        with contextlib.closing(self._ffmpeg.read_frames(str(self._path))) as reader:
            next(reader)
