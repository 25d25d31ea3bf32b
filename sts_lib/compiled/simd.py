"""Operations that numba does not vectorise well, written as portable LLVM vector code.

None names an instruction set: LLVM lowers them to AVX-512, AVX2 or NEON, whichever the CPU has.
Each reads its arrays as raw memory, so it refuses to be typed for any other dtype or layout.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import TypingError, config, types
from numba.extending import intrinsic, models, register_model

from sts_lib.compiled import inline

LANES = 64
"""Rows are padded with zeros to a multiple of this, which vector code takes at once."""


class Vector(types.Type):
    """This is numba's type for several numbers that LLVM holds as one value."""

    def __init__(self, name: str, llvm_type: Any) -> None:
        super().__init__(name)
        self.llvm_type = llvm_type


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.llvm_type)


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def data_as(context: Any, builder: Any, array_type: Any, array: Any, block: Any) -> Any:
    """Give a contiguous array's data as a pointer to vectors."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(data, block.as_pointer())


def require_array(kind: Any, dtype: Any, dimensions: int = 1) -> None:
    """Refuse any other type, while an intrinsic is typed."""
    is_array = isinstance(kind, types.Array)
    if not is_array or (kind.dtype, kind.ndim, kind.layout) != (dtype, dimensions, "C"):
        raise TypingError(f"expected a contiguous {dimensions}-d array of {dtype}, not {kind}")


def require_integer(kind: Any) -> None:
    """Refuse any other type, while an intrinsic is typed. numba would cut a float short."""
    if not isinstance(kind, types.Integer | types.Boolean):
        raise TypingError(f"expected an integer, not {kind}")


def check_room(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: int) -> None:
    """Check that `count` items follow `start`, if NUMBA_BOUNDSCHECK has indices checked."""
    if config.BOUNDSCHECK:
        last_start = builder.sub(_length(context, builder, kind, array), start.type(count))
        outside = builder.or_(
            builder.icmp_signed("<", start, start.type(0)),
            builder.icmp_signed(">", start, last_start),
        )
        with builder.if_then(outside, likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("a vector leaves its array",))


def _length(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return context.make_array(array_type)(context, builder, array).nitems


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=signature), arguments)


def broadcast(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(ir.Constant(vector, None), value, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), vector.count), None)
    return builder.shuffle_vector(first, first, zeros)


def _pick(builder: Any, vector: Any, lanes: range) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector, mask)


def _add_terms(builder: Any, total: Any, start: Any, stop: Any, term: Callable[[Any], Any]) -> Any:
    """Write a loop that adds `term(k)` to `total` for each k in `range(start, stop)`."""
    before = builder.block
    test, body, after = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    k, so_far = builder.phi(start.type), builder.phi(total.type)
    k.add_incoming(start, before)
    so_far.add_incoming(total, before)
    builder.cbranch(builder.icmp_signed("<", k, stop), body, after)
    builder.position_at_end(body)
    so_far.add_incoming(builder.add(so_far, term(k)), body)
    k.add_incoming(builder.add(k, k.type(1)), body)
    builder.branch(test)
    builder.position_at_end(after)
    return so_far


@intrinsic
def dot_int8(typing_context: Any, x: Any, y: Any) -> Any:
    """Give the exact dot product of two int8 rows, as far as the shorter goes."""
    require_array(x, types.int8)
    require_array(y, types.int8)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = list(zip(signature.args, arguments, strict=True))
        byte, integer = ir.IntType(8), ir.IntType(32)

        def product(k: Any, narrow: Any = byte, wide: Any = integer) -> Any:
            places = [builder.gep(data_as(context, builder, *row, narrow), [k]) for row in rows]
            return builder.mul(*(builder.sext(builder.load(at, align=1), wide) for at in places))

        def block_product(k: Any) -> Any:
            products = product(k, ir.VectorType(byte, LANES), ir.VectorType(integer, LANES))
            # Adding neighbouring products is the shape that becomes one multiply-add instruction.
            return builder.add(*(_pick(builder, products, range(at, LANES, 2)) for at in (0, 1)))

        lengths = [_length(context, builder, *row) for row in rows]
        length = builder.select(builder.icmp_unsigned("<", *lengths), *lengths)
        blocks = builder.udiv(length, length.type(LANES))
        zeros = ir.Constant(ir.VectorType(integer, LANES // 2), None)
        sums = _add_terms(builder, zeros, length.type(0), blocks, block_product)
        total = call_llvm(builder, f"llvm.vector.reduce.add.v{LANES // 2}i32", integer, sums)
        # Padded rows have no items after their last whole block.
        return _add_terms(builder, total, builder.mul(blocks, blocks.type(LANES)), length, product)

    return types.int32(x, y), generate


@intrinsic
def load_word(typing_context: Any, data: Any, position: Any) -> Any:
    """Load the eight bytes from `position` on, which must all be there. The first is lowest."""
    require_array(data, types.uint8)
    require_integer(position)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start = arguments
        check_room(context, builder, data, array, start, 8)
        first = data_as(context, builder, data, array, ir.IntType(8))
        at = builder.bitcast(builder.gep(first, [start]), ir.IntType(64).as_pointer())
        word = builder.load(at, align=1)
        return word if sys.byteorder == "little" else builder.bswap(word)

    return types.int64(data, types.int64), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to bring an item into the cache. An index outside the array does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items, position = arguments
        first = data_as(context, builder, array, items, context.get_data_type(array.dtype))
        at = builder.bitcast(builder.gep(first, [position]), ir.IntType(8).as_pointer())
        to_read_data_soon = map(ir.IntType(32), (0, 3, 1))
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), at, *to_read_data_soon)
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def unordered_add(typing_context: Any, total: Any, term: Any) -> Any:
    """Add to a float32 sum whose terms may be regrouped, so that its loop can be vectorised."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=("reassoc", "nsz", "contract"))

    return types.float32(types.float32, types.float32), generate


@intrinsic
def count_bits(typing_context: Any, bits: Any) -> Any:
    require_integer(bits)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(*arguments)

    return types.int64(types.int64), generate


@intrinsic
def bits_of(typing_context: Any, value: Any) -> Any:
    """Give the bits of a float32 as an int32."""
    return types.int32(types.float32), _reinterpret


@intrinsic
def float_with(typing_context: Any, bits: Any) -> Any:
    """Give the float32 that has the bits of an int32."""
    require_integer(bits)
    return types.float32(types.int32), _reinterpret


def _reinterpret(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(*arguments, context.get_value_type(signature.return_type))


_F = np.float32


@inline
def dot(x: np.ndarray, y: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(x)):
        total = unordered_add(total, x[k] * y[k])
    return total


@inline
def exp2(x: np.float32) -> np.float32:
    """Compute 2**x to a relative 2e-7, for x under 127. Unlike libm's, this vectorises."""
    x = max(x, _F(-100))
    whole = np.rint(x)
    f = (x - whole) * _F(np.log(2))
    series = _F(1 / 24) + f * (_F(1 / 120) + f * _F(1 / 720))
    series = _F(1) + f * (_F(1) + f * (_F(1 / 2) + f * (_F(1 / 6) + f * series)))
    return series * float_with(np.int32((np.int32(whole) + 127) << 23))


@inline
def log2(x: np.float32) -> np.float32:
    """Compute log2(x) for x > 0, by the series of artanh around the nearest power of two."""
    bits = bits_of(_F(x))
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # The constant is the float 1/√2.
    mantissa = float_with(np.int32(bits - (exponent << 23)))
    t = (mantissa - _F(1)) / (mantissa + _F(1))
    series = _F(1) + t * t * (_F(1 / 3) + t * t * (_F(1 / 5) + t * t * _F(1 / 7)))
    return _F(exponent) + _F(2 / np.log(2)) * t * series
