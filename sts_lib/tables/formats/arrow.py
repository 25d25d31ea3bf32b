"""Read Arrow's IPC files and streams, as Feather and Hugging Face's `datasets` write them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa

from sts_lib.tables.layout import BATCH_BYTES, BATCH_ROWS, Block, joined
from sts_lib.tables.schemas import plain_schema


@dataclass(frozen=True)
class Arrow:
    schema: pa.Schema
    is_stream: bool
    notes: tuple[str, ...] = ()

    @classmethod
    def inspect(cls, stream: BinaryIO, *, is_stream: bool) -> "Arrow":
        file = pa.ipc.open_stream(stream) if is_stream else pa.ipc.open_file(stream)
        return cls(plain_schema(file.schema), is_stream)

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        if self.is_stream:
            batches = pa.ipc.open_stream(streams[0])
        else:
            file = pa.ipc.open_file(streams[0])
            batches = map(file.get_batch, range(file.num_record_batches))
        return map(Block, joined(itertools.chain.from_iterable(map(self._pieces, batches))))

    def _pieces(self, batch: pa.RecordBatch) -> Iterator[pa.Table]:
        batch.validate()
        rows = pa.table(batch.columns, schema=self.schema)
        step = max(min(BATCH_BYTES * len(rows) // max(rows.nbytes, 1), BATCH_ROWS), 1)
        return (rows[start : start + step] for start in range(0, len(rows), step))
