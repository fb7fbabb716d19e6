"""The latest examples of a training run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Replay:
    """An example is a row in each of some arrays."""

    def __init__(self, size: int, generator: np.random.Generator) -> None:
        self._size, self._generator = size, generator
        self._arrays: list[NDArray[Any]] = []
        self._added = 0

    def add(self, *arrays: NDArray[Any]) -> None:
        self._arrays = self._arrays or [np.zeros((self._size, *new.shape[1:]), new.dtype) for new in arrays]
        rows = (self._added + np.arange(len(arrays[0]))) % self._size
        for kept, new in zip(self._arrays, arrays, strict=True):
            kept[rows] = new
        self._added += len(rows)

    def sample(self, count: int) -> list[NDArray[Any]]:
        rows = self._generator.integers(min(self._added, self._size), size=count)
        return [kept.take(rows, 0) for kept in self._arrays]
