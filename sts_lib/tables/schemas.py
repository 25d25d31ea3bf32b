"""One schema for files whose columns differ in order, letter case or number."""

from collections.abc import Callable, Sequence

import pyarrow as pa


def map_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """The same nesting of lists, maps and structs, around changed types."""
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
    """The columns of both, each in a type that holds the values of both."""
    names = respell(other.names, known.names)
    other = pa.schema(zip(names, other.types, strict=True))
    return pa.unify_schemas([known, other], promote_options="permissive")


def conform(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """The rows in this schema. A column that they lack is null."""
    if rows.schema == schema:
        return rows
    columns = dict(zip(respell(rows.column_names, schema.names), rows.columns, strict=True))
    arrays = [
        columns[field.name].cast(field.type)
        if field.name in columns
        else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.table(arrays, schema=schema)
