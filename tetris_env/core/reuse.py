"""The arrays behind `copy=False`: a batch keeps them, and its caller may only read them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.core.step_config import StepConfig
from tetris_env.engine.jit.records import aligned_zeros
from tetris_env.engine.results import Results


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that `setflags` cannot make writable either."""
    return np.asarray(array.data.toreadonly())


def _each(function: Callable[[NDArray[Any]], NDArray[Any]], observations: Any) -> Any:
    if isinstance(observations, dict):
        return {name: function(part) for name, part in observations.items()}
    return function(observations)


class ReusedRows:
    """The rows that the step kernel keeps up to date."""

    def __init__(self, config: StepConfig, count: int) -> None:
        self._layouts = layouts = config.result_layouts(count)
        self._rows, self._scalars = aligned_zeros(*layouts[0]), aligned_zeros(*layouts[1])
        kept = self.next_results()._replace(
            observations=read_only(self._rows), scalars=read_only(self._scalars)
        )
        self._observations = config.observation.of_batch(kept)

    def next_results(self) -> Results:
        """Return the kept rows, with new arrays for the rewards and flags."""
        return Results(self._rows, self._scalars, np.empty(*self._layouts[2]), np.empty(*self._layouts[3]))

    def observations(self) -> Any:
        """A dict is new each time, as wrappers add to it."""
        observations = self._observations
        return observations.copy() if type(observations) is dict else observations


class ReusedCopies:
    """For observations that are put together outside the kernel."""

    def __init__(self) -> None:
        self._kept: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ReusedCopies, ()

    def holding(self, observations: Any) -> Any:
        """Copy them into the same arrays as the last."""
        if self._kept is None:
            self._kept = _each(np.copy, observations)
        elif isinstance(observations, dict):
            for name, part in observations.items():
                self._kept[name][...] = part
        else:
            self._kept[...] = observations
        return _each(read_only, self._kept)
