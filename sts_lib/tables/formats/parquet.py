"""Read Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from sts_lib.tables.layout import BATCH_BYTES, BATCH_ROWS, Block, joined
from sts_lib.tables.schemas import plain_schema

_TRIAL_ROWS = 32


def _open(stream: BinaryIO) -> pq.ParquetFile:
    # Without a buffer size, a whole row group is read at once. Spark's old INT96 timestamps
    # would overflow nanoseconds outside the years 1677-2262.
    return pq.ParquetFile(
        stream, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us"
    )


def read_parquet(
    stream: BinaryIO,
    columns: Sequence[str] | None = None,
    groups: range | None = None,
    rows: range | None = None,
) -> Iterator[pa.Table]:
    """Read tables of a bounded size. `rows` are counted from the first of the row `groups`."""
    file = _open(stream)
    pieces = _pieces(file, groups or range(file.num_row_groups), columns)
    return joined(pieces if rows is None else _sliced(pieces, rows))


def _pieces(
    file: pq.ParquetFile, groups: range, columns: Sequence[str] | None
) -> Iterator[pa.Table]:
    """A few rows come first to show their width, since a repeated value is stored only once."""
    schema = plain_schema(file.schema_arrow)
    schema = schema if columns is None else pa.schema(map(schema.field, columns))
    for group in groups:
        stored = file.metadata.row_group(group)
        stored_width = stored.total_byte_size // max(stored.num_rows, 1)
        wanted = BATCH_ROWS - _TRIAL_ROWS
        for batch in file.iter_batches(_TRIAL_ROWS, [group], columns, use_threads=False):
            width = max(batch.nbytes // max(len(batch), 1), stored_width, 1)
            file.reader.set_batch_size(max(min(BATCH_BYTES // width, wanted), 1))
            wanted = BATCH_ROWS
            yield pa.table(batch.select(schema.names).columns, schema=schema)


def _sliced(pieces: Iterable[pa.Table], rows: range) -> Iterator[pa.Table]:
    done = 0
    for piece in pieces:
        if done + len(piece) > rows.start:
            yield piece[max(rows.start - done, 0) : rows.stop - done]
        if (done := done + len(piece)) >= rows.stop:
            return


class RowGroup(NamedTuple):
    rows: int
    unpacked_bytes: int


@dataclass(frozen=True)
class Parquet:
    schema: pa.Schema
    rows: int
    groups: tuple[RowGroup, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def inspect(cls, stream: BinaryIO) -> "Parquet":
        file = _open(stream)
        stored = map(file.metadata.row_group, range(file.num_row_groups))
        groups = tuple(RowGroup(group.num_rows, group.total_byte_size) for group in stored)
        return cls(plain_schema(file.schema_arrow), file.metadata.num_rows, groups)

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        return map(Block, read_parquet(streams[0]))
