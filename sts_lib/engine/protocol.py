"""What a job asks of an engine, which knows no command."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from sts_lib.counts import counting_into
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.catalogs import Places, TableAddress
from sts_lib.tables.layout import Batch, Skipped
from sts_lib.tables.splits import Split

ROW_BITS = 40
"""A row's position is its split's number, followed by this many bits for its place there."""

Compute = Callable[[Any, pa.Table, int, Counter[str]], Any]
"""`compute(model, rows, position, counts)` gives a value for a batch of rows.

`position` is the first row's. Whatever it adds to `counts` is summed over the job.
"""
NumberedSplits = Iterable[tuple[int, Split]]
Folders = Mapping[str, AnyPath]
"""Folders of Parquet files, by the names that a query gives them."""


class Result(NamedTuple):
    """Of a batch, or of a whole split. `skipped` and `lines` are for `LineNumbers.place`."""

    value: Any
    counts: Counter[str]
    skipped: list[Skipped]
    lines: Mapping[str, int]


@dataclass(frozen=True)
class Step:
    """Work on each batch, perhaps on other threads or machines. All of it must pickle.

    `model` is the big argument: a worker is sent it once, and the rest with every task.
    """

    model: Any
    compute: Compute
    first_rows: pa.Table | None = None
    """Rows on which an engine may try `compute`, to compile its kernels before it sends them."""
    gather: Callable[[int, Iterator[Result]], Result] | None = None
    """From a split's number and its batches' results to one small result, where they were made."""


class Engine(Places, Protocol):
    name: str

    def table_job(self, job: Any, addresses: Sequence[TableAddress | None]) -> Any:
        """Give what runs a `Job` whose outputs are these tables. None stands for a file."""

    def map(self, step: Step, splits: Mapping[int, Split]) -> Iterator[Result]:
        """The step's results, in the input's order."""

    def fetch(self, sql: str, tables: Folders) -> list[tuple[Any, ...]]:
        """The few rows of a query."""

    def query(self, sql: str, tables: Folders, into: AnyPath, group_by: str) -> None:
        """Write a query's rows as Parquet, in a folder `into/COLUMN=VALUE` for each group."""

    def close(self) -> None: ...


class NumberedBatch(NamedTuple):
    position: int
    batch: Batch


def batches_of(splits: NumberedSplits) -> Iterator[NumberedBatch]:
    """Each split gives at least one, so that it has a result."""
    for number, split in splits:
        position, batches = number << ROW_BITS, split.read()
        for batch in itertools.chain([next(batches, Batch(pa.table({}), []))], batches):
            yield NumberedBatch(position, batch)
            position += len(batch.rows)


def computed(compute: Compute, model: Any, numbered: NumberedBatch) -> tuple[int, Result]:
    """A batch's result, with its split's number. A batch without rows has no value."""
    position, (rows, skipped, lines, file) = numbered
    counts = Counter(rows=len(rows))
    with counting_into(counts):
        value = compute(model, rows, position, counts) if len(rows) else None
    return position >> ROW_BITS, Result(value, counts, skipped, {file: lines})


def gathered(step: Step, results: Iterable[tuple[int, Result]]) -> Iterator[Result]:
    for number, of_split in itertools.groupby(results, key=lambda each: each[0]):
        bare = (result for _, result in of_split)
        yield from [step.gather(number, bare)] if step.gather else bare


def map_in_order(
    pool: Executor, function: Callable[[Any], Any], items: Iterable[Any], ahead: int
) -> Iterator[Any]:
    """Unlike `Executor.map`, this takes only a few items ahead, so memory is bounded."""
    pending: deque[Future[Any]] = deque()
    for item in items:
        pending.append(pool.submit(function, item))
        while pending and (len(pending) >= ahead or pending[0].done()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
