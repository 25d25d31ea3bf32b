"""Turning the lists that Python's callers hold into tables."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.tables.nested import as_bytes, roles_in
from sts_lib.tables.schemas import without_views
from sts_lib.text.pairs import text_column

_NESTED = (Mapping, list, tuple, np.ndarray)


def table_of(given: Any, named: Sequence[str]) -> pa.Table:
    """Take dicts, a DataFrame or an Arrow table. Texts or chats become the column `text`.

    An empty list has no columns of its own, so it gets those that are `named`.
    """
    given = list(given) if isinstance(given, Iterator) else given
    if isinstance(given, list) and not given and named:
        return pa.table(dict.fromkeys(named, pa.nulls(0)))
    if len(getattr(given, "shape", ())) == 2 and hasattr(given, "iloc"):  # pandas
        columns = [_column(given.iloc[:, index]) for index in range(given.shape[1])]
        rows = pa.table(columns, [str(name) for name in given.columns])
    elif len(getattr(given, "shape", ())) == 2 and hasattr(given, "__arrow_c_stream__"):
        rows = pa.table(given)
    elif isinstance(first := _first(given), Mapping):
        rows = _from_dicts(list(given))
    else:
        is_chat = isinstance(first, _NESTED) and roles_in(_column([first]))
        return pa.table({"text": _column(given) if is_chat else text_column(given)})
    if len(set(rows.column_names)) < rows.num_columns:
        raise StsError("Two of the table's columns have the same name. Rename one.")
    return pa.table(list(map(_in_plain_type, rows.columns)), rows.column_names)


def _in_plain_type(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if column.null_count == len(column):  # pandas gives an empty column the type float.
        return pa.nulls(len(column))
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return column.cast(without_views(kind))


def _first(given: Any) -> Any:
    """Give the first value that is neither missing nor an empty list."""
    if isinstance(given, str | bytes) or not hasattr(given, "__len__"):
        return None
    values = (x.as_py() if isinstance(x, pa.ListScalar | pa.LargeListScalar) else x for x in given)
    present = (value for value in values if not _is_missing(value))
    return next((value for value in present if not isinstance(value, list) or value), None)


def _from_dicts(rows: Sequence[Any]) -> pa.Table:
    for index, row in enumerate(rows):
        if not isinstance(row, Mapping | None):
            raise StsError(f"The first row is a dict, but row {index} is a {type(row).__name__}.")
    names = dict.fromkeys(name for row in rows for name in row or ())
    return pa.table({str(x): _column([(row or {}).get(x) for row in rows]) for x in names})


def _column(values: Any) -> pa.Array | pa.ChunkedArray:
    """Nested or mixed values become JSON text, since Arrow would force them into one type."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    holds_objects = getattr(values, "dtype", object) == object  # noqa: E721
    if not holds_objects or not any(isinstance(value, _NESTED) for value in values):
        try:
            return pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeEncodeError):
            pass
    return pa.array(map(_as_text, values), pa.large_binary())


def _is_missing(value: Any) -> bool:
    """pandas marks a missing value as NaN, or as its own NA."""
    is_nan = isinstance(value, float) and np.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"


def _as_text(value: Any) -> bytes | None:
    if not isinstance(value, _NESTED):
        return None if _is_missing(value) else as_bytes(value)
    try:
        return as_bytes(json.dumps(value, ensure_ascii=False, default=_plain))
    except (RecursionError, TypeError, ValueError) as error:
        raise StsError(f"A row holds a value that JSON cannot: {error}.") from error


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else str(value)
