"""Thirty-two float32 as one value, which stays in registers: a small layer of a network.

`+`, `*` and `/` work lane by lane, and take a float32 for thirty-two of it.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, type_callable

from sts_lib.compiled.simd import Vector, broadcast, call_llvm, check_room, data_as, require_array

WIDTH = 32
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
FLOATS = Vector("floats", _VECTOR)


def _define(function: Any, operation: str) -> None:
    @type_callable(function)
    def typing(_context: Any) -> Any:
        return lambda x, y: FLOATS if x == FLOATS and y in (FLOATS, types.float32) else None

    @lower_builtin(function, FLOATS, FLOATS)
    @lower_builtin(function, FLOATS, types.Float)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, y = arguments
        if y.type != _VECTOR:
            y = broadcast(builder, y, _VECTOR)
        if operation in "<>":
            return builder.select(builder.fcmp_ordered(operation, x, y), x, y)
        return getattr(builder, operation)(x, y)


def higher(x: Any, y: Any) -> Any:
    """Take the higher of x and y in each lane, in compiled code."""


def lower(x: Any, y: Any) -> Any:
    """Take the lower of x and y in each lane, in compiled code."""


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
    return FLOATS(), lambda *_: ir.Constant(_VECTOR, None)


@intrinsic
def add_product(typing_context: Any, total: Any, row: Any, factor: Any) -> Any:
    """Compute total + row * factor."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, row, factor = arguments
        spread = broadcast(builder, factor, _VECTOR)
        return call_llvm(builder, f"llvm.fmuladd.v{WIDTH}f32", _VECTOR, row, spread, total)

    return FLOATS(FLOATS, FLOATS, types.float32), generate


def place_of_row(
    context: Any, builder: Any, signature: Any, arguments: Any, vector: Any = _VECTOR
) -> Any:
    (kind, *_), (array, row, *_) = signature.args, arguments
    check_room(context, builder, kind, array, builder.mul(row, row.type(WIDTH)), WIDTH)
    return builder.gep(data_as(context, builder, kind, array, vector), [row])


@intrinsic
def load(typing_context: Any, table: Any, row: Any) -> Any:
    """Load a row of a table whose memory is cut into rows of WIDTH, whatever its own shape."""
    require_array(table, types.float32, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(place_of_row(context, builder, signature, arguments), align=4)

    return FLOATS(table, types.int64), generate


@intrinsic
def store(typing_context: Any, table: Any, row: Any, value: Any) -> Any:
    """Store a row where `load` finds it."""
    require_array(table, types.float32, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, _, floats = arguments
        builder.store(floats, place_of_row(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(table, types.int64, FLOATS), generate


@intrinsic
def load_int8(typing_context: Any, table: Any, row: Any) -> Any:
    """Load a row as `load` does, from a table of int8."""
    require_array(table, types.int8, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = place_of_row(
            context, builder, signature, arguments, ir.VectorType(ir.IntType(8), WIDTH)
        )
        return builder.sitofp(builder.load(place, align=1), _VECTOR)

    return FLOATS(table, types.int64), generate
