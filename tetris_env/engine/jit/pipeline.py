"""A shorter way through Numba's compiler.

Numba optimises each function, with all that it calls, and makes machine code of it. So code six calls deep is
optimised seven times. Here routines stay as LLVM IR, and only the kernel is optimised.
"""

from typing import Any, ClassVar

from llvmlite import binding
from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass

from tetris_env.engine.jit.lowering import KernelLowering


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lower(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "bigtetris_lowering"
    lowering_class = KernelLowering


# Numba's other passes are for what kernels do not use: closures, `with`, array expressions, reference counts.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.AnnotateTypes,
    _Lower,
    typed_passes.NoPythonBackend,
)


class _MemoizedTyping:
    """Numba's typing context, with a memory of each call. Numba tries dozens of overloads for a `+`."""

    _signatures: ClassVar[dict[object, Any]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        call = function, tuple(arguments), tuple(dict(keywords).items())
        if call not in self._signatures:
            self._signatures[call] = self._context.resolve_function_type(function, arguments, keywords)
        return self._signatures[call]


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Numba runs LLVM's optimiser twice, the first time for reference counts, which kernels lack."""
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:  # A routine: its unused arguments may go.
                function.linkage = binding.Linkage.internal
        passes = self._codegen._module_pass_manager()
        manager, *builder = passes if isinstance(passes, tuple) else (passes,)  # A pair from Numba 0.62 on.
        manager.run(self._final_module, *builder)


class _RoutineLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        """Left to each kernel that links this library."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    library_class = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.typingctx = _MemoizedTyping(state.typingctx)
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        manager = PassManager("nopython")
        for each in _PASSES:
            manager.add_pass(each, each.name())
        manager.finalize()
        return [manager]


class RoutineCompiler(KernelCompiler):
    library_class = _RoutineLibrary
