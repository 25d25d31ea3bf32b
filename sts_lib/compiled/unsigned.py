"""A numba pipeline in which a computed index never counts from the end.

numba checks the sign of every index, to support `array[-k]`. No kernel here needs that, and in
loops over words it is a good share of the instructions. A literal index may still be negative.
"""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import mk_unique_var
from numba.core.untyped_passes import InlineInlinables
from numba.extending import intrinsic


@intrinsic
def _unsigned(typing_context: Any, index: Any) -> Any:
    """An index, or a tuple of them, with each integer unsigned. Slices stay as they are."""

    def converted(kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return types.BaseTuple.from_types([converted(each) for each in kind])
        return types.uintp if isinstance(kind, types.Integer) else kind

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], signature.args[0], signature.return_type)

    return converted(index)(index), generate


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):
    _name = "sts_unsigned_indices"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            body = []
            for statement in block.body:
                access = statement.value if isinstance(statement, ir.Assign) else statement
                if isinstance(access, ir.SetItem) or getattr(access, "op", None) == "getitem":
                    at = statement.loc
                    function, index = (
                        ir.Var(block.scope, mk_unique_var("$index"), at) for _ in range(2)
                    )
                    body.append(ir.Assign(ir.Global("unsigned", _unsigned, at), function, at))
                    body.append(
                        ir.Assign(ir.Expr.call(function, [access.index], (), at), index, at)
                    )
                    access.index = index
                body.append(statement)
            block.body = body
        return True


class UnsignedIndexCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_UnsignedIndices, InlineInlinables)
        pipeline.finalize()
        return [pipeline]
