"""The first layer in torch."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.sparse.row_sums import sum_by_code, sum_rows


def first_layer(table: torch.Tensor, codes: NDArray[np.int32]) -> torch.Tensor:
    """As `embedding_bag`, whose backward pass would take most of the training's time."""
    sums: torch.Tensor = _SumOfRows.apply(table, codes)  # type: ignore[no-untyped-call]
    return sums


class _SumOfRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: torch.Tensor, codes: NDArray[np.int32]) -> torch.Tensor:
        context.codes, context.code_count = codes, len(table)
        return torch.from_numpy(sum_rows(table.detach().numpy(), codes))

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        by_example = gradients[0].contiguous().numpy()
        return torch.from_numpy(sum_by_code(by_example, context.codes, context.code_count)), None
