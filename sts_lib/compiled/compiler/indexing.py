"""Indices and slices of contiguous arrays, in a few instructions each.

numba copies the array's description to the stack for every access, which LLVM then has to undo.
It also checks the sign of every index, to support `array[-k]`. No kernel here needs that, and in
loops over words it is a good share of the instructions.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils


class Array(NamedTuple):
    """This is an array in the function that `builder` is writing."""

    context: Any
    builder: Any
    kind: Any
    value: Any

    def field(self, name: str, *inner: int) -> Any:
        return self.builder.extract_value(self.value, [self._position(name), *inner])

    def item(self, indices: Sequence[Any]) -> Any:
        return self.context.unpack_value(self.builder, self.kind.dtype, self._pointer(indices))

    def set_item(self, indices: Sequence[Any], item: Any) -> None:
        self.context.pack_value(self.builder, self.kind.dtype, item, self._pointer(indices))

    def row(self, index: Any, row_kind: Any) -> Any:
        """Take one row of a two-dimensional array."""
        return self._view(row_kind, self._pointer([index]), self.field("shape", 1))

    def slice(self, bounds: Any) -> Any:
        """Slice a one-dimensional array. Bounds may be negative or past the end, as in Python."""
        builder, length = self.builder, self.field("shape", 0)
        start, stop = (self._within(builder.extract_value(bounds, k), length) for k in (0, 1))
        count = builder.sub(stop, start)
        count = builder.select(self._is_negative(count), count.type(0), count)
        return self._view(self.kind, builder.gep(self.field("data"), [start]), count)

    def _position(self, name: str) -> int:
        return self.context.data_model_manager[self.kind].get_field_position(name)

    def _pointer(self, indices: Sequence[Any]) -> Any:
        """Find the address of the first item whose indices start with these."""
        builder, offset = self.builder, indices[0]
        if self.context.enable_boundscheck:
            for axis, index in enumerate(indices):
                cgutils.do_boundscheck(
                    self.context, builder, index, self.field("shape", axis), axis
                )
        for axis in range(1, self.kind.ndim):
            offset = builder.mul(offset, self.field("shape", axis))
            if axis < len(indices):
                offset = builder.add(offset, indices[axis])
        return builder.gep(self.field("data"), [offset])

    def _is_negative(self, number: Any) -> Any:
        return self.builder.icmp_signed("<", number, number.type(0))

    def _within(self, bound: Any, length: Any) -> Any:
        builder = self.builder
        from_end = builder.add(bound, length)
        from_end = builder.select(self._is_negative(from_end), bound.type(0), from_end)
        from_start = builder.select(builder.icmp_signed(">", bound, length), length, bound)
        return builder.select(self._is_negative(bound), from_end, from_start)

    def _view(self, kind: Any, data: Any, length: Any) -> Any:
        size = length.type(self.context.get_abi_sizeof(data.type.pointee))
        view = ir.Constant(self.context.get_value_type(kind), None)
        for name, value in {"nitems": length, "itemsize": size, "data": data}.items():
            view = self.builder.insert_value(view, value, self._position(name))
        for name, value in {"shape": length, "strides": size}.items():
            view = self.builder.insert_value(view, value, [self._position(name), 0])
        return view


def is_contiguous(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C" and kind.aligned and kind.ndim > 0


def unsigned(index_kind: Any) -> Any:
    """Make the type of an index unsigned, so that numba never counts it from the end."""
    if isinstance(index_kind, types.BaseTuple):
        return types.BaseTuple.from_types([unsigned(each) for each in index_kind])
    return types.uintp if isinstance(index_kind, types.Integer) else index_kind
