"""Divide a table into splits, which are the units of work."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO, Protocol

import pyarrow as pa

from sts_lib.tables.files import File, stream_of
from sts_lib.tables.formats.boundaries import boundary
from sts_lib.tables.formats.delimited import Delimited
from sts_lib.tables.formats.jsonlines import JsonLines
from sts_lib.tables.formats.parquet import Parquet, RowGroup, read_parquet
from sts_lib.tables.formats.plain_text import PlainText
from sts_lib.tables.layout import BATCH_ROWS, Batch, Block
from sts_lib.tables.sources import InputTable, Source

SMALLEST_SPLIT_BYTES = 1 << 20
LARGEST_SPLIT_BYTES = 64 << 20
WANTED_SPLITS = 64
# Each range of a row group decodes the rows before it.
_MOST_RANGES_IN_ROW_GROUP = 4


class Split(Protocol):
    """A split is some consecutive rows, which can be read without reading those before them."""

    @property
    def size(self) -> int:
        """Tell about how many stored bytes hold them."""

    @property
    def is_portable(self) -> bool:
        """Tell whether it pickles, so that another process can read it. A pipe does not."""

    def read(self) -> Iterator[Batch]: ...


@dataclass(frozen=True)
class HeldRows:
    """These rows are in memory."""

    rows: pa.Table
    size = 0
    is_portable = True

    def read(self) -> Iterator[Batch]:
        return (Batch(pa.table(rows), []) for rows in self.rows.to_batches(BATCH_ROWS))


NO_ROWS: Split = HeldRows(pa.table({}))
"""A stage needs one split, to write an output that has columns."""


@dataclass(frozen=True)
class _WholeFiles:
    sources: tuple[Source, ...]
    schema: pa.Schema

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)

    @property
    def is_portable(self) -> bool:
        return all(isinstance(file, File) for source in self.sources for file in source.files)

    def read(self) -> Iterator[Batch]:
        for source in self.sources:
            yield from source.read(self.schema)


@dataclass(frozen=True)
class _ByteRange:
    """This split runs from the boundary at `start` to that at `stop`, where the next begins."""

    source: Source
    layout: Delimited | JsonLines | PlainText
    schema: pa.Schema
    start: int
    stop: int
    is_portable = True

    @property
    def size(self) -> int:
        return self.stop - self.start

    def read(self) -> Iterator[Batch]:
        with self.source.open() as (stream,):
            for block in self._blocks(stream):
                yield self.source.batch(block, self.schema)

    def _blocks(self, stream: BinaryIO) -> Iterator[Block]:
        layout, delimiter, stop = self.layout, None, self.stop
        if isinstance(layout, Delimited) and layout.dialect.quoting:
            delimiter = layout.dialect.delimiter.encode()
        if stop < self.source.size:
            stop = boundary(stream, stop, delimiter)
        if start := boundary(stream, self.start, delimiter):
            layout = replace(layout, skip=0, lines=replace(layout.lines, starts_file=False))
        return layout.read(stream_of(_chunks(stream, start, stop)))


@dataclass(frozen=True)
class _RowGroups:
    """This split has whole row groups, or the `rows` of one."""

    source: Source
    schema: pa.Schema
    size: int
    groups: range
    rows: range | None = None
    is_portable = True

    def read(self) -> Iterator[Batch]:
        with self.source.open() as (stream,):
            for rows in read_parquet(stream, groups=self.groups, rows=self.rows):
                yield self.source.batch(Block(rows), self.schema)


@dataclass(frozen=True)
class _FirstRows:
    table: InputTable
    size = 0
    is_portable = False

    def read(self) -> Iterator[Batch]:
        return self.table.read()


def splits_of(table: InputTable) -> list[Split]:
    """List the splits in order. They depend on the input alone, so engines and runs agree."""
    if table.limit is not None:
        return [_FirstRows(table)]
    table = replace(table, sources=tuple(table.stored_sources()))
    total = sum(source.size for source in table.sources)
    target = min(max(total // WANTED_SPLITS, SMALLEST_SPLIT_BYTES), LARGEST_SPLIT_BYTES)
    splits: list[Split] = []
    # A pipe has no size, and shares a split with no file.
    sizes = [source.size or target for source in table.sources]
    for run in _runs(sizes, target):
        sources = table.sources[run.start : run.stop]
        parts = _parts(sources[0], table.schema, target) if len(sources) == 1 else []
        splits += parts or [_WholeFiles(tuple(map(_without_row_groups, sources)), table.schema)]
    return splits


def _runs(sizes: list[int], target: int) -> Iterator[range]:
    """Yield runs of positions whose sizes add up to at most `target`. A bigger one is alone."""
    start, held = 0, 0
    for position, size in enumerate(sizes):
        if position > start and held + size > target:
            yield range(start, position)
            start, held = position, 0
        held += size
    if sizes:
        yield range(start, len(sizes))


def _parts(source: Source, schema: pa.Schema, target: int) -> list[Split]:
    """Divide a big file into splits. There are none if it stays whole."""
    layout = source.layout
    if source.first_cut is None or source.size <= target:
        return []
    if isinstance(layout, Parquet):
        return list(_row_groups(_without_row_groups(source), layout.groups, schema, target))
    assert isinstance(layout, Delimited | JsonLines | PlainText)
    cuts = _evenly(source.size, -(-source.size // target))
    cuts = [0, *(cut for cut in cuts[1:-1] if cut > source.first_cut), source.size]
    return [_ByteRange(source, layout, schema, *ends) for ends in itertools.pairwise(cuts)]


def _row_groups(
    source: Source, groups: tuple[RowGroup, ...], schema: pa.Schema, target: int
) -> Iterator[Split]:
    unpacked = max(sum(group.unpacked_bytes for group in groups), 1)
    sizes = [source.size * group.unpacked_bytes // unpacked for group in groups]
    for run in _runs(sizes, target):
        size, rows = sum(sizes[run.start : run.stop]), groups[run.start].rows
        count = min(size // target, _MOST_RANGES_IN_ROW_GROUP, rows)
        if count < 2:
            yield _RowGroups(source, schema, size, run)
        else:
            for ends in itertools.pairwise(_evenly(rows, count)):
                yield _RowGroups(source, schema, size // count, run, range(*ends))


def _without_row_groups(source: Source) -> Source:
    """Drop the list of row groups, which reading does not need and a split would grow with."""
    if not isinstance(source.layout, Parquet):
        return source
    return replace(source, layout=replace(source.layout, groups=()))


def _evenly(total: int, count: int) -> list[int]:
    """List the ends of `count` equal parts, from 0 to `total`."""
    return [total * part // count for part in range(count + 1)]


def _chunks(stream: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    stream.seek(start)
    while start < stop and (chunk := stream.read(min(stop - start, 1 << 20))):
        start += len(chunk)
        yield chunk
