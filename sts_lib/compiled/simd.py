"""Operations that numba does not vectorise well, written as portable LLVM vector code.

None names an instruction set: LLVM lowers them to AVX-512, AVX2 or NEON, whichever the CPU has.
"""

import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sts_lib.compiled import step

LANES = 64
"""Rows that `dot_int8` and `add_weighted_rows` read are padded with zeros to a multiple of this."""


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def data_as(context: Any, builder: Any, array_type: Any, array: Any, block: Any) -> Any:
    """A contiguous array's data, as a pointer to vectors."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(data, block.as_pointer())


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
    """The exact dot product of two int8 rows."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow, wide = (ir.VectorType(ir.IntType(bits), LANES) for bits in (8, 32))
        sums = ir.VectorType(ir.IntType(32), LANES // 2)
        rows = [
            data_as(context, builder, *row, narrow)
            for row in zip(signature.args, arguments, strict=True)
        ]
        length = _length(context, builder, signature.args[0], arguments[0])
        total = cgutils.alloca_once_value(builder, ir.Constant(sums, None))
        with cgutils.for_range(builder, builder.udiv(length, length.type(LANES))) as loop:
            blocks = (builder.load(builder.gep(row, [loop.index]), align=1) for row in rows)
            products = builder.mul(*(builder.sext(block, wide) for block in blocks))
            # Adding neighbouring products is the shape that becomes one multiply-add instruction.
            pairs = builder.add(*(_pick(builder, products, range(k, LANES, 2)) for k in (0, 1)))
            builder.store(builder.add(builder.load(total), pairs), total)
        return call_llvm(
            builder, f"llvm.vector.reduce.add.v{sums.count}i32", sums.element, builder.load(total)
        )

    return types.int32(x, y), generate


@intrinsic
def add_weighted_rows(typing_context: Any, weights: Any, rows: Any, out: Any) -> Any:
    """out[:LANES] += weights @ rows, for float32 `rows` LANES wide, summed in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = ir.VectorType(ir.FloatType(), LANES)
        typed = list(zip(signature.args, arguments, strict=True))
        weights = data_as(context, builder, *typed[0], block.element)
        rows, out = (data_as(context, builder, *array, block) for array in typed[1:])
        total = cgutils.alloca_once_value(builder, builder.load(out, align=4))
        with cgutils.for_range(builder, _length(context, builder, *typed[0])) as loop:
            spread = broadcast(builder, builder.load(builder.gep(weights, [loop.index])), block)
            row = builder.load(builder.gep(rows, [loop.index]), align=4)
            summed = call_llvm(
                builder, f"llvm.fmuladd.v{LANES}f32", block, spread, row, builder.load(total)
            )
            builder.store(summed, total)
        builder.store(builder.load(total), out, align=4)
        return context.get_dummy_value()

    return types.void(weights, rows, out), generate


@intrinsic
def load_word(typing_context: Any, data: Any, position: Any) -> Any:
    """The eight bytes from `position` on, which must all be there, with the first one lowest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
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
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


_F = np.float32


@step
def dot(x: np.ndarray, y: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(x)):
        total = unordered_add(total, x[k] * y[k])
    return total


@step
def exp2(x: np.float32) -> np.float32:
    """2**x to a relative 2e-7, for x under 127, in arithmetic that vectorises; libm's does not."""
    x = max(x, _F(-100))
    whole = np.rint(x)
    f = (x - whole) * _F(np.log(2))
    series = _F(1 / 24) + f * (_F(1 / 120) + f * _F(1 / 720))
    series = _F(1) + f * (_F(1) + f * (_F(1 / 2) + f * (_F(1 / 6) + f * series)))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@step
def log2(x: np.float32) -> np.float32:
    """log2(x) for x > 0, by the series of artanh around the nearest power of two."""
    bits = _F(x).view(np.int32)
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # The constant is the float 1/√2.
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    t = (mantissa - _F(1)) / (mantissa + _F(1))
    series = _F(1) + t * t * (_F(1 / 3) + t * t * (_F(1 / 5) + t * t * _F(1 / 7)))
    return _F(exponent) + _F(2 / np.log(2)) * t * series
