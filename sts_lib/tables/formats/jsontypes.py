"""Arrow types for JSON values."""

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


def infer_schema(records: list[dict[str, Any]]) -> pa.Schema:
    """A column for each key, in the order in which they first come."""
    columns = _by_key(records)
    if len(columns) > _MOST_SPARSE_COLUMNS and _is_sparse(records, columns):
        raise StsError(
            f"its objects have {len(columns):,} different keys, each of which would be a column. "
            "Put the keys that vary into an object under one key."
        )
    names = {key.encode(errors="replace").decode(): values for key, values in columns.items()}
    return pa.schema([(name, _column_type(values)) for name, values in names.items()])


def _by_key(objects: Iterable[dict[str, Any]]) -> dict[str, list[Any]]:
    columns = defaultdict(list)
    for each in objects:
        for key, value in each.items():
            columns[key].append(value)
    return columns


def _is_sparse(objects: list[dict[str, Any]], columns: dict[str, list[Any]]) -> bool:
    filled = sum(map(len, objects))
    return len(columns) > _MANY_KEYS and filled < _LEAST_FILLED * len(columns) * len(objects)


def _has_sparse_objects(values: list[Any]) -> bool:
    objects = [value for value in values if isinstance(value, dict)]
    items = [item for value in values if isinstance(value, list) for item in value]
    columns = _by_key(objects)
    inner = filter(None, [items, *columns.values()])
    return _is_sparse(objects, columns) or any(map(_has_sparse_objects, inner))


def _column_type(values: list[Any]) -> pa.DataType:
    """Values with no common type are kept as their JSON text. A string never becomes a date."""
    kinds = {type(value) for value in values if value is not None}
    if kinds == {str} or (len(kinds) > 1 and kinds != {int, float}):
        return pa.string()
    if kinds == {int}:
        return _integer_type([value for value in values if value is not None])
    try:
        if kinds & {dict, list} and _has_sparse_objects(values):
            return pa.string()
        kind = pa.array(values).type
    except (pa.ArrowException, OverflowError, UnicodeEncodeError, RecursionError):
        return pa.string()
    if "struct<>" in str(kind):  # Parquet cannot hold an object without keys
        return pa.string()
    return map_leaves(kind, lambda leaf: pa.string() if pa.types.is_null(leaf) else leaf)


def _integer_type(numbers: list[int]) -> pa.DataType:
    low, high = min(numbers), max(numbers)
    if low >= -(2**63) and high < 2**63:
        return pa.int64()
    if low >= 0 and high < 2**64:
        return pa.uint64()
    return pa.decimal128(38, 0) if max(-low, high) < 10**38 else pa.string()
