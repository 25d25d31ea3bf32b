"""The engine that needs no Java: batches stream through a pool of threads, and keep their order."""

import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from tqdm import tqdm

from sts_lib.runs.engine import Digest, SetAside, Step, Summary
from sts_lib.runs.sieve import Sieve
from sts_lib.runs.sifting import Sifter
from sts_lib.tables.columns import value_counts
from sts_lib.tables.parquet import read_folder
from sts_lib.tables.paths import AnyPath, local_path
from sts_lib.tables.sources import InputTable
from sts_lib.tables.writing import parquet_writer


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class InProcess:
    name = "in-process"
    shard_bytes = 0

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or usable_cores()

    def locate(self, address: str) -> Path:
        return local_path(address)

    def collect(
        self, pairs: InputTable, step: Step, keep: Sequence[str], set_aside: SetAside
    ) -> Iterator[pa.Table]:
        return self._map(partial(_extended, pairs, step, keep), _rows(pairs, set_aside))

    def summarise(
        self, pairs: InputTable, digest: Digest[Summary], set_aside: SetAside
    ) -> Iterator[Summary]:
        return self._map(partial(_computed, pairs, digest), _rows(pairs, set_aside))

    def write(self, pairs: InputTable, step: Step, folder: AnyPath, set_aside: SetAside) -> int:
        rows_read = 0

        def counted() -> Iterator[pa.Table]:
            nonlocal rows_read
            for rows in _rows(pairs, set_aside):
                rows_read += len(rows)
                yield rows

        with parquet_writer(folder, step.after(pairs.schema)) as write:
            for rows in self._map(partial(_extended, pairs, step, pairs.schema.names), counted()):
                write(rows)
        return rows_read

    def tally(self, folder: AnyPath, column: str) -> Counter[str | None]:
        counts = (value_counts(rows[column]) for rows in read_folder(folder, [column]))
        return sum(counts, Counter())

    def sift(
        self, folder: Any, sieve: Sieve, kept: Any, rejected: Any = None
    ) -> Counter[str | None]:
        return Sifter(folder, sieve).sift(kept, rejected)

    def close(self) -> None:
        """Threads live only as long as one call."""

    def _map(
        self, function: Callable[[pa.Table], Summary], tables: Iterable[pa.Table]
    ) -> Iterator[Summary]:
        """Unlike Executor.map, this reads only a little ahead, so memory is bounded."""
        pending: deque[Future[Summary]] = deque()
        pool = ThreadPoolExecutor(self.threads)
        try:
            for rows in tables:
                pending.append(pool.submit(function, rows))
                while pending and (len(pending) > self.threads + 4 or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def _computed(pairs: InputTable, work: Step | Digest[Any], rows: pa.Table) -> Any:
    texts = (rows[name].cast(pa.large_binary()) for name in pairs.columns)
    return work.compute(work.model, *texts, *(rows[name] for name in work.reads))


def _extended(pairs: InputTable, step: Step, keep: Sequence[str], rows: pa.Table) -> pa.Table:
    kept, new = rows.select(keep), _computed(pairs, step, rows)
    return pa.table([*kept.columns, *new.columns], schema=step.after(kept.schema))


def _rows(pairs: InputTable, set_aside: SetAside) -> Iterator[pa.Table]:
    pause = 1 if sys.stderr.isatty() else 30  # a log file needs fewer updates
    with tqdm(
        total=pairs.known_rows,
        unit=" pairs",
        unit_scale=True,
        leave=False,
        delay=2 * pause,
        mininterval=pause,
        maxinterval=2 * pause,
    ) as progress:
        for rows, skipped, *_ in pairs.read():
            set_aside(skipped)
            if len(rows):
                yield rows
                progress.update(len(rows))
