"""A routine that is compiled once, apart from its callers, and only in a process that needs it."""

import ctypes
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from tetris_env.engine.jit.compiler import Function, kernel, widened

_bindings: dict[object, tuple[Any, ctypes.c_void_p]] = {}


def late_bound(function: Function) -> Function:
    """Let kernels call the function through a pointer, which `bind` fills in. It must return nothing."""
    symbol, pointer = f"{function.__module__}.{function.__qualname__}.pointer", ctypes.c_void_p()
    _bindings[function] = kernel(function), pointer
    binding.add_symbol(symbol, ctypes.addressof(pointer))  # By name, so that callers can be cached.

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, argument_types: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return None if keywords else signature(types.none, *map(widened, argument_types))

    def write_call(context: Any, builder: Any, call: Any, values: Any) -> Any:
        kind = context.call_conv.get_function_type(types.none, call.args).as_pointer()
        variable = builder.module.globals.get(symbol) or ir.GlobalVariable(builder.module, kind, symbol)
        callee = builder.load(variable)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, callee)):
            context.call_conv.return_user_exc(builder, RuntimeError, (f"{function.__name__} is not bound.",))
        status, result = context.call_conv.call_function(builder, callee, types.none, call.args, values)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(write_call)
    return function


def bind(function: Callable[..., None], *examples: Any) -> None:
    """Compile it, or load it from the cache. Every call must have the types of these arguments."""
    dispatcher, pointer = _bindings[function]
    if not pointer and not numba.config.DISABLE_JIT:
        kinds = tuple(map(numba.typeof, examples))
        dispatcher.compile(kinds)
        compiled = dispatcher.overloads[kinds]
        pointer.value = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
