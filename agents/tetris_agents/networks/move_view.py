"""The "board" observation by moves, as the cells around each move."""

import numpy as np
from numpy.typing import NDArray

from tetris_agents.networks.board_view import LOCKED, BoardView, whole_numbers
from tetris_agents.networks.scorer_inputs import (
    INVALID_SCORE,
    Floats,
    Observations,
    ScorerInputs,
    slots_in_use,
)
from tetris_env.engine.api import kernel

# The patch starts one row above a move's top cell, and one column left of its leftmost.
PATCH_ROWS, PATCH_COLUMNS = 7, 6
PIECE_ROWS = 4

# After the patch: 1 / the empty cells of each row of the piece, the height above the mean, two spins, and 1.
FILL = PATCH_ROWS * PATCH_COLUMNS
HEIGHT, MINI_SPIN, FULL_SPIN, CONSTANT = range(FILL + PIECE_ROWS, FILL + PIECE_ROWS + 4)


class MoveView(BoardView):
    """Each listed move is a site, with an output for each piece and orientation, of which one is its own."""

    input_size = summary_size = CONSTANT + 1

    def __init__(self, piece_count: int) -> None:
        super().__init__(piece_count, None)

    def drops(self, observations: Observations) -> ScorerInputs:
        """Arrange a batch of observations. It leaves out the end of the list that no game uses."""
        boards, moves = np.ascontiguousarray(observations["board"], np.uint8), observations["moves"]
        listed = moves[:, :, 0] >= 0
        count = slots_in_use(listed)
        moves, listed = np.ascontiguousarray(moves[:, :count], np.int64), listed[:, :count]
        inputs = np.zeros((len(boards), count, self.input_size), np.float32)
        _write_inputs(boards, moves, np.empty((2, max(boards.shape[1:])), np.int64), inputs)
        pieces = whole_numbers(observations["piece"])
        if "hold" in observations:
            pieces = np.where(moves[:, :, 0] == 1, self._swapped(observations), pieces)
        outputs = np.where(listed, 4 * pieces + moves[:, :, 1], 0)
        return ScorerInputs(inputs, None, np.where(listed, 0, np.float32(INVALID_SCORE)), None, outputs)

    def summary(self, drops: ScorerInputs) -> Floats:
        """The inputs of the mean move."""
        totals = drops.inputs.sum(axis=1)
        summary: Floats = totals / np.maximum(totals[:, CONSTANT:], 1)
        return summary


@kernel
def _write_inputs(
    boards: NDArray[np.uint8], moves: NDArray[np.int64], counts: NDArray[np.int64], out: Floats
) -> None:
    """Walls and the floor count as filled, and what is above the grid as empty."""
    games, rows, width = boards.shape
    heights, row_cells = counts[0], counts[1]
    for game in range(games):
        counts[:] = 0
        for row in range(rows):
            for x in range(width):
                locked = boards[game, row, x] == LOCKED
                row_cells[row] += locked
                heights[x] += locked or heights[x] > 0
        mean_height = heights.sum() / width
        for index in range(moves.shape[1]):
            top, left, spin = moves[game, index, 2], moves[game, index, 3], moves[game, index, 4]
            if not 0 <= top < rows:
                continue
            inputs = out[game, index]
            for down in range(PATCH_ROWS):
                for right in range(PATCH_COLUMNS):
                    row, x = top + down - 1, left + right - 1
                    is_filled = (
                        row >= rows or not 0 <= x < width or (row >= 0 and boards[game, row, x] == LOCKED)
                    )
                    inputs[down * PATCH_COLUMNS + right] = is_filled
            for down in range(min(PIECE_ROWS, rows - top)):
                inputs[FILL + down] = 1 / max(width - row_cells[top + down], 1)
            inputs[HEIGHT] = (rows - top - mean_height) / 4
            inputs[MINI_SPIN], inputs[FULL_SPIN], inputs[CONSTANT] = spin == 1, spin == 2, 1
