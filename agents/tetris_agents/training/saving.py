"""Writing a run's files. A write that fails is tried again at the next record, so the training goes on."""

import dataclasses
import functools
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from tetris_agents.training import curves, folders, history
from tetris_agents.training.tensorboard_log import TensorBoardLog
from tetris_agents.weights import BEST_FILE, LATEST_FILE, Weights, save_weights
from tetris_env.support.files import write_here_or_beside

_NO_METRIC = -1e299  # JSON has no infinity.

_Write = Callable[[Path], object]


def _copied(weights: Weights) -> Weights:
    """Its arrays may be views of a network that goes on learning."""
    return dataclasses.replace(
        weights, arrays={name: np.array(array) for name, array in weights.arrays.items()}
    )


class Saver:
    def __init__(
        self, folder: Path, rows: Sequence[history.Row], best_metric: float | None, title: str
    ) -> None:
        """`rows` is the run's history, to which the caller adds. `best_metric` is that of best.json."""
        self._folder = folder
        self._rows = rows
        self._title = title
        self._best_metric = self._saved_metric = _NO_METRIC if best_metric is None else best_metric
        self._unsaved_best: Weights | None = None
        self._unsaved: tuple[Weights, Weights] | None = None
        self._clocks: history.Row = {}
        self._log = TensorBoardLog(folder / folders.LOG_FOLDER, len(rows))

    def offer_best(self, metric: float, weights: Weights) -> None:
        """The next `save` writes these as best.json, unless others have had a higher metric."""
        if metric >= self._best_metric:
            self._best_metric, self._unsaved_best = metric, _copied(weights)

    def save_later(self, clocks: history.Row, weights: Weights, state: Weights) -> None:
        """Keep them for `close`, in case no `save` follows."""
        self._unsaved, self._clocks = (_copied(weights), _copied(state)), clocks

    def save(self, clocks: history.Row, weights: Weights, state: Weights) -> None:
        """Write the history, and the weights and the state as they are at these clocks."""
        self._unsaved, self._clocks = None, clocks
        written = [self._attempt(name, write) for name, write in self._writes(weights, state)]
        if not all(written):
            self.save_later(clocks, weights, state)
        if any(written):  # On a full disk, TensorBoard's own thread prints a traceback at each attempt.
            self._attempt(folders.LOG_FOLDER, lambda _: self._log.update(self._rows))

    def draw_curve(self) -> None:
        if self._rows:
            self._attempt("curve.png", lambda path: curves.save_curve(path, self._rows, self._title))

    def close(self) -> None:
        """No record follows, so what is still unsaved goes under another name, or raises `OSError`."""
        try:
            if self._unsaved:
                for name, write in self._writes(*self._unsaved):
                    write_here_or_beside(self._folder / name, write)
                self._attempt(folders.LOG_FOLDER, lambda _: self._log.update(self._rows))
        finally:
            self._attempt(folders.LOG_FOLDER, lambda _: self._log.close())
        self.draw_curve()

    def _writes(self, weights: Weights, state: Weights) -> Iterator[tuple[str, _Write]]:
        """In an order that leaves the folder whole after a kill at any point."""
        if self._unsaved_best:
            yield BEST_FILE, functools.partial(self._write_best, self._unsaved_best)
        checkpoint = folders.Checkpoint(state, self._rows, self._saved_metric, self._clocks)
        yield (
            folders.CHECKPOINT_FILE,
            lambda path: folders.write_checkpoint(path, checkpoint, weights.command),
        )
        if (self._folder / folders.CHECKPOINT_FILE).exists():  # Weights alone would not be resumed.
            yield LATEST_FILE, lambda path: save_weights(path, weights)
        yield history.PROGRESS_FILE, lambda path: history.write_csv(path, self._rows)

    def _write_best(self, weights: Weights, path: Path) -> None:
        save_weights(path, weights)
        if path.name == BEST_FILE:
            self._saved_metric, self._unsaved_best = self._best_metric, None

    def _attempt(self, name: str, write: _Write) -> bool:
        try:
            write(self._folder / name)
        except OSError as error:
            warnings.warn(
                f"{self._folder / name} cannot be written ({error.strerror or error}). "
                "It is tried again at each record.",
                stacklevel=1,
            )
            return False
        return True
