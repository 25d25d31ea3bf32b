"""Loops over `range(stop)` and `range(start, stop)`, in a tenth of numba's instructions.

The values are laid out as numba's are, so that either can go on from what the other made.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

RANGE, ITERATOR = types.range_state64_type, types.range_iter64_type
_INTEGER = ir.IntType(64)
_ZERO, _ONE = _INTEGER(0), _INTEGER(1)


def upward(builder: Any, bounds: list[Any]) -> Any:
    """Make the start, the stop and the step of a range with one or two bounds."""
    start, stop = bounds if len(bounds) == 2 else (_ZERO, *bounds)
    return cgutils.make_anonymous_struct(builder, [start, stop, _ONE])


def upward_iterator(builder: Any, numbers: Any) -> Any:
    """Make an iterator, which holds the next number's place, the stop, the step and a count's."""
    start, stop = (builder.extract_value(numbers, k) for k in (0, 1))
    place = cgutils.alloca_once_value(builder, start)
    left_place = cgutils.alloca_once_value(builder, builder.sub(stop, start))
    return cgutils.make_anonymous_struct(builder, [place, stop, _ONE, left_place])


def next_number(builder: Any, iterator: Any) -> Any:
    """Give the next number, and whether it is still in the range."""
    place, step, left_place = (builder.extract_value(iterator, k) for k in (0, 2, 3))
    number, left = builder.load(place), builder.load(left_place)
    builder.store(builder.add(number, step, flags=("nsw",)), place)
    builder.store(builder.sub(left, _ONE, flags=("nsw",)), left_place)
    return cgutils.make_anonymous_struct(builder, [number, builder.icmp_signed(">", left, _ZERO)])
