"""How engine functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.typing.templates import infer_global

from tetris_env.engine.jit.cache import enable_cache
from tetris_env.engine.jit.interrupts import interrupts_between_passes

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they run without reference counts, which would cost more than a key step.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

wide = cast(Callable[[Any], int], np.int64)
"""Makes a number 64-bit. Each other kind of integer, and each constant, would compile a routine again."""

_ROUTINES: list[object] = []
_ENTRY_POINTS: dict[object, object] = {}


def _callable_from_kernels(function: Function, **options: Any) -> Function:
    # `register_jitable` would do, but it compiles a function again for each kind of caller.
    compiled = numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function)
    if compiled is not function:  # The JIT is on.
        _ROUTINES.append(compiled)  # Numba holds it only weakly.
        infer_global(function, numba.typeof(compiled))
    return function


def routine(function: Function) -> Function:
    """Let kernels call the function. From Python it stays an ordinary, interpreted function."""
    return _callable_from_kernels(function, forceinline=False)


def inlined(function: Function) -> Function:
    """As `routine`, for a function so small or so hot that the call would cost more than its work."""
    return _callable_from_kernels(function, forceinline=True)


def spliced(function: Function) -> Function:
    """For a function that does little but call large ones: its body is pasted into its callers.

    Each level of calls optimises all the code beneath it once more, so a level saved is seconds saved.
    """
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile an entry point on its first call, and keep the result on disk where that is possible."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if dispatcher is not function:  # The JIT is on.
        enable_cache(dispatcher)
        dispatcher.compile = interrupts_between_passes()(dispatcher.compile)
    return cast(Function, dispatcher)


def entry_point(dispatcher: Function, *arguments: Any) -> Function:
    """Return the code of a kernel that is only ever called with arguments of exactly these types.

    That skips Numba's look at the types, which costs more than a step of one game.
    """
    if not hasattr(dispatcher, "compile"):  # The JIT is off.
        return dispatcher
    if dispatcher not in _ENTRY_POINTS:
        _ENTRY_POINTS[dispatcher] = dispatcher.compile(tuple(map(numba.typeof, arguments)))
    return cast(Function, _ENTRY_POINTS[dispatcher])
