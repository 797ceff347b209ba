"""Plainer instructions for the kernels' indexing and loops."""

from typing import Any

from llvmlite import ir as llvm_ir
from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


@register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(FunctionPass):  # type: ignore[misc]
    """Takes every computed index to be 0 or more. Numba checks each for a count from the end."""

    _name = "pokerzoo_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", "") == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]  # its entries cannot be overwritten
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


class _ShortLoops(Lower):  # type: ignore[misc]
    """Most loops run over two or three seats or cards, so setting one up must cost nothing."""

    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        if expression.op == "iternext":
            kind = self.typeof(expression.value.name)
            if isinstance(kind, types.RangeIteratorType):
                return self._next_in_range(kind, self.loadvar(expression.value.name), result_type)
        return super().lower_expr(result_type, expression)

    def _next_in_range(self, kind: Any, iterator: Any, result_type: Any) -> Any:
        """Numba only advances a range that has more to give, which hides the count from LLVM."""
        builder = self.builder
        loop = self.context.make_helper(builder, kind, iterator)
        value, left = builder.load(loop.iter), builder.load(loop.count)
        builder.store(builder.add(value, loop.step, flags=["nsw"]), loop.iter)
        builder.store(builder.sub(left, left.type(1), flags=["nsw"]), loop.count)
        result = self.context.make_helper(builder, result_type)
        result.first, result.second = value, builder.icmp_signed(">", left, left.type(0))
        return result._getvalue()

    def lower_function_body(self) -> Any:
        tail = super().lower_function_body()
        for header in compute_cfg_from_blocks(self.blocks).loops():
            self._unroll_only_if_constant(self.blkmap[header])
        return tail

    def _unroll_only_if_constant(self, header: Any) -> None:
        hint = self.module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        loop = llvm_ir.MDValue(self.module, [], name=str(len(self.module.metadata)))
        loop.operands = (loop, hint)  # LLVM tells loops apart by a node that names itself
        for block in self.function.blocks:
            if block.terminator is not None and header in block.terminator.operands:
                block.terminator.set_metadata("llvm.loop", loop)


@register_pass(mutates_CFG=True, analysis_only=False)
class ShortLoopLowering(NativeLowering):  # type: ignore[misc]
    _name = "pokerzoo_short_loop_lowering"
    lowering_class = _ShortLoops
