"""SB3 wants a new dict for each game at each step, and making them takes over half as long as the step.

A dict that is still empty, and that nobody else holds, cannot be told from a new one, so it is handed out
again. Asking each dict would cost half of what that saves. So a kernel reads their counts of references and
of items where CPython keeps them. An interpreter that keeps them elsewhere gets new dicts.
"""

import functools
import sys
from collections.abc import Callable
from itertools import repeat
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.api import entry_point, kernel

FEWEST_REUSED = 64
"""Fewer dicts are made as quickly as they are checked."""
_WORD = np.dtype(np.intp)
_REFERENCES, _ITEMS = 0, 2
"""The words of a dict that are `ob_refcnt` and `ma_used`."""
_STEPS_WITHOUT_REUSE = 50


def _new_dicts(count: int) -> list[dict[str, Any]]:
    return [{} for _ in repeat(None, count)]


@kernel
def _are_unused(memory: NDArray[np.intp], starts: NDArray[np.intp]) -> bool:
    in_use = 0
    for index in range(len(starts)):
        in_use |= (memory[starts[index] + _REFERENCES] ^ 1) | memory[starts[index] + _ITEMS]
    return bool(in_use == 0)


class _Pool:
    """Dicts that it keeps alive, which makes their memory safe to read."""

    def __init__(self, count: int) -> None:
        self.dicts = _new_dicts(count)
        addresses = np.fromiter(map(id, self.dicts), np.uintp, count)
        lowest = addresses.min()
        starts = ((addresses - lowest) // _WORD.itemsize).astype(_WORD)
        shape, data = (int(starts.max()) + _ITEMS + 1,), (int(lowest), True)
        interface = {"version": 3, "data": data, "shape": shape, "typestr": _WORD.str}
        # Between the dicts, this array spans memory that may not be read. So it is not an attribute.
        memory = np.asarray(SimpleNamespace(__array_interface__=interface))
        are_unused = entry_point(_are_unused, memory, starts)
        self.is_unused: Callable[[], bool] = lambda: are_unused(memory, starts)


@functools.cache
def can_reuse() -> bool:
    """Whether a pool notices both a reference and an item, on this interpreter."""
    if sys.implementation.name != "cpython":
        return False
    pool = _Pool(2)
    holder = [pool.dicts[1]]
    while_held = pool.is_unused()
    holder.pop()["key"] = None
    while_filled = pool.is_unused()
    pool.dicts[1].clear()
    return pool.is_unused() and not (while_held or while_filled)


class EmptyInfos:
    """Its owner lets one thread at a time use it."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pools: list[_Pool] = []
        """Two take turns, as a caller still holds one step's infos during the next."""
        self._steps_without_reuse = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return EmptyInfos, (self._count,)

    def take(self) -> list[dict[str, Any]]:
        """Return a list of empty dicts that are the caller's to keep or change."""
        pools = self._pools
        if len(pools) == 2:
            pools.reverse()
            if pools[1].is_unused():
                return pools[1].dicts.copy()
            # A caller that keeps or fills them is likely to go on doing so.
            pools.clear()
            self._steps_without_reuse = _STEPS_WITHOUT_REUSE
        if self._steps_without_reuse or self._count < FEWEST_REUSED or not can_reuse():
            self._steps_without_reuse = max(self._steps_without_reuse - 1, 0)
            return _new_dicts(self._count)
        pools.append(_Pool(self._count))
        return pools[-1].dicts.copy()
