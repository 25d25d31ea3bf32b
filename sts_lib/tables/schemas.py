"""Find one schema for files whose columns differ in order, letter case or number."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import pyarrow as pa

from sts_lib.errors import StsError

_VIEWS = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}


def plain_schema(schema: pa.Schema) -> pa.Schema:
    """Check the names, and drop the metadata, which would not describe the columns that we add."""
    if len(set(schema.names)) < len(schema):
        raise StsError("two of its columns have the same name. Rename one.")
    return pa.schema([(field.name, field.type) for field in schema])


def without_views(kind: pa.DataType) -> pa.DataType:
    """Arrow can neither filter nor take from its view types."""
    if "_view" not in str(kind):
        return kind
    return map_leaves(kind, lambda leaf: _VIEWS.get(_decoded(leaf), leaf))


def map_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """Build the same nesting of lists, maps and structs, around changed types."""
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, map_leaves(field.type, change)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(map_leaves(kind.key_type, change), map_leaves(kind.item_type, change))
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(map_leaves(kind.value_type, change))
    return change(kind)


def respell(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """Spell each name as `known` does, where they differ in letter case alone."""
    unclaimed = {name.casefold(): name for name in known if name not in names}
    return [name if name in known else unclaimed.pop(name.casefold(), name) for name in names]


def merge(known: pa.Schema, other: pa.Schema) -> pa.Schema:
    """Give the columns of both, each in a type that holds the values of both."""
    types = dict(zip(known.names, known.types, strict=True))
    for name, kind in zip(respell(other.names, known.names), other.types, strict=True):
        types[name] = _common_type(name, types.get(name, kind), kind)
    return pa.schema(types)


def _common_type(name: str, first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    for change in (lambda kind: kind, lambda kind: map_leaves(kind, _decoded)):
        schemas = [pa.schema({name: change(kind)}) for kind in (first, second)]
        with suppress(pa.ArrowException):
            common = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            if _decimals(common) >= max(_decimals(first), _decimals(second)):
                return common
    raise StsError(f"no type holds both {first} and {second} in the column {name!r}")


def _decoded(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _decimals(kind: pa.DataType) -> int:
    """Count the leaves that are decimals, whose digits a float would lose."""
    inner = (_decimals(kind.field(position).type) for position in range(kind.num_fields))
    return pa.types.is_decimal(kind) + sum(inner)


def conform(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """Cast the rows to this schema. A column that they lack is null."""
    if rows.schema == schema:
        return rows
    columns = dict(zip(respell(rows.column_names, schema.names), rows.columns, strict=True))
    arrays = [
        _cast(columns[field.name], field)
        if field.name in columns
        else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.table(arrays, schema=schema)


def _cast(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
    try:
        if pa.types.is_dictionary(column.type) and column.type.value_type in _VIEWS:
            column = column.cast(pa.dictionary(pa.int64(), _VIEWS[column.type.value_type]))
        return column.cast(field.type)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise StsError(
            f"its column {field.name!r} does not fit {field.type}, the type that it has with the "
            f"other inputs ({error}). Score it separately."
        ) from error
