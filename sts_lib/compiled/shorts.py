"""Thirty-two int16 as one value, which stays in registers: a layer of a network in fixed point.

Sums stop at the limits of int16, and are otherwise exact, so every CPU gives the same results. Rows
are found as in `floats`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.cpu import Cpu
from sts_lib.compiled.floats import FLOATS, WIDTH, place_of_row
from sts_lib.compiled.simd import Vector, broadcast, call_llvm, require_array

UNIT_BITS, WEIGHT_BITS, FINE_BITS, HIGHEST = 6, 7, 2, 127
"""A value counts in 64ths, a weight in 128ths, and a fine term in 256ths. An activation lies from
0 to HIGHEST."""
LAYER_INPUTS = 3
"""A layer reads this many rows."""
_BYTES, _VECTOR = (ir.VectorType(ir.IntType(bits), WIDTH) for bits in (8, 16))
_SHORTS = Vector("shorts", _VECTOR)


def layer_rows(weights: np.ndarray) -> np.ndarray:
    """Lay out int8 weights, of inputs by outputs, so that each two inputs' stand side by side."""
    rows = aligned(weights.shape, np.int8)
    rows[:] = weights.reshape(-1, 2, WIDTH).transpose(0, 2, 1).reshape(rows.shape)
    return rows


def _each_lane(builder: Any, operation: str, x: Any, y: Any) -> Any:
    """Call one of LLVM's operations on two vectors. `y` may be one number for every lane."""
    y = x.type([y] * WIDTH) if isinstance(y, int) else y
    return call_llvm(builder, f"llvm.{operation}.v{WIDTH}{x.type.element}", x.type, x, y)


def _clipped(builder: Any, x: Any, low: int, high: int) -> Any:
    return _each_lane(builder, "smin", _each_lane(builder, "smax", x, low), high)


def _rounded_shift(builder: Any, x: Any, bits: int) -> Any:
    return builder.ashr(_each_lane(builder, "sadd.sat", x, 1 << bits - 1), x.type([bits] * WIDTH))


def _lanes(builder: Any, x: Any, y: Any, lanes: range) -> Any:
    """Pick lanes of x followed by y."""
    return builder.shuffle_vector(x, y, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


def _two_products(builder: Any, inputs: Any, low: Any, high: Any) -> Any:
    """Multiply two unsigned bytes, repeated, by 2 · WIDTH signed ones, and add each two products.

    AVX2 has an instruction for just that, which LLVM does not find by itself.
    """
    if "+avx2" in Cpu.here().features:
        half = ir.VectorType(ir.IntType(16), WIDTH // 2)
        name = "llvm.x86.avx2.pmadd.ub.sw"
        first, second = (call_llvm(builder, name, half, inputs, x) for x in (low, high))
        return _lanes(builder, first, second, range(WIDTH))
    products = []
    for lanes in (range(0, 2 * WIDTH, 2), range(1, 2 * WIDTH, 2)):
        factor, weights = _lanes(builder, inputs, inputs, lanes), _lanes(builder, low, high, lanes)
        products.append(builder.mul(builder.zext(factor, _VECTOR), builder.sext(weights, _VECTOR)))
    return _each_lane(builder, "sadd.sat", *products)


def _operation(result: Any, generate: Any, *arguments: Any) -> Any:
    """Give an intrinsic's signature and code, where `generate` takes a builder and the values."""
    return result(*arguments), lambda _context, builder, _kinds, values: generate(builder, *values)


@intrinsic
def zeros(typing_context: Any) -> Any:
    return _operation(_SHORTS, lambda _: _VECTOR(None))


@intrinsic
def add(typing_context: Any, x: Any, y: Any) -> Any:
    return _operation(_SHORTS, lambda at, x, y: _each_lane(at, "sadd.sat", x, y), _SHORTS, _SHORTS)


@intrinsic
def higher(typing_context: Any, x: Any, y: Any) -> Any:
    return _operation(_SHORTS, lambda at, x, y: _each_lane(at, "smax", x, y), _SHORTS, _SHORTS)


@intrinsic
def activated(typing_context: Any, x: Any) -> Any:
    """Clip each lane to the range from 0 to HIGHEST."""
    return _operation(_SHORTS, lambda at, x: _clipped(at, x, 0, HIGHEST), _SHORTS)


@intrinsic
def coarsened(typing_context: Any, x: Any) -> Any:
    """Turn a sum of fine terms into a value."""
    return _operation(_SHORTS, lambda at, x: _rounded_shift(at, x, FINE_BITS), _SHORTS)


@intrinsic
def product(typing_context: Any, x: Any, y: Any) -> Any:
    """Multiply two activations lane by lane. The result fits an unsigned byte."""

    def generate(builder: Any, x: Any, y: Any) -> Any:
        return _rounded_shift(builder, builder.mul(x, y), UNIT_BITS)

    return _operation(_SHORTS, generate, _SHORTS, _SHORTS)


@intrinsic
def as_floats(typing_context: Any, x: Any) -> Any:
    """Give the values that the lanes stand for."""

    def generate(builder: Any, x: Any) -> Any:
        unit = FLOATS.llvm_type([2.0**-UNIT_BITS] * WIDTH)
        return builder.fmul(builder.sitofp(x, FLOATS.llvm_type), unit)

    return _operation(FLOATS, generate, _SHORTS)


@intrinsic
def load(typing_context: Any, table: Any, row: Any) -> Any:
    """Load a row of a table of int8."""
    require_array(table, types.int8, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = place_of_row(context, builder, signature, arguments, _BYTES)
        return builder.sext(builder.load(place, align=1), _VECTOR)

    return _SHORTS(table, types.int64), generate


@intrinsic
def store(typing_context: Any, table: Any, row: Any, value: Any) -> Any:
    """Store each lane's low byte. `layer` reads it as unsigned, and `load` as signed."""
    require_array(table, types.int8, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, _, shorts = arguments
        place = place_of_row(context, builder, signature, arguments, _BYTES)
        builder.store(builder.trunc(shorts, _BYTES), place, align=1)
        return context.get_dummy_value()

    return types.void(table, types.int64, _SHORTS), generate


@intrinsic
def layer(typing_context: Any, table: Any, row: Any, weights: Any) -> Any:
    """Multiply the LAYER_INPUTS rows from `row` on by weights that `layer_rows` laid out."""
    require_array(table, types.int8, 2)
    require_array(weights, types.int8, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def place(kind: Any, array: Any, first: Any, rows: int) -> Any:
            """Point to an array's row `first`. Finding the last row checks its bounds."""
            for at in (builder.add(first, first.type(rows - 1)), first):
                found = place_of_row(context, builder, types.void(kind), (array, at), _BYTES)
            return found

        (table_type, _, weights_type), (table, first, weights) = signature.args, arguments
        inputs = place(table_type, table, first, LAYER_INPUTS)
        inputs = builder.bitcast(inputs, ir.IntType(16).as_pointer())
        rows = place(weights_type, weights, first.type(0), LAYER_INPUTS * WIDTH)
        total = _VECTOR(None)
        for k in range(LAYER_INPUTS * WIDTH // 2):
            two = builder.load(builder.gep(inputs, [first.type(k)]), align=1)
            spread = broadcast(builder, two, ir.VectorType(two.type, WIDTH // 2))
            places = (builder.gep(rows, [first.type(2 * k + half)]) for half in range(2))
            both = (builder.load(at, align=1) for at in places)
            terms = _two_products(builder, builder.bitcast(spread, _BYTES), *both)
            total = _each_lane(builder, "sadd.sat", total, terms)
        return _rounded_shift(builder, total, WEIGHT_BITS)

    return _SHORTS(table, types.int64, weights), generate
