"""This module finds the Arrow types that hold JSON values exactly."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.tables.schemas import map_leaves

# Every key of any object costs a cell in every row. Past this many keys, most of which most
# objects lack, they are data rather than names.
_MANY_KEYS = 100
_LEAST_FILLED = 0.05
_MOST_SPARSE_COLUMNS = 1000
LARGEST_EXACT_INTEGER = 2**53
"""A float loses digits of a whole number that is bigger."""

_PLAIN_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
_LONG_INTEGER = pa.decimal128(38, 0)
_EXAMPLES = {kind: make() for make, kind in _PLAIN_TYPES.items()} | {
    pa.int64(): -1,
    pa.uint64(): 2**63,
    _LONG_INTEGER: 2**64,
}


def infer_schema(records: list[dict[str, Any]]) -> pa.Schema:
    """Give each key a column, in the keys' order. A part that has no value yet is of null type."""
    columns = _by_key(records)
    if len(columns) > _MOST_SPARSE_COLUMNS and _is_sparse(records, columns):
        raise StsError(
            f"its objects have {len(columns):,} different keys, each of which would be a column. "
            "Put the keys that vary into an object under one key."
        )
    names = {key.encode(errors="replace").decode(): values for key, values in columns.items()}
    return pa.schema([(name, _column_type(values)) for name, values in names.items()])


def stored_type(inferred: pa.DataType) -> pa.DataType:
    """Whatever was null in all the first lines is stored as text."""
    if "struct<>" in str(inferred):  # Parquet cannot hold an object without keys.
        return pa.string()
    return map_leaves(inferred, lambda leaf: pa.string() if pa.types.is_null(leaf) else leaf)


def can_hold(inferred: pa.DataType, values: list[Any]) -> bool:
    """Tell whether the column's type would be the same, had these values been among the first."""
    return stored_type(_column_type([_example(inferred), *values])) == stored_type(inferred)


def _example(kind: pa.DataType) -> Any:
    if pa.types.is_struct(kind):
        return {field.name: _example(field.type) for field in kind}
    return [_example(kind.value_type)] if pa.types.is_list(kind) else _EXAMPLES.get(kind)


def _by_key(objects: Iterable[dict[str, Any]]) -> dict[str, list[Any]]:
    columns = defaultdict(list)
    for each in objects:
        for key, value in each.items():
            columns[key].append(value)
    return columns


def _is_sparse(objects: list[dict[str, Any]], columns: dict[str, list[Any]]) -> bool:
    filled = sum(map(len, objects))
    return len(columns) > _MANY_KEYS and filled < _LEAST_FILLED * len(columns) * len(objects)


def _column_type(values: list[Any]) -> pa.DataType:
    """Values with no common type are kept as their JSON text. A string never becomes a date."""
    values = [value for value in values if value is not None]
    if set(map(type, values)) == {int}:
        return _integer_type(values)
    try:
        return _common_type(values)
    except (TypeError, UnicodeEncodeError, RecursionError):
        return pa.string()


def _common_type(values: list[Any]) -> pa.DataType:
    """Raise TypeError if there is none."""
    values = [value for value in values if value is not None]
    kinds = set(map(type, values))
    if not kinds:
        return pa.null()
    if kinds == {list}:
        return pa.list_(_common_type([item for value in values for item in value]))
    if kinds == {dict} and not _is_sparse(values, columns := _by_key(values)):
        return pa.struct({key: _common_type(inner) for key, inner in columns.items()})
    if kinds == {int, float}:
        if all(type(x) is float or abs(x) <= LARGEST_EXACT_INTEGER for x in values):
            return pa.float64()
    elif kinds in ({str}, {bool}, {float}) or (kinds == {int} and _integer_type(values) == "int64"):
        return _PLAIN_TYPES[kinds.pop()]
    raise TypeError


def _integer_type(numbers: list[int]) -> pa.DataType:
    low, high = min(numbers), max(numbers)
    if low >= -(2**63) and high < 2**63:
        return pa.int64()
    if low >= 0 and high < 2**64:
        return pa.uint64()
    return _LONG_INTEGER if max(-low, high) < 10**38 else pa.string()
