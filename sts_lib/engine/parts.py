"""The files that a stage writes: a part for each split, which appears whole or not at all."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from sts_lib.storage.paths import AnyPath, writing_whole
from sts_lib.tables.formats.parquet import read_parquet
from sts_lib.tables.layout import Batch
from sts_lib.tables.writing import text_writer

_ROW_GROUP_BYTES = 8 << 20
_UNCOMPRESSED = {"compression": "none", "use_dictionary": False, "write_statistics": False}

Write = Callable[[pa.Table], None]


@dataclass(frozen=True)
class Parts:
    """A folder of parts. Those of a text format have no header, so that they can be joined."""

    folder: AnyPath
    schema: pa.Schema
    suffix: str = ".parquet"
    formula_guard: bool = False
    tag: str = ""
    """Tells these parts' names from those of another run in the same folder."""
    compress: bool = True
    """Turn it off for vectors, which hardly shrink, and are then written five times as fast."""

    def name(self, number: int) -> str:
        return f"part-{number:06}{self.tag}{self.suffix}"

    def path(self, number: int) -> AnyPath:
        return self.folder / self.name(number)

    @contextmanager
    def writer(self, number: int, counts: Counter[str]) -> Iterator[Write]:
        """Once the part is written, `counts` has its `bytes` and `guarded_cells`."""
        path = self.path(number)
        if self.suffix == ".parquet":
            with parquet_writer(path, self.schema, counts, self.compress) as write:
                yield write
            return
        with writing_whole(path) as stream:
            writer = text_writer(self.suffix, stream, self.formula_guard)
            yield writer.write
            counts.update(bytes=stream.tell(), guarded_cells=writer.guarded_cells)


@contextmanager
def parquet_writer(
    path: AnyPath, schema: pa.Schema, counts: Counter[str] | None = None, compress: bool = True
) -> Iterator[Write]:
    """A function that adds rows to a new file, in row groups of a bounded size."""
    held: list[pa.Table] = []
    held_bytes = 0

    def flush() -> None:
        writer.write_table(pa.concat_tables(held))
        held.clear()

    def write(rows: pa.Table) -> None:
        nonlocal held_bytes
        held_bytes = rows.nbytes + (held_bytes if held else 0)
        held.append(pa.table(rows.columns, schema=schema))
        if held_bytes >= _ROW_GROUP_BYTES or len(held) > 1000:
            flush()

    with writing_whole(path) as stream:
        with pq.ParquetWriter(stream, schema, **({} if compress else _UNCOMPRESSED)) as writer:
            yield write
            if held:
                flush()
        if counts is not None:
            counts["bytes"] = stream.tell()


@dataclass(frozen=True)
class PartSplit:
    path: AnyPath
    size: int
    is_portable = True

    def read(self) -> Iterator[Batch]:
        return (Batch(rows, []) for rows in read_part(self.path))


def read_part(path: AnyPath) -> Iterator[pa.Table]:
    with path.open("rb") as stream:
        yield from read_parquet(stream)
