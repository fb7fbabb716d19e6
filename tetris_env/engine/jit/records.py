"""Records: NumPy structured types, declared as classes so that mypy knows their fields.

    class Example(Record):
        count: Int64
        table: Annotated[Int32s, (8, 16)]

    examples = new_records(Example, 3)
    examples[0].count += 1

The classes are never instantiated. At run time a record is an element of a structured array.
"""

import functools
import math
from typing import TYPE_CHECKING, Annotated, Any, Protocol, Self, TypeVar, cast, get_type_hints, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

CACHE_LINE = 64

Bool = Annotated[bool, np.bool_]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
UInt32 = Annotated[int, np.uint32]
UInt64 = Annotated[int, np.uint64]
Float64 = Annotated[float, np.float64]
# A field that is an array adds its shape: `Annotated[Int32s, 4]`.
Int16s = Annotated[NDArray[np.int16], np.int16]
Int32s = Annotated[NDArray[np.int32], np.int32]
Int64s = Annotated[NDArray[np.int64], np.int64]
UInt64s = Annotated[NDArray[np.uint64], np.uint64]
Float32s = Annotated[NDArray[np.float32], np.float32]
Float64s = Annotated[NDArray[np.float64], np.float64]


class Record:
    """A field is one of the types above, or another record. In Python, `record["x"]` is the faster way in."""

    if TYPE_CHECKING:

        def __getitem__(self, name: str) -> Any: ...

        def __setitem__(self, name: str, value: Any) -> None: ...


AnyRecord = TypeVar("AnyRecord", bound=Record)
_Element = TypeVar("_Element", bound=Record, covariant=True)


class Records(Protocol[_Element]):
    """A structured array. A field's name gives that field of every record."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __len__(self) -> int: ...

    @overload
    def __getitem__(self, index: int | tuple[int, int]) -> _Element: ...
    @overload
    def __getitem__(self, index: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> Self: ...

    def __setitem__(self, index: int | tuple[int, int] | str | slice, value: Any) -> None: ...

    def copy(self) -> Self: ...


def new_records(kind: type[AnyRecord], count: int = 1) -> Records[AnyRecord]:
    return cast(Records[AnyRecord], aligned_zeros((count,), dtype_of(cast(type, kind))))


@functools.cache
def dtype_of(kind: type[Record]) -> np.dtype[Any]:
    """The fields lie in the class's order, and those that fill a cache line start on one."""
    fields = {name: _field_dtype(hint) for name, hint in get_type_hints(kind, include_extras=True).items()}
    offsets, size, widest = [], 0, 1
    for name, dtype in fields.items():
        if hasattr(np.record, name):
            raise ValueError(f"With the JIT off, NumPy's own attribute would hide the field {name!r}.")
        alignment = CACHE_LINE if dtype.itemsize >= CACHE_LINE else dtype.alignment
        offsets.append(size + -size % alignment)
        size, widest = offsets[-1] + dtype.itemsize, max(widest, alignment)
    layout: Any = {"names": [*fields], "formats": [*fields.values()], "offsets": offsets}
    plain = np.dtype(layout | {"itemsize": size + -size % widest}, align=True)
    return np.dtype((np.record, plain))  # `np.record` makes `game.x` work with the JIT off too.


def _field_dtype(hint: Any) -> np.dtype[Any]:
    if not hasattr(hint, "__metadata__"):
        return dtype_of(hint)
    element, *shape = hint.__metadata__
    dtype: np.dtype[Any] = np.dtype((element, *shape) if shape else element)
    return dtype


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return an array that starts on a cache line, where vector loads and stores are fastest."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)
