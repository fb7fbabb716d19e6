"""Sixteen 32-bit numbers at once: one column, or one drop, in each lane.

The bodies below say what each operation means, on NumPy arrays, and are what runs with the JIT off.
In a kernel a `Lanes` value is one vector register (or several, on a narrower processor) and each
operation an instruction or two: see `lanes_codegen`. The operators `+ - * & | ^ ~` and comparisons
work lane by lane, with a number standing for sixteen copies. A comparison gives 0 or 1: combine
such flags with `&` and `|`, never `~`. There are no in-place operators.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.jit import lanes_codegen as codegen

LANES = codegen.LANES
BYTES = codegen.BYTES
Lanes = Any
Index = int | tuple[int, ...]


def _span(array: NDArray[Any], index: Index) -> tuple[Any, ...]:
    *outer, start = index if isinstance(index, tuple) else (index,)
    if not 0 <= start <= array.shape[-1] - LANES:
        raise IndexError("lanes reach outside the array")
    return (*outer, slice(start, start + LANES))


def _bits(value: Lanes) -> NDArray[np.uint64]:
    return np.broadcast_to(value, LANES).astype(np.uint32).astype(np.uint64)


@codegen.load
def load(array: NDArray[Any], index: Index) -> Lanes:
    """Read along the last axis from `index` on. The array holds `uint8`, `int32` or `float32`."""
    return array[_span(array, index)].astype(np.float32 if array.dtype == np.float32 else np.int32)


@codegen.store
def store(array: NDArray[Any], index: Index, value: Lanes) -> None:
    array[_span(array, index)] = value


@codegen.unpack_bits
def unpack_bits(target: NDArray[np.uint8], start: int, word: np.uint64) -> None:
    """Write a word's bits as `BYTES` bytes of 0 or 1 from `start` on, the lowest bit first."""
    target[start : start + BYTES] = word >> np.arange(BYTES, dtype=np.uint64) & np.uint64(1)


@codegen.prefetch
def prefetch(array: NDArray[Any], index: Index) -> None:
    """Ask for the cache line of an element that will soon be used. The index may be out of bounds."""


@codegen.spread
def spread(number: float | np.float32) -> Lanes:
    return np.full(LANES, number, np.float32 if isinstance(number, float | np.floating) else np.int32)


@codegen.lane_numbers
def lane_numbers() -> Lanes:
    return np.arange(LANES, dtype=np.int32)


@codegen.as_float
def as_float(value: Lanes) -> Lanes:
    return value.astype(np.float32)


@codegen.where
def where(flags: Lanes, if_set: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(flags, if_set, otherwise)


@codegen.larger
def larger(first: Lanes, second: Lanes) -> Lanes:
    return np.maximum(first, second)


@codegen.smaller
def smaller(first: Lanes, second: Lanes) -> Lanes:
    return np.minimum(first, second)


@codegen.shift_left
def shift_left(value: Lanes, count: Lanes) -> Lanes:
    """A count outside 0 to 31 gives 0."""
    return (_bits(value) << np.minimum(_bits(count), 32)).astype(np.int32)


@codegen.shift_right
def shift_right(value: Lanes, count: Lanes) -> Lanes:
    """Zeros come in at the top. A count outside 0 to 31 gives 0."""
    return (_bits(value) >> np.minimum(_bits(count), 32)).astype(np.int32)


@codegen.from_next_lane
def from_next_lane(value: Lanes) -> Lanes:
    """Each lane gets the whole number of the one after it, and the last gets 0."""
    return np.append(value[1:], 0).astype(np.int32)


@codegen.from_previous_lane
def from_previous_lane(value: Lanes) -> Lanes:
    """Each lane gets the whole number of the one before it, and the first gets 0."""
    return np.append(0, value[:-1]).astype(np.int32)


@codegen.count_ones
def count_ones(value: Lanes) -> Lanes:
    return np.bitwise_count(_bits(value)).astype(np.int32)


@codegen.leading_zeros
def leading_zeros(value: Lanes) -> Lanes:
    return 32 - np.frexp(_bits(value))[1]


@codegen.first_set
def first_set(flags: Lanes) -> int:
    """The first lane that is not 0, or `LANES` if there is none."""
    return int(np.argmax(np.append(flags, 1) != 0))


@codegen.flag_bits
def flag_bits(flags: Lanes) -> int:
    """Bit i is set where lane i is not 0."""
    return int(((flags != 0) << np.arange(LANES)).sum())


@codegen.any_set
def any_set(flags: Lanes) -> bool:
    return bool(flags.any())


@codegen.total
def total(value: Lanes) -> Any:
    return value.sum()


@codegen.largest
def largest(value: Lanes) -> Any:
    return value.max()


@codegen.union
def union(value: Lanes) -> Any:
    """The bits that are set in any lane."""
    return np.bitwise_or.reduce(value.astype(np.int32))


@codegen.lowest_bit
def lowest_bit(number: int) -> int:
    """The place of the lowest bit that is set in one number, which is not 0."""
    return (int(number) & -int(number)).bit_length() - 1


@codegen.bit_count
def bit_count(number: int) -> int:
    """How many bits are set in one number, which is not negative."""
    return int(number).bit_count()
