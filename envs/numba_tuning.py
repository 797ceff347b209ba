"""Three changes to how Numba builds our kernels. All lean on its internals."""

import hashlib
import types
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numba.core import ir
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NoPythonSupportedFeatureValidation


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):  # type: ignore[misc]
    _name = "pokerzoo_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", "") == "getitem"
            if indexes and isinstance(signature.args[0], numba.types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]  # its entries cannot be overwritten
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, numba.types.BaseTuple):
        return numba.types.Tuple([_unsigned(part) for part in index])
    return numba.types.uintp if isinstance(index, numba.types.Integer) else index


class KernelCompiler(Compiler):  # type: ignore[misc]
    """Takes every computed index to be 0 or more.

    Numba would check each for a count from the end, which makes kernels a few percent slower.
    """

    def define_pipelines(self) -> Any:
        [pipeline] = super().define_pipelines()
        pipeline.add_pass_after(_UnsignedIndices, NoPythonSupportedFeatureValidation)
        pipeline.finalize()
        return [pipeline]


class LinkOnlyCompiler(KernelCompiler):
    """Stops at LLVM's text, for a kernel that only other compiled code calls.

    Numba would optimise each small function and emit machine code for it, together with all
    that it calls, and then again for each caller. Doing so once, in the loop that Python calls,
    halves the cold start.
    """

    def compile_extra(self, function: Any) -> Any:
        library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__name__)
        # Numba's `forceinline` would spread to the callees, and have them all compiled twice.
        library.always_inline = getattr(function, "always_inline", False)
        self.state.library = library
        return super().compile_extra(function)


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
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


class DeepCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache misses a change in a kernel or constant from another file."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        digest = hashlib.sha256(b"".join(_ingredients(self._py_func, set())))
        return signature, codegen.magic_tuple(), digest.hexdigest(), numba.config.BOUNDSCHECK


def _ingredients(value: object, visited: set[object]) -> Iterator[bytes]:
    """Yield the code and the constants that `value` reaches by name."""
    if isinstance(value, types.FunctionType):
        if value in visited:
            return
        visited.add(value)
        code = value.__code__
        yield code.co_code + repr((code.co_consts, code.co_names, value.__defaults__)).encode()
        for name in code.co_names:
            yield from _ingredients(value.__globals__.get(name), visited)
        for cell in value.__closure__ or ():
            yield from _ingredients(cell.cell_contents, visited)
    elif isinstance(value, np.ndarray):
        yield value.tobytes()
    elif isinstance(value, int | float | tuple | np.generic | np.dtype):
        yield repr(value).encode()
