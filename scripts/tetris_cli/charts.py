"""Chart files: checked before a long run, written after it."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING

from tetris_env.support.checks import choose
from tetris_env.support.extras import require
from tetris_env.support.files import write_atomically, write_here_or_beside

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_chart_path(path: Path) -> None:
    """Refuse now what would otherwise fail only once the results are in."""
    choose(f"The ending of {path}", path.suffix, (".png", ".svg", ".pdf"))
    if not path.parent.is_dir():
        raise ValueError(f"{path} cannot be written: there is no folder {path.parent}.")
    require("matplotlib", "train")


def save_chart(figure: Figure, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=120)
    write_here_or_beside(path, lambda target: write_atomically(target, picture.getvalue()))
