"""Operations that numba does not vectorise well, written as portable LLVM vector code.

None names an instruction set: LLVM lowers them to AVX-512, AVX2 or NEON, whichever the CPU has.
Each reads its arrays as raw memory, so it refuses to be typed for any other dtype or layout.
"""

import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from sts_lib.compiled import inline

LANES = 64
"""Rows are padded with zeros to a multiple of this, which vector code takes at once."""


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def data_as(context: Any, builder: Any, array_type: Any, array: Any, block: Any) -> Any:
    """A contiguous array's data, as a pointer to vectors."""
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


def raise_if(context: Any, builder: Any, condition: Any, message: str) -> None:
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, IndexError, (message,))


def check_room(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: int) -> None:
    """That `count` items follow `start`. Like an index, it is checked under NUMBA_BOUNDSCHECK."""
    if config.BOUNDSCHECK:
        last_start = builder.sub(_length(context, builder, kind, array), start.type(count))
        outside = builder.or_(
            builder.icmp_signed("<", start, start.type(0)),
            builder.icmp_signed(">", start, last_start),
        )
        raise_if(context, builder, outside, "a vector reaches outside its array")


def _length(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return context.make_array(array_type)(context, builder, array).nitems


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def broadcast(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(ir.Constant(vector, None), value, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), vector.count), None)
    return builder.shuffle_vector(first, first, zeros)


def _pick(builder: Any, vector: Any, lanes: range) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def dot_int8(typing_context: Any, x: Any, y: Any) -> Any:
    """The exact dot product of two int8 rows, as far as the shorter goes. It is fastest padded."""
    require_array(x, types.int8)
    require_array(y, types.int8)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow, wide = (ir.VectorType(ir.IntType(bits), LANES) for bits in (8, 32))
        sums = ir.VectorType(ir.IntType(32), LANES // 2)
        typed = list(zip(signature.args, arguments, strict=True))
        rows = [data_as(context, builder, *row, narrow) for row in typed]
        lengths = [_length(context, builder, *row) for row in typed]
        length = builder.select(builder.icmp_unsigned("<", *lengths), *lengths)
        total = cgutils.alloca_once_value(builder, ir.Constant(sums, None))
        with cgutils.for_range(builder, builder.udiv(length, length.type(LANES))) as loop:
            blocks = (builder.load(builder.gep(row, [loop.index]), align=1) for row in rows)
            products = builder.mul(*(builder.sext(block, wide) for block in blocks))
            # Adding neighbouring products is the shape that becomes one multiply-add instruction.
            pairs = builder.add(*(_pick(builder, products, range(k, LANES, 2)) for k in (0, 1)))
            builder.store(builder.add(builder.load(total), pairs), total)
        whole_blocks = call_llvm(
            builder, f"llvm.vector.reduce.add.v{sums.count}i32", sums.element, builder.load(total)
        )
        return _add_last_products(builder, rows, length, whole_blocks)

    return types.int32(x, y), generate


def _add_last_products(builder: Any, rows: list[Any], length: Any, so_far: Any) -> Any:
    """Those of the int8 items after the last whole block. Padded rows have none."""
    total = cgutils.alloca_once_value(builder, so_far)
    left = builder.urem(length, length.type(LANES))
    with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, left)):
        items = [builder.bitcast(row, ir.IntType(8).as_pointer()) for row in rows]
        with cgutils.for_range(builder, length, start=builder.sub(length, left)) as loop:
            pair = (builder.load(builder.gep(each, [loop.index])) for each in items)
            product = builder.mul(*(builder.sext(item, so_far.type) for item in pair))
            builder.store(builder.add(builder.load(total), product), total)
    return builder.load(total)


@intrinsic
def load_word(typing_context: Any, data: Any, position: Any) -> Any:
    """The eight bytes from `position` on, which must all be there, with the first one lowest."""
    require_array(data, types.uint8)
    require_integer(position)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        check_room(context, builder, signature.args[0], arguments[0], arguments[1], 8)
        first = data_as(context, builder, signature.args[0], arguments[0], ir.IntType(8))
        at = builder.bitcast(builder.gep(first, [arguments[1]]), ir.IntType(64).as_pointer())
        word = builder.load(at, align=1)
        return word if sys.byteorder == "little" else builder.bswap(word)

    return types.int64(data, types.int64), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to bring an item into the cache. An index outside the array does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = context.get_data_type(signature.args[0].dtype)
        first = data_as(context, builder, signature.args[0], arguments[0], item)
        at = builder.bitcast(builder.gep(first, [arguments[1]]), ir.IntType(8).as_pointer())
        to_read_data_soon = map(ir.IntType(32), (0, 3, 1))
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), at, *to_read_data_soon)
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def unordered_add(typing_context: Any, total: Any, term: Any) -> Any:
    """A float32 sum whose terms may be regrouped, which lets a loop of them be vectorised."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=("reassoc", "nsz", "contract"))

    return types.float32(types.float32, types.float32), generate


@intrinsic
def count_bits(typing_context: Any, bits: Any) -> Any:
    require_integer(bits)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic
def bits_of(typing_context: Any, value: Any) -> Any:
    """The bits of a float32, as an int32."""
    return types.int32(types.float32), _reinterpret


@intrinsic
def float_with(typing_context: Any, bits: Any) -> Any:
    """The float32 that has the bits of an int32."""
    require_integer(bits)
    return types.float32(types.int32), _reinterpret


def _reinterpret(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


_F = np.float32


@inline
def dot(x: np.ndarray, y: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(x)):
        total = unordered_add(total, x[k] * y[k])
    return total


@inline
def exp2(x: np.float32) -> np.float32:
    """2**x to a relative 2e-7, for x under 127, in arithmetic that vectorises; libm's does not."""
    x = max(x, _F(-100))
    whole = np.rint(x)
    f = (x - whole) * _F(np.log(2))
    series = _F(1 / 24) + f * (_F(1 / 120) + f * _F(1 / 720))
    series = _F(1) + f * (_F(1) + f * (_F(1 / 2) + f * (_F(1 / 6) + f * series)))
    return series * float_with(np.int32((np.int32(whole) + 127) << 23))


@inline
def log2(x: np.float32) -> np.float32:
    """log2(x) for x > 0, by the series of artanh around the nearest power of two."""
    bits = bits_of(_F(x))
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # The constant is the float 1/√2.
    mantissa = float_with(np.int32(bits - (exponent << 23)))
    t = (mantissa - _F(1)) / (mantissa + _F(1))
    series = _F(1) + t * t * (_F(1 / 3) + t * t * (_F(1 / 5) + t * t * _F(1 / 7)))
    return _F(exponent) + _F(2 / np.log(2)) * t * series
