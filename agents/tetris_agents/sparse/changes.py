"""A move changes few of a position's codes, so the first layer's sums after it follow from those before."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.api import BAND, LANES, Int32s, Int64, Record, inlined, lanes
from tetris_env.rules import MAX_WIDTH

BLOCK = 4 * LANES
"""The first layer has a multiple of so many units."""
_MOST_CODES = 3 * MAX_WIDTH + BAND
"""Those of a value network on the widest board."""


class Change(Record):
    """The codes in which two positions differ. Code 0 stands for nothing."""

    old: Annotated[Int32s, _MOST_CODES]
    new: Annotated[Int32s, _MOST_CODES]
    count: Int64


@inlined
def note_change(change: Change, count: int, old: int, new: int) -> int:
    """Return the new count."""
    change.old[count], change.new[count] = old, new
    return count + int(old != new)


@inlined
def note_changes(change: Change, count: int, old: NDArray[np.int32], new: NDArray[np.int32], at: int) -> int:
    """Of the codes at the places whose bits are set in `at`."""
    while at:
        place = lanes.lowest_bit(at)
        at &= at - 1
        change.old[count], change.new[count] = old[place], new[place]
        count += 1
    return count


@inlined
def _difference(table: NDArray[np.float32], new: int, old: int, start: int) -> Any:
    return lanes.load(table, (new, start)) - lanes.load(table, (old, start))


@inlined
def apply_change(
    table: NDArray[np.float32],
    change: Change,
    sums: NDArray[np.float32],
    least: float,
    out: NDArray[np.float32],
) -> None:
    """Write the sums after the change, raised to `least`."""
    for first in range(0, len(sums), BLOCK):
        second, third, fourth = first + LANES, first + 2 * LANES, first + 3 * LANES
        a, b = lanes.load(sums, first), lanes.load(sums, second)
        c, d = lanes.load(sums, third), lanes.load(sums, fourth)
        for index in range(change.count):
            new, old = change.new[index], change.old[index]
            a, b = a + _difference(table, new, old, first), b + _difference(table, new, old, second)
            c, d = c + _difference(table, new, old, third), d + _difference(table, new, old, fourth)
        lanes.store(out, first, lanes.larger(a, least))
        lanes.store(out, second, lanes.larger(b, least))
        lanes.store(out, third, lanes.larger(c, least))
        lanes.store(out, fourth, lanes.larger(d, least))
