"""The keys that `extra_info` adds to `info`, and their columns of the step's `scalars`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine import reports
from tetris_env.support.checks import choose_several

_MASK = "action_mask"
_FACTS = {
    "spin": reports.SPIN,
    "combo": reports.COMBO,
    "back_to_back": reports.BACK_TO_BACK,
    "level": reports.LEVEL,
    "attack": reports.ATTACK,
}


class ExtraInfo:
    def __init__(self, names: object, first_column: int, action_count: int) -> None:
        self.names = choose_several("extra_info", () if names is None else names, (_MASK, *_FACTS))
        self.has_mask = _MASK in self.names
        self._facts = [(name, first_column + _FACTS[name]) for name in self.names if name != _MASK]
        self.has_facts = bool(self._facts)
        first_of_mask = first_column + reports.ACTION_MASK
        self._mask_columns = slice(first_of_mask, first_of_mask + action_count)
        self.column_count = reports.ACTION_MASK + action_count * self.has_mask if self.names else 0

    def of_batch(self, scalars: NDArray[np.int64]) -> dict[str, Any]:
        info = {name: scalars[:, column] for name, column in self._facts}
        if "back_to_back" in info:
            info["back_to_back"] = info["back_to_back"] != 0
        if self.has_mask:
            info[_MASK] = scalars[:, self._mask_columns].astype(np.int8)
        return info

    def of_one(self, scalars: NDArray[np.int64]) -> dict[str, Any]:
        info: dict[str, Any] = {name: scalars.item(column) for name, column in self._facts}
        if "back_to_back" in info:
            info["back_to_back"] = info["back_to_back"] != 0
        if self.has_mask:
            info[_MASK] = scalars[self._mask_columns].astype(np.int8)
        return info
