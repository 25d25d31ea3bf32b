"""Thirty-two float32 as one value, which stays in registers: a small layer of a network.

`+`, `*` and `/` work lane by lane, and take a float32 for thirty-two of it.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from sts_lib.compiled.simd import broadcast, call_llvm, check_room, data_as, require_array

WIDTH = 32
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _FloatsType(types.Type):
    pass


_FLOATS = _FloatsType("floats")


@register_model(_FloatsType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _define(function: Any, operation: str) -> None:
    @type_callable(function)
    def typing(_context: Any) -> Any:
        return lambda x, y: _FLOATS if x == _FLOATS and y in (_FLOATS, types.float32) else None

    @lower_builtin(function, _FloatsType, _FloatsType)
    @lower_builtin(function, _FloatsType, types.Float)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, y = arguments
        y = y if signature.args[1] == _FLOATS else broadcast(builder, y, _VECTOR)
        if operation in "<>":
            return builder.select(builder.fcmp_ordered(operation, x, y), x, y)
        return getattr(builder, operation)(x, y)


def higher(x: Any, y: Any) -> Any:
    """The higher of x and y in each lane, in compiled code."""


def lower(x: Any, y: Any) -> Any:
    """The lower of x and y in each lane, in compiled code."""


for _function, _operation in {
    operator.add: "fadd",
    operator.iadd: "fadd",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
    higher: ">",
    lower: "<",
}.items():
    _define(_function, _operation)


@intrinsic
def zeros(typing_context: Any) -> Any:
    return _FLOATS(), lambda *_: ir.Constant(_VECTOR, None)


@intrinsic
def add_product(typing_context: Any, total: Any, row: Any, factor: Any) -> Any:
    """total + row * factor."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, row, factor = arguments
        spread = broadcast(builder, factor, _VECTOR)
        return call_llvm(builder, f"llvm.fmuladd.v{WIDTH}f32", _VECTOR, row, spread, total)

    return _FLOATS(_FLOATS, _FLOATS, types.float32), generate


def _place(
    context: Any, builder: Any, signature: Any, arguments: Any, vector: Any = _VECTOR
) -> Any:
    kind, (array, row, *_) = signature.args[0], arguments
    check_room(context, builder, kind, array, builder.mul(row, row.type(WIDTH)), WIDTH)
    return builder.gep(data_as(context, builder, kind, array, vector), [row])


@intrinsic
def load(typing_context: Any, table: Any, row: Any) -> Any:
    """Of a table whose memory is cut into rows of WIDTH, whatever its own shape."""
    require_array(table, types.float32, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_place(context, builder, signature, arguments), align=4)

    return _FLOATS(table, types.int64), generate


@intrinsic
def store(typing_context: Any, table: Any, row: Any, value: Any) -> Any:
    """The reverse of `load`."""
    require_array(table, types.float32, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _place(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(table, types.int64, _FLOATS), generate


@intrinsic
def load_int8(typing_context: Any, table: Any, row: Any) -> Any:
    """As `load`, from a table of int8."""
    require_array(table, types.int8, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = _place(context, builder, signature, arguments, ir.VectorType(ir.IntType(8), WIDTH))
        return builder.sitofp(builder.load(place, align=1), _VECTOR)

    return _FLOATS(table, types.int64), generate
