"""Reading Parquet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from sts_lib.errors import StsError
from sts_lib.tables.layout import BATCH_ROWS, Batch
from sts_lib.tables.paths import AnyPath


def _open(stream: BinaryIO) -> pq.ParquetFile:
    # Without a buffer size, a whole row group is read at once. Spark's old INT96 timestamps
    # would overflow nanoseconds outside the years 1677-2262.
    return pq.ParquetFile(
        stream, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us"
    )


def read_parquet(stream: BinaryIO, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    file = _open(stream)
    schema = _plain_schema(file)
    schema = schema if columns is None else pa.schema(map(schema.field, columns))
    for group in range(file.num_row_groups):
        for batch in file.iter_batches(BATCH_ROWS, [group], columns, use_threads=False):
            yield pa.table(batch.select(schema.names).columns, schema=schema)


def parquet_files(folder: AnyPath) -> list[AnyPath]:
    files = folder.iterdir() if folder.is_dir() else ()
    return sorted((file for file in files if file.name.endswith(".parquet")), key=str)


def read_folder(folder: AnyPath, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    for file in parquet_files(folder):
        with file.open("rb") as stream:
            yield from read_parquet(stream, columns)


def _plain_schema(file: pq.ParquetFile) -> pa.Schema:
    """Without the writer's metadata, which would not describe the columns that we add."""
    return pa.schema([(field.name, field.type) for field in file.schema_arrow])


@dataclass(frozen=True)
class Parquet:
    schema: pa.Schema
    rows: int
    row_groups: int
    logical_types: frozenset[str]
    notes: tuple[str, ...] = ()

    @classmethod
    def inspect(cls, stream: BinaryIO) -> "Parquet":
        file = _open(stream)
        schema = _plain_schema(file)
        if len(set(schema.names)) < len(schema):
            raise StsError("two of its columns have the same name. Rename one.")
        logical_types = frozenset(str(column.logical_type) for column in file.schema)
        return cls(schema, file.metadata.num_rows, file.num_row_groups, logical_types)

    def read(self, *streams: BinaryIO) -> Iterator[Batch]:
        return (Batch(rows, []) for rows in read_parquet(streams[0]))
