"""A run's measurements, as a CSV file, a TensorBoard log and a picture."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tetris_env.support.checks import finite_number
from tetris_env.support.extras import require
from tetris_env.support.files import write_atomically
from tetris_env.support.text import printable

Row = Mapping[str, float]
CLOCKS = ("steps", "seconds", "cpu_seconds")


def checked_rows(rows: object) -> list[Row]:
    """Rows that were read from a file, each known to hold the clocks and only numbers."""
    if not isinstance(rows, list) or not all(
        isinstance(row, dict) and set(CLOCKS) < set(row) for row in rows
    ):
        raise ValueError(f"its history must be a list of rows, each with {', '.join(CLOCKS)} and a measure")
    for row in rows:
        for name, value in row.items():
            finite_number(name, value)
    return rows


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, [*CLOCKS, *_measures(rows)], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(path, text.getvalue().encode())


def draw_curve(path: Path, rows: Sequence[Row], title: str) -> None:
    """One panel for each measure, against steps."""
    names = _measures(rows)
    columns = min(2, len(names))
    panel_rows = math.ceil(len(names) / columns)
    # A bare Figure needs no display, and leaves pyplot's state to the caller.
    figure = require("matplotlib.figure", "train").Figure((5 * columns, 3 * panel_rows), layout="constrained")
    figure.suptitle(title)
    for index, name in enumerate(names, 1):
        points = [(row["steps"], row[name]) for row in rows if name in row]
        axes = figure.add_subplot(panel_rows, columns, index, xlabel="steps")
        axes.set_title(printable(name.replace("_", " ")), parse_math=False)
        axes.plot(*zip(*points, strict=True), marker=".")
        axes.xaxis.set_major_formatter(require("matplotlib.ticker", "train").EngFormatter())
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    write_atomically(path, picture.getvalue())


class TensorBoardLog:
    """Writes event files without torch, which only some algorithms need."""

    def __init__(self, folder: Path, rows_logged: int) -> None:
        self._folder = folder
        self._rows_logged = rows_logged
        self._writer: Any = None

    def update(self, rows: Sequence[Row]) -> None:
        """Add the rows that are not in the log yet."""
        writer, self._writer = self._writer, None  # One that has failed stays broken.
        writer = writer or require("tensorboard.summary", "train").Writer(str(self._folder))
        for row in rows[self._rows_logged :]:
            for name in _measures([row]):
                writer.add_scalar(name, row[name], int(row["steps"]))
        writer.flush()
        self._writer, self._rows_logged = writer, len(rows)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()


def _measures(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row if name not in CLOCKS))
