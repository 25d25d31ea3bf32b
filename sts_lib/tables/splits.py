"""A table as a list of splits, which are the units of work."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa

from sts_lib.tables.files import File
from sts_lib.tables.layout import Batch
from sts_lib.tables.sources import InputTable, Source

LARGEST_SPLIT_BYTES = 64 << 20


class Split(Protocol):
    """Some consecutive rows, which can be read without reading those before them."""

    @property
    def size(self) -> int:
        """About how many stored bytes hold them."""

    @property
    def is_portable(self) -> bool:
        """Whether it pickles, and another process can read it. A pipe's cannot be."""

    def read(self) -> Iterator[Batch]: ...


@dataclass(frozen=True)
class _Whole:
    source: Source
    schema: pa.Schema

    @property
    def size(self) -> int:
        return self.source.size

    @property
    def is_portable(self) -> bool:
        return all(isinstance(file, File) for file in self.source.files)

    def read(self) -> Iterator[Batch]:
        return self.source.read(self.schema)


@dataclass(frozen=True)
class _FirstRows:
    table: InputTable
    size = 0
    is_portable = False

    def read(self) -> Iterator[Batch]:
        return self.table.read()


def splits_of(table: InputTable) -> list[Split]:
    """In the input's order. They depend on the input alone, so engines and runs agree on them."""
    if table.limit is not None:
        return [_FirstRows(table)]
    return [_Whole(source, table.schema) for source in table.sources]
