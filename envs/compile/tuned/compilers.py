"""Optimising each loop that Python calls once, together with all of its kernels.

Numba would optimise each small function and emit machine code for it, together with all that it
calls, and then again for each caller. That doubles the cold start, and makes slower code.
"""

import contextlib
import types
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NativeLowering, NoPythonSupportedFeatureValidation

from pokerzoo.envs.compile.tuned.cache import LoopCache
from pokerzoo.envs.compile.tuned.lowering import ShortLoopLowering, UnsignedIndices


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        [pipeline] = super().define_pipelines()
        pipeline.add_pass_after(UnsignedIndices, NoPythonSupportedFeatureValidation)
        pipeline.passes = [
            (ShortLoopLowering if step is NativeLowering else step, description)
            for step, description in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(_Compiler):
    """Stops at LLVM's text, for a function that only other compiled code calls."""

    def compile_extra(self, function: Any) -> Any:
        library = _KernelLibrary(self.state.targetctx.codegen(), function.__name__)
        # Numba's `forceinline` would spread to the callees, and have them all compiled twice.
        library.always_inline = getattr(function, "always_inline", False)
        self.state.library = library
        return super().compile_extra(function)


class EntryCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    always_inline = False

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if self.always_inline and not function.is_declaration:
                function.add_function_attribute("alwaysinline")

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    @property
    def codegen(self) -> Any:
        # Without machine code there is no address at which to store an environment.
        return types.SimpleNamespace(set_env=lambda name, environment: None)


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = "internal"  # a kernel with one caller is then always inlined
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization = options.loop_interleaving = False  # our loops are too short
        options.slp_vectorization = False
        passes = llvm.create_pass_builder(self._codegen._tm, options)
        passes.getModulePassManager().run(self._final_module, passes)


# Without reference counts kernels run faster and compile sooner, but they cannot allocate.
KERNEL_OPTIONS: dict[str, Any] = {"pipeline_class": KernelCompiler, "_nrt": False}
_ENTRY_OPTIONS = {"pipeline_class": EntryCompiler, "_nrt": False, "no_cfunc_wrapper": True}


def compile_loop(function: Any, **options: Any) -> Any:
    compiled = numba.njit(function, **_ENTRY_OPTIONS, **options)
    with contextlib.suppress(RuntimeError):  # nowhere to write: compile on every start
        compiled._cache = LoopCache(function)
    return compiled
