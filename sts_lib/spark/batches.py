"""Arrow batches on their way into and out of the JVM.

A task has one output, so a reader's rows and skipped lines travel in one flat table: the rows'
columns, named by position, then the fields of `Skipped`, which are null on a row.
"""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from sts_lib.errors import StsError
from sts_lib.tables.layout import Batch, Skipped
from sts_lib.tables.schemas import map_leaves
from sts_lib.tables.sources import Source

FAILED = "failed"
_SKIPPED = pa.schema(zip(Skipped._fields, [pa.int64(), *[pa.string()] * 3], strict=True))

# The nearest type that Spark has, as its own Parquet reader chooses where it can.
_NEAREST = {
    pa.null(): pa.string(),
    pa.large_string(): pa.string(),
    pa.string_view(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.binary_view(): pa.binary(),
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20),
    pa.float16(): pa.float32(),
    pa.date64(): pa.date32(),
}


def _nearest(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return map_leaves(kind.storage_type, _nearest)
    if pa.types.is_dictionary(kind):
        return _nearest(kind.value_type)
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    if pa.types.is_duration(kind):
        return pa.int64()
    if pa.types.is_time(kind):
        return pa.string()
    return pa.binary() if pa.types.is_fixed_size_binary(kind) else _NEAREST.get(kind, kind)


def _flat_schema(schema: pa.Schema) -> pa.Schema:
    columns = [(f"c{i}", map_leaves(kind, _nearest)) for i, kind in enumerate(schema.types)]
    return pa.schema([*columns, *_SKIPPED])


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(_flat_schema(schema), prefer_timestamp_ntz=True)


def flatten(batch: Batch) -> pa.Table:
    rows, skipped, *_ = batch
    schema, columns = _flat_schema(rows.schema), []
    for name, values, kind in zip(rows.column_names, rows.columns, schema.types, strict=False):
        try:
            columns.append([*values.cast(kind).chunks, pa.nulls(len(skipped), kind)])
        except pa.ArrowException as error:
            raise StsError(
                f"Spark cannot hold the column {name!r} without loss ({error}). "
                "Convert it, or run without Spark."
            ) from error
    for index, kind in enumerate(_SKIPPED.types):
        columns.append([pa.nulls(len(rows), kind), pa.array([s[index] for s in skipped], kind)])
    return pa.table([pa.concat_arrays(chunks) for chunks in columns], schema=schema)


def read_in_task(source: Source, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """A bad file is reported as data. Raised, it would be retried and buried in a stack trace."""
    try:
        for batch in source.read(schema):
            yield from flatten(batch).to_batches()
    except StsError as error:
        yield from flatten(
            Batch(schema.empty_table(), [Skipped(0, FAILED, str(error))])
        ).to_batches()


def to_blob(batch: pa.RecordBatch) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue().to_pybytes()


def from_blob(blob: bytes) -> pa.Table:
    return pa.ipc.open_stream(blob).read_all()


def to_blobs(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return (pa.record_batch({"blob": [to_blob(batch)]}) for batch in batches)


def from_blobs(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for blob in batch[0].to_pylist():
            yield from from_blob(blob).to_batches()
