"""The first layer for a batch of examples, and its gradient. Each example is a row of codes."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.api import LANES, kernel, lanes


def sum_rows(table: NDArray[np.float32], codes: NDArray[np.int32]) -> NDArray[np.float32]:
    sums = np.zeros((len(codes), table.shape[1]), np.float32)
    _add_rows(sums, table, codes, False)
    return sums


def sum_by_code(
    examples: NDArray[np.float32], codes: NDArray[np.int32], code_count: int
) -> NDArray[np.float32]:
    table = np.zeros((code_count, examples.shape[1]), np.float32)
    _add_rows(examples, table, codes, True)
    return table


@kernel
def _add_rows(
    examples: NDArray[np.float32], table: NDArray[np.float32], codes: NDArray[np.int32], to_table: bool
) -> None:
    """Add the table's rows of each example's codes to the example's row, or the other way round."""
    for example in range(len(codes)):
        for code in codes[example]:
            for at in range(0, table.shape[1] if code else 0, LANES):
                sums = lanes.load(examples, (example, at)) + lanes.load(table, (code, at))
                if to_table:
                    lanes.store(table, (code, at), sums)
                else:
                    lanes.store(examples, (example, at), sums)
