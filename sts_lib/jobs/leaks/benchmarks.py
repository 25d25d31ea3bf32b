"""Reading the benchmarks into one list of items, before any of the training data is read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.leaks.items import Items, require_within_limits
from sts_lib.tables.columns import is_text
from sts_lib.tables.fields import text_fields
from sts_lib.tables.nested import Field, Turns, roles_in
from sts_lib.tables.sources import InputTable

OPTION = "--benchmark-column"
Open = Callable[..., InputTable]
"""This is `open_table`, with the means to find a file."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    """This is what `--benchmark` said, which may stand for several files."""
    table: InputTable
    fields: tuple[Field, ...]
    items: range


@dataclass(frozen=True)
class Benchmarks:
    each: tuple[Benchmark, ...]
    items: Items
    files: pa.Array
    """This gives each item's file, and `rows` gives its row there, from 1."""
    rows: np.ndarray

    @classmethod
    def read(cls, names: Sequence[str], wanted: Sequence[str], open_table: Open) -> Self:
        """Each benchmark uses those of the `wanted` columns that it has."""
        texts: list[bytes] = []
        files: list[str] = []
        each, numbers, rows, size = [], [], [], 0
        for name in dict.fromkeys(names):
            table = open_table([name], partial(_columns, name, wanted), named=wanted, is_list=True)
            fields = _fields(table.first_rows, wanted) or tuple(map(Field, table.columns))
            first = len(files)
            for file, row, its_texts in _items(table, fields):
                texts += its_texts
                numbers += [len(files)] * len(its_texts)
                files.append(file)
                rows.append(row)
                size += sum(map(len, its_texts))
                require_within_limits(len(files), size)
            if len(files) == first:
                raise StsError(f"The benchmark {name} has no rows.")
            each.append(Benchmark(name, table, fields, range(first, len(files))))
        for column in wanted:
            if not any(_fields(x.table.first_rows, [column]) for x in each):
                raise StsError(f"No benchmark has the column {column!r}, which {OPTION} names.")
        items = Items(pa.array(texts, pa.large_binary()), np.array(numbers))
        return cls(tuple(each), items, pa.array(files).dictionary_encode(), np.array(rows))

    @property
    def table(self) -> InputTable:
        """This has all the benchmarks' files, which a job records and never writes over."""
        sources = tuple(source for each in self.each for source in each.table.sources)
        return replace(self.each[0].table, sources=sources)

    def sample(self, benchmark: Benchmark) -> InputTable:
        """Give a table whose first rows have one column, of the benchmark's first texts."""
        first = np.searchsorted(self.items.numbers, benchmark.items.start)
        texts = self.items.texts[first:][: min(len(benchmark.items), 200)]
        rows = pa.table({benchmark.name: texts})
        return replace(benchmark.table, first_rows=rows, columns=(benchmark.name,))

    def label(self, benchmark: Benchmark, item: int) -> str:
        """Say where an item is, briefly."""
        file = f"{self.files[item].as_py()} " if len(benchmark.table.files) > 1 else ""
        return f"{file}row {self.rows[item]}"


def _fields(first_rows: pa.Table, wanted: Sequence[str]) -> tuple[Field, ...]:
    found = []
    for name in wanted:
        with suppress(StsError):  # Another benchmark may have it.
            found.append(Field.named(first_rows.column_names, name, OPTION))
    return tuple(field for field in dict.fromkeys(found) if field.is_in(first_rows))


def _columns(name: str, wanted: Sequence[str], first_rows: pa.Table) -> tuple[str, ...]:
    if fields := _fields(first_rows, wanted):
        return tuple(dict.fromkeys(field.column for field in fields))
    try:
        fields = text_fields(first_rows, wanted if first_rows.num_columns > 1 else (), OPTION)
        return tuple(field.column for field in fields)
    except StsError as error:
        raise StsError(f"In the benchmark {name}: {error}") from error


def _items(table: InputTable, fields: Sequence[Field]) -> Iterator[tuple[str, int, list[bytes]]]:
    """Give each row's file, its number there, and the texts by which it is found.

    Those are its fields, each alone, and then all together. A list, such as a question's choices,
    says too little alone.
    """
    file, number = "", 0
    for rows, skipped, _lines, name in table.read():
        for line in (each for each in skipped if each.is_malformed):
            raise StsError(
                f"Line {line.line} of the benchmark {line.file} is malformed ({line.reason}), so "
                "its item could not be searched for. Mend that line, or remove it."
            )
        if name != file:
            file, number = name, 0
        columns = [field.cells(rows) for field in fields]
        alone = [is_text(cells.type) or bool(roles_in(cells[:20])) for cells in columns]
        shown = name.encode(errors="backslashreplace").decode()
        for texts in zip(*map(_texts, columns), strict=True):
            number += 1
            parts = [text for text, is_alone in zip(texts, alone, strict=True) if is_alone and text]
            yield shown, number, list(dict.fromkeys([*parts, b"\n".join(filter(None, texts))]))


def _texts(cells: pa.Array) -> list[bytes]:
    """A list gives its lines, and a chat gives its user's turns."""
    turns = Turns.of(cells)
    texts = turns.texts.to_pylist()
    return [b"\n".join(filter(None, texts[a:b])) for a, b in pairwise(turns.offsets.tolist())]
