"""Working memory whose size depends on the position, for the one search that scratch memory cannot hold."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable
from numba.np.arrayobj import populate_array
from numpy.typing import DTypeLike

_SIZE = cgutils.intp_t


def allocator(dtype: DTypeLike) -> Callable[[int], Any]:
    """Return a routine that gives so many zeroed elements, to be handed to `free`."""
    kind = types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C")

    def allocate(count: int) -> Any:
        return np.zeros(count, dtype)

    def write(context: Any, builder: Any, call: Any, values: Any) -> Any:
        count, size = context.cast(builder, values[0], call.args[0], types.intp), np.dtype(dtype).itemsize
        memory = _call(builder, "PyMem_RawCalloc", cgutils.voidptr_t, count, _SIZE(size))
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, memory)):
            context.call_conv.return_user_exc(builder, MemoryError, ())
        array = context.make_array(kind)(context, builder)
        data = builder.bitcast(memory, array.data.type)
        populate_array(array, data, [count], [_SIZE(size)], size, meminfo=None)
        return array._getvalue()

    type_callable(allocate)(lambda context: lambda count: kind)
    lower_builtin(allocate, types.Integer)(write)
    return allocate


def free(array: Any) -> None:
    """With the JIT off, that is left to Python."""


def _write_free(context: Any, builder: Any, call: Any, values: Any) -> Any:
    data = context.make_array(call.args[0])(context, builder, values[0]).data
    _call(builder, "PyMem_RawFree", ir.VoidType(), builder.bitcast(data, cgutils.voidptr_t))
    return context.get_dummy_value()


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


type_callable(free)(lambda context: lambda array: types.none)
lower_builtin(free, types.Array)(_write_free)
