"""A run's measurements, as a TensorBoard log."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tetris_agents.training.history import Row, measures_of
from tetris_env.support.extras import require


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
            for name in measures_of([row]):
                writer.add_scalar(name, row[name], int(row["steps"]))
        writer.flush()
        self._writer, self._rows_logged = writer, len(rows)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
