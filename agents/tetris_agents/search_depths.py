"""Comparing moves that a search followed to different depths."""

import numpy as np
from numpy.typing import NDArray

_TIE_BREAK = 1e-6


def ratings_by_depth(
    values: NDArray[np.float64], depths: NDArray[np.integer], count: int
) -> NDArray[np.float64]:
    """The values of so many actions, lowered so that one that was dropped sooner never comes first.

    An action of depth 0 gets -inf.
    """
    followed = np.flatnonzero(depths[:count])
    order = followed[np.lexsort((-values[followed], -depths[followed]))]
    ratings = np.full(count, -np.inf)
    ratings[order] = np.minimum.accumulate(values[order]) - _TIE_BREAK * np.arange(len(order))
    return ratings
