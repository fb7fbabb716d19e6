"""The lit bands that cleared rows leave behind. The game does not wait for them."""

from __future__ import annotations

import math

import numpy as np

from tetris_env.render.view import Marks, Readouts
from tetris_env.rules.shapes import Shape
from tetris_env.scene import GARBAGE, Scene

FLASH_MS = 200  # five frames of a movie


class Flash:
    def __init__(self) -> None:
        self.rows: tuple[int, ...] = ()
        self._left_ms = 0.0
        self._garbage_cells: int | None = None  # after the last lock

    @property
    def strength(self) -> float:
        return self._left_ms / FLASH_MS

    def start(self, rows: tuple[int, ...], scene: Scene | None = None) -> None:
        """Note a lock that cleared ``rows``, if any. Those close the bands of an earlier lock at once.

        Given the scene after each lock, the bands rise with the stack when garbage comes in under it.
        """
        if rows:
            self.rows, self._left_ms, self._garbage_cells = rows, FLASH_MS, None
        if scene is None or not self.rows:
            return
        rules, garbage_cells = scene.rules, int(np.count_nonzero(scene.cells == GARBAGE))
        if rows:  # An opponent's rows wait for a lock that clears nothing.
            risen = int(rules.garbage_every > 0 and scene.pieces % rules.garbage_every == 0)
        elif self._garbage_cells is not None:
            risen = math.ceil((garbage_cells - self._garbage_cells) / (rules.width - 1))
        else:
            risen = 0
        self.rows, self._garbage_cells = tuple(row - risen for row in self.rows), garbage_cells

    def advance(self, ms: float) -> None:
        self._left_ms = max(0.0, self._left_ms - ms)
        if not self._left_ms:
            self.rows = ()

    def marks(self, outlines: tuple[Shape, ...] = (), readouts: Readouts = ()) -> Marks:
        return Marks(outlines, self.rows, self.strength, readouts)
