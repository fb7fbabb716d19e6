"""The "board" observation as a row of columns, for a convolution along them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tetris_agents.networks.key_table import KeyTable
from tetris_agents.networks.scorer_inputs import Floats, Observations, Routes, ScorerInputs, rescaled
from tetris_env.engine.api import kernel

LOCKED = 1
STEEPEST = 3  # larger steps between neighbouring columns look like this one
WINDOW = 6  # columns seen for a drop: one left of its leftmost cell, and four right of it

# A column's channels: the step from its left neighbour (one-hot); whether it is a wall; its height above the
# mean; how thinly its highest hole is covered; and how full the row just above its top is.
WALL, HEIGHT, COVER, FILL = range(2 * STEEPEST + 1, 2 * STEEPEST + 5)
CHANNELS = FILL + 1

_GAMES_CHECKED = 8  # A wrapper changes every game alike.


class BoardView:
    """Each column is a site whose inputs are the skyline around it.

    Nothing here drops a piece: which shapes fit which skylines is for the network to learn.
    """

    input_size = WINDOW * CHANNELS
    summary_size = CHANNELS

    def __init__(self, piece_count: int, key_table: KeyTable | None) -> None:
        self.output_size = 4 * piece_count
        self._piece_count = piece_count
        self._key_table = key_table

    def check(self, observations: Observations) -> None:
        sample = observations["board"][:_GAMES_CHECKED]
        if sample.dtype.kind == "f" and (sample != np.abs(np.round(sample))).any():
            raise rescaled("board", "0, 1 and 2")

    def drops(self, observations: Observations) -> ScorerInputs:
        """Arrange a batch of observations."""
        columns = _columns(observations["board"])
        games = len(columns)
        windows = sliding_window_view(columns.reshape(games, -1), self.input_size, axis=1)[:, ::CHANNELS]
        pieces = self._pieces(observations) % self._piece_count
        outputs = (4 * pieces[:, :, None] + np.arange(4)).reshape(games, -1)
        if (routes := self.routes(observations)) is None:
            return ScorerInputs(windows.copy(), outputs, None, None)
        return ScorerInputs(windows.copy(), outputs, routes.offsets, routes.first_keys)

    def routes(self, observations: Observations) -> Routes | None:
        if self._key_table is None:
            return None
        pieces, column = self._pieces(observations), whole_numbers(observations["position"])[:, 1]
        keys = self._key_table.look_up(pieces[:, 0], whole_numbers(observations["orientation"])[:, 0], column)
        if "hold" in observations:
            allowed = (whole_numbers(observations["can_hold"]) == 1) & (pieces[:, 1:] < self._piece_count)
            keys = self._key_table.with_hold(keys, pieces[:, 1] % self._piece_count, allowed)
        return Routes(*keys, (observations["board"] == LOCKED, pieces))

    def summary(self, drops: ScorerInputs) -> Floats:
        """The channels of the mean column."""
        width = drops.inputs.shape[1]
        mean_window: Floats = np.full(width, 1 / width, np.float32) @ drops.inputs  # faster than `mean`
        return mean_window[:, CHANNELS : 2 * CHANNELS]

    def _pieces(self, observations: Observations) -> NDArray[np.int64]:
        """A new array with the current piece and, with hold, the swapped one."""
        swapped = [self._swapped(observations)] if "hold" in observations else []
        return np.hstack([whole_numbers(observations["piece"]), *swapped])

    def _swapped(self, observations: Observations) -> NDArray[np.int64]:
        """The piece that a hold would bring; the number of pieces where it is not known yet."""
        held = whole_numbers(observations["hold"])
        if "queue" not in observations:
            return held
        return np.where(held < self._piece_count, held, whole_numbers(observations["queue"])[:, :1])


def whole_numbers(values: NDArray[np.generic]) -> NDArray[np.int64]:
    """As (games, n) integers: SB3 gives a Discrete with or without its last axis."""
    return values.reshape(len(values), -1).astype(np.int64, copy=False)


def _columns(boards: NDArray[np.uint8]) -> Floats:
    """The channels of every column, walls included: (games, width + WINDOW - 1, CHANNELS)."""
    games, rows, width = boards.shape
    columns = np.zeros((games, width + WINDOW - 1, CHANNELS), np.float32)
    _write_columns(np.ascontiguousarray(boards, np.uint8), np.empty((3, max(rows, width)), np.int32), columns)
    return columns


@kernel
def _write_columns(boards: NDArray[np.uint8], counts: NDArray[np.int32], out: Floats) -> None:
    games, rows, width = boards.shape
    heights, column_cells, row_cells = counts[0, :width], counts[1], counts[2]
    for game in range(games):
        counts[:] = 0
        for row in range(rows):
            count = 0
            for x in range(width):
                locked = boards[game, row, x] == LOCKED
                count += locked
                column_cells[x] += locked
                heights[x] += column_cells[x] > 0
            row_cells[row] = count
        mean_height = heights.sum() / width
        for x in range(width):
            step, top = heights[x] - heights[max(x - 1, 0)], rows - heights[x]
            out[game, x + 1, STEEPEST + max(-STEEPEST, min(step, STEEPEST))] = 1
            out[game, x + 1, HEIGHT] = (heights[x] - mean_height) / 4
            if heights[x] > column_cells[x]:
                cover = 1
                while boards[game, top + cover, x] == LOCKED:
                    cover += 1
                out[game, x + 1, COVER] = 2 / (1 + cover)
            if top > 0:
                out[game, x + 1, FILL] = (row_cells[top - 1] / width) ** 2
        out[game, 0, WALL] = 1
        out[game, width + 1 :, WALL] = 1
