"""An input that has been described can be read here or in a task."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import BinaryIO

import pyarrow as pa

from sts_lib.tables.catalogs import Table
from sts_lib.tables.columns import unused_name
from sts_lib.tables.files import File, Stream, reading
from sts_lib.tables.formats.aligned import Aligned
from sts_lib.tables.formats.parquet import Parquet
from sts_lib.tables.layout import Batch, Block, Layout, LineNumbers, Overrides
from sts_lib.tables.schemas import conform, without_views


@dataclass(frozen=True)
class Source:
    """A source is a file, or two aligned ones, with its layout."""

    files: tuple[File | Stream, ...]
    layout: Layout
    first_cut: int | None = None
    """Splits may start after this byte, where the header ends. None keeps the file whole."""

    @property
    def name(self) -> str:
        return " and ".join(file.name for file in self.files)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def partitions(self) -> dict[str, str | None]:
        """Give the columns that folders named key=value stand for."""
        stored = self.layout.schema.names
        return {key: value for key, value in self.files[0].partitions if key not in stored}

    @property
    def schema(self) -> pa.Schema:
        partitions = [(key, pa.string()) for key in self.partitions]
        stored = [(each.name, without_views(each.type)) for each in self.layout.schema]
        return pa.schema([*stored, *partitions])

    def stored(self, limit: int | None) -> list["Source"]:
        file = self.files[0]
        if not isinstance(file, File) or not file.table:
            return [self]
        copy = (replace(File.at(path), name=file.name) for path in file.table.copy(limit))
        return [Source((each,), self.layout) for each in copy]

    @contextmanager
    def open(self) -> Iterator[list[BinaryIO]]:
        with reading(self.name), ExitStack() as stack:
            yield [stack.enter_context(file.open()) for file in self.files]

    def blocks(self) -> Iterator[Block]:
        with self.open() as streams:
            yield from self.layout.read(*streams)

    def batch(self, block: Block, schema: pa.Schema) -> Batch:
        """Put one of its blocks under its name and in the table's schema."""
        rows = block.rows
        for key, value in self.partitions.items():
            rows = rows.append_column(key, pa.repeat(pa.scalar(value, "string"), len(rows)))
        skipped = [line._replace(file=self.name) for _, line in block.skipped]
        return Batch(conform(rows, schema), skipped, block.lines, self.name)

    def read(self, schema: pa.Schema, limit: int | None = None) -> Iterator[Batch]:
        """Read its rows, or the first `limit` of them and the skipped lines among those."""
        for block in self.blocks():
            with reading(self.name):
                batch = self.batch(block if limit is None else block.first(limit), schema)
            yield batch
            if limit is not None and (limit := limit - len(batch.rows)) <= 0:
                return

    def first_rows(self, schema: pa.Schema) -> pa.Table:
        """Read a few rows without using up a pipe."""
        files = [replace(f, rest=()) if isinstance(f, Stream) else f for f in self.files]
        if isinstance(self.layout, Aligned):  # two heads hold unequal numbers of lines
            with reading(self.name):
                heads = [io.BytesIO(file.head(1 << 18)) for file in files]
                return conform(self.layout.first_rows(*heads), schema)
        batches = Source(tuple(files), self.layout).read(schema)
        return next((each.rows[:500] for each in batches if len(each.rows)), schema.empty_table())


@dataclass(frozen=True)
class InputTable:
    """This stands for all of a job's inputs. `columns` names those that hold the texts."""

    sources: tuple[Source, ...]
    schema: pa.Schema
    columns: tuple[str, ...]
    first_rows: pa.Table = field(repr=False)
    overrides: Overrides
    limit: int | None
    row_id: str | None = None
    """This names a last column, which stands for a row that stays in Spark."""

    @property
    def files(self) -> list[File | Stream]:
        return [file for source in self.sources for file in source.files]

    @property
    def spark_tables(self) -> list[Table]:
        return [file.table for file in self.files if isinstance(file, File) and file.table]

    def with_row_ids(self) -> "InputTable":
        name = unused_name(self.schema.names, "id")
        first_rows = self.first_rows.append_column(
            name, pa.array(range(len(self.first_rows)), pa.int64())
        )
        return replace(self, schema=first_rows.schema, first_rows=first_rows, row_id=name)

    def stored_sources(self) -> list[Source]:
        """List the sources, with the files of its copy in place of each table of Spark's."""
        return [each for source in self.sources for each in source.stored(self.limit)]

    @property
    def known_rows(self) -> int | None:
        """Give the number of rows, if the files state it."""
        layouts = [source.layout for source in self.sources if isinstance(source.layout, Parquet)]
        is_stated = len(layouts) == len(self.sources) and not self.spark_tables
        rows = sum(layout.rows for layout in layouts)
        return min(rows, self.limit or rows) if is_stated else None

    def read(self) -> Iterator[Batch]:
        """Read the rows in order, up to the limit. Skipped lines have their numbers in the file."""
        left = self.limit
        for source in self.stored_sources():
            numbers = LineNumbers()
            for rows, skipped, lines, name in source.read(self.schema, left):
                yield Batch(rows, numbers.place(skipped, {name: lines}), 0, name)
                if left is not None and (left := left - len(rows)) <= 0:
                    return
