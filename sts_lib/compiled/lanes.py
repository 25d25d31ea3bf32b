"""Sixteen unsigned 32-bit integers as one value, so that a kernel does sixteen things at once.

The operators work lane by lane, and take an integer for sixteen of it. `==` and `!=` give 1 or 0.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, type_callable

from sts_lib.compiled.simd import (
    Vector,
    broadcast,
    call_llvm,
    check_room,
    data_as,
    require_array,
    require_integer,
)

WIDTH = 16
_INTEGER = ir.IntType(32)
_VECTOR = ir.VectorType(_INTEGER, WIDTH)
_LANES = Vector("lanes", _VECTOR)


def _as_lanes(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _LANES:
        return value
    return broadcast(builder, context.cast(builder, value, kind, types.uint32), _VECTOR)


def _define(function: Any, instruction: str) -> None:
    @type_callable(function)
    def typing(_context: Any) -> Any:
        return lambda x, y: _LANES if _LANES in (x, y) else None

    @lower_builtin(function, _LANES, _LANES)
    @lower_builtin(function, _LANES, types.Integer)
    @lower_builtin(function, types.Integer, _LANES)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        typed = zip(signature.args, arguments, strict=True)
        x, y = (_as_lanes(context, builder, *each) for each in typed)
        if instruction in ("==", "!="):
            return builder.zext(builder.icmp_unsigned(instruction, x, y), _VECTOR)
        return getattr(builder, instruction)(x, y)


for _functions, _instruction in {
    (operator.add, operator.iadd): "add",
    (operator.sub, operator.isub): "sub",
    (operator.and_, operator.iand): "and_",
    (operator.or_, operator.ior): "or_",
    (operator.xor, operator.ixor): "xor",
    (operator.lshift,): "shl",
    (operator.rshift,): "lshr",
    (operator.eq,): "==",
    (operator.ne,): "!=",
}.items():
    for _function in _functions:
        _define(_function, _instruction)


@intrinsic
def lanes_of(typing_context: Any, value: Any) -> Any:
    """Put an integer in every lane, or load the WIDTH items of a contiguous uint32 array."""
    if isinstance(value, types.Array):
        require_array(value, types.uint32)
    elif value != _LANES:
        require_integer(value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (kind,), (given,) = signature.args, arguments
        if isinstance(kind, types.Array):
            check_room(context, builder, kind, given, context.get_constant(types.intp, 0), WIDTH)
            return builder.load(data_as(context, builder, kind, given, _VECTOR), align=4)
        return _as_lanes(context, builder, kind, given)

    return _LANES(value), generate


@intrinsic
def store_lanes(typing_context: Any, lanes: Any, out: Any) -> Any:
    """Fill a contiguous uint32 array of up to WIDTH items with the first lanes."""
    require_array(out, types.uint32)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, array = arguments
        count = context.make_array(out)(context, builder, array).nitems
        wanted = builder.icmp_unsigned(
            "<",
            ir.Constant(_VECTOR, list(range(WIDTH))),
            _as_lanes(context, builder, types.intp, count),
        )
        place = data_as(context, builder, out, array, _VECTOR)
        name = f"llvm.masked.store.v{WIDTH}i32.p0"
        call_llvm(builder, name, ir.VoidType(), values, place, _INTEGER(4), wanted)
        return context.get_dummy_value()

    return types.void(_LANES, out), generate
