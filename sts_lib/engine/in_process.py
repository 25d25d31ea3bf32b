"""The engine that needs no Java: batches stream through a pool of threads, and DuckDB runs SQL."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

from tqdm import tqdm

from sts_lib.engine import queries
from sts_lib.engine.protocol import (
    Folders,
    NumberedBatch,
    Result,
    Step,
    batches_of,
    computed,
    gathered,
    map_in_order,
)
from sts_lib.stopping import stop_with
from sts_lib.storage.paths import AnyPath, is_remote, local_path
from sts_lib.storage.stores import STORE_SCHEMES, store_path
from sts_lib.tables.catalogs import TableAddress, WithoutSpark, needs_spark
from sts_lib.tables.splits import Split


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class InProcess(WithoutSpark):
    name = "in-process"

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or usable_cores()

    def locate(self, address: str) -> AnyPath:
        is_on_a_store = address.partition("://")[0] in STORE_SCHEMES and is_remote(address)
        return store_path(address) if is_on_a_store else local_path(address)

    def table_job(self, job: Any, addresses: Sequence[TableAddress | None]) -> Any:
        address = next(filter(None, addresses))
        raise needs_spark(address, address.format or job.to.table_format)

    def map(self, step: Step, splits: Mapping[int, Split]) -> Iterator[Result]:
        ended, compute = Event(), partial(computed, step.compute, step.model)
        pool = ThreadPoolExecutor(self.threads, initializer=stop_with, initargs=(ended,))
        try:
            batches = _with_progress(splits)
            yield from gathered(step, map_in_order(pool, compute, batches, self.threads + 5))
        finally:
            ended.set()
            pool.shutdown(cancel_futures=True)

    def fetch(self, sql: str, tables: Folders) -> list[tuple[Any, ...]]:
        return queries.fetch(sql, tables, self.threads)

    def query(self, sql: str, tables: Folders, into: AnyPath, group_by: str) -> None:
        queries.write_groups(sql, tables, into, group_by, self.threads)

    def close(self) -> None:
        """Threads live only as long as one call."""


def _with_progress(splits: Mapping[int, Split]) -> Iterator[NumberedBatch]:
    """The bar's total is estimated from the splits that have been read."""
    pause = 1 if sys.stderr.isatty() else 30  # a log file needs fewer updates
    all_bytes, bytes_read = sum(split.size for split in splits.values()), 0
    with tqdm(
        unit=" rows",
        unit_scale=True,
        leave=False,
        delay=2 * pause,
        mininterval=pause,
        maxinterval=2 * pause,
    ) as progress:
        for number, split in splits.items():
            for numbered in batches_of([(number, split)]):
                yield numbered
                progress.update(len(numbered.batch.rows))
            if bytes_read := bytes_read + split.size:
                progress.total = progress.n * all_bytes // bytes_read
