"""The three decorators of compiled code. A kernel is called from Python, and a routine from kernels."""

import functools
import zlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import compiler, types
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from tetris_env.engine.jit.cache import enable_cache
from tetris_env.engine.jit.pipeline import KernelCompiler, RoutineCompiler
from tetris_env.engine.jit.progress import compile_in_background

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

# Kernels allocate nothing, so they run without reference counts, which would cost more than a key step.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

as_int64 = cast(Callable[[Any], int], np.int64)
"""For a field of a named tuple, which must have the same type wherever the tuple is made."""

_ENTRY_POINTS: dict[object, object] = {}


def routine(function: Function) -> Function:
    """Let kernels call the function. From Python it stays an ordinary, interpreted function.

    In compiled code its integer arguments become `int64`, unless they are `uint64`. An argument may be
    another routine, and it is then compiled once for each.
    """
    return _register_routine(function, inline=False)


def inlined(function: Function) -> Function:
    """As `routine`, for a function so small or so hot that the call would cost more than its work."""
    return _register_routine(function, inline=True)


def kernel(function: Function) -> Function:
    """Compile an entry point on its first call, and keep the result on disk where that is possible."""
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    if dispatcher is not function:  # The JIT is on.
        enable_cache(dispatcher)
        compile_in_background(dispatcher)
    return cast(Function, dispatcher)


def named_kernel(function: Function, *routines: Callable[..., Any]) -> Function:
    """As `kernel`, for a closure over these routines. The cache tells such kernels apart by name."""
    names = " ".join(f"{each.__module__}.{each.__qualname__}" for each in routines)
    function.__qualname__ = f"{function.__name__}_{routines[-1].__name__}_{zlib.crc32(names.encode()):08x}"
    return kernel(function)


def entry_point(dispatcher: Function, *arguments: Any) -> Function:
    """Return the code of a kernel that is only ever called with arguments of exactly these types.

    That skips Numba's check of the types, which costs more than a step of one game.
    """
    if not hasattr(dispatcher, "compile"):  # The JIT is off.
        return dispatcher
    if dispatcher not in _ENTRY_POINTS:
        _ENTRY_POINTS[dispatcher] = dispatcher.compile(tuple(map(numba.typeof, arguments)))
    return cast(Function, _ENTRY_POINTS[dispatcher])


def call_kernel(dispatcher: Callable[..., Result], *arguments: Any) -> Result:
    """Call it through its `entry_point`."""
    return entry_point(dispatcher, *arguments)(*arguments)


def _register_routine(function: Function, inline: bool) -> Function:
    """Numba's `register_jitable` would compile it again for each kind of integer, and for each constant."""

    @functools.cache
    def compiled(argument_types: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": inline, **_OPTIONS}
        cpu_target.options.parse_as_flags(flags, options)
        flags.no_compile = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        return compiler.compile_extra(
            *contexts, function, argument_types, None, flags, {}, pipeline_class=RoutineCompiler
        )

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, argument_types: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return None if keywords else compiled(tuple(map(widened, argument_types))).signature

    def write_call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = compiled(signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, values)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(write_call)
    return function


def widened(kind: Any) -> Any:
    """The type in which a routine takes an argument."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind
