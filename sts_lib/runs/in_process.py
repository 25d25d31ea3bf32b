"""The engine that needs no Java: batches stream through a pool of threads, and keep their order."""

import os
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from sts_lib.runs.engine import SetAside, Step
from sts_lib.tables.paths import AnyPath, local_path
from sts_lib.tables.sources import PairTable
from sts_lib.tables.writing import write_parquet

_PART = "0.parquet"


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
        self, pairs: PairTable, step: Step, keep: Sequence[str], set_aside: SetAside
    ) -> Iterator[pa.Table]:
        return self._apply(pairs, _rows(pairs, set_aside), step, keep)

    def write(self, pairs: PairTable, step: Step, folder: AnyPath, set_aside: SetAside) -> int:
        rows_read = 0

        def counted() -> Iterator[pa.Table]:
            nonlocal rows_read
            for rows in _rows(pairs, set_aside):
                rows_read += len(rows)
                yield rows

        folder.mkdir(parents=True, exist_ok=False)
        with (folder / _PART).open("wb") as stream:
            tables = self._apply(pairs, counted(), step, pairs.schema.names)
            write_parquet(tables, step.after(pairs.schema), stream)
        return rows_read

    def tally(self, folder: AnyPath, column: str) -> Counter[str | None]:
        counts: Counter[str | None] = Counter()
        with (folder / _PART).open("rb") as stream:
            for batch in pq.ParquetFile(stream).iter_batches(columns=[column], use_threads=False):
                found = batch[column].value_counts().to_pylist()
                counts.update({entry["values"]: entry["counts"] for entry in found})
        return counts

    def close(self) -> None:
        """Threads live only as long as one call."""

    def _apply(
        self, pairs: PairTable, tables: Iterable[pa.Table], step: Step, keep: Sequence[str]
    ) -> Iterator[pa.Table]:
        def apply(rows: pa.Table) -> pa.Table:
            a, b = (rows[name].cast(pa.large_binary()) for name in pairs.columns)
            kept, new = rows.select(keep), step.compute(step.model, a, b)
            return pa.table([*kept.columns, *new.columns], schema=step.after(kept.schema))

        # Unlike Executor.map, this reads only a little ahead, so memory is bounded.
        pending: deque[Future[pa.Table]] = deque()
        pool = ThreadPoolExecutor(self.threads)
        try:
            for rows in tables:
                pending.append(pool.submit(apply, rows))
                while pending and (len(pending) > self.threads + 4 or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def _rows(pairs: PairTable, set_aside: SetAside) -> Iterator[pa.Table]:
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
        for rows, skipped in pairs.read():
            set_aside(skipped)
            if len(rows):
                yield rows
                progress.update(len(rows))
