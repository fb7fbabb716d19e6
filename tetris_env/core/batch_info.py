"""The `info` of a Gymnasium batch: an array for each key, and a mask `_key` of the games that give it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.core.reuse import read_only
from tetris_env.core.step_config import StepConfig
from tetris_env.engine.results import Finals, Results


def with_masks(info: Mapping[str, Any], mask: NDArray[np.bool_]) -> dict[str, Any]:
    return {**info, **{f"_{name}": mask.copy() for name in info}}


class BatchInfo:
    """It prepares the masks once, since `with_masks` would take longer than a small batch's step."""

    def __init__(self, config: StepConfig, count: int, *, copy: bool) -> None:
        self._config = config
        self._mask_names = [f"_{name}" for name in config.empty_info()]
        self._all_true = np.ones((len(self._mask_names), count), np.bool_)
        self._shared_masks = None if copy else dict.fromkeys(self._mask_names, read_only(self._all_true[0]))

    def of(self, scalars: NDArray[np.int64], flags: NDArray[np.bool_], mask: Any = None) -> dict[str, Any]:
        """`mask` has the games that give the keys, unless all do."""
        info = self._config.info_of_batch(scalars, flags)
        if mask is None and self._shared_masks:
            return info | self._shared_masks
        masks = self._all_true.copy() if mask is None else self._all_true & mask
        # Not strict, since reaching the end of an array costs an exception.
        info.update(zip(self._mask_names, masks))  # noqa: B905
        return info

    def with_finals(self, results: Results, finals: Finals) -> dict[str, Any]:
        """For a step within which some games were reset. It has their last observations and infos too."""
        flags, ended = results.flags, results.ended
        observations = np.full(len(ended), None, object)
        for index in np.flatnonzero(ended).tolist():
            observations[index] = self._config.observation.of_game(finals, index)
        final_scalars = np.zeros_like(finals.scalars)
        final_scalars[ended] = finals.scalars[ended]
        last = {"final_obs": observations, "final_info": self.of(final_scalars, flags & ended, ended)}
        return self.of(results.scalars, flags & ~ended) | with_masks(last, ended)
