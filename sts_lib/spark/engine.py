"""The Spark engine.

A task reads, computes and writes its own split, with the code that runs in process. So the rows of
users' files never pass through the JVM, its readers or its types. Spark SQL runs the queries.
"""

import itertools
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from pyspark.sql import DataFrame, SparkSession

from sts_lib.engine.protocol import (
    Compute,
    Folders,
    NumberedBatch,
    Result,
    Step,
    batches_of,
    computed,
    gathered,
)
from sts_lib.outputs.job import Job
from sts_lib.spark import session
from sts_lib.spark.catalog import spark_address
from sts_lib.spark.failures import job_failures
from sts_lib.spark.shipping import is_connect, ship
from sts_lib.spark.table_jobs import TableJob
from sts_lib.spark.table_reading import SparkTable
from sts_lib.spark.tasks import map_tasks
from sts_lib.spark.workspace import Workspace
from sts_lib.storage.paths import AnyPath, is_remote, local_path
from sts_lib.tables.catalogs import TableAddress
from sts_lib.tables.splits import Split

_TASKS_PER_CORE = 4
_BULKY_WAVE = 8
"""The tasks of a wave whose items or results are rows, all of which the driver holds."""
_BATCHES_PER_TASK = 2
_SPREAD_FROM_BYTES = 2 << 20


class SparkEngine:
    """Counts come with a split's result, not from accumulators, so no retry disturbs them."""

    name = "spark"

    def __init__(
        self, master: str, work_folder: str | None = None, *, with_metastore: bool = False
    ) -> None:
        self._master, self._work_folder, self._with_metastore = master, work_folder, with_metastore

    @classmethod
    def on(cls, spark: SparkSession, work_folder: str | Path | None = None) -> Self:
        """The engine of a program's own session, which is not to be closed.

        Results are read from its work folder. So that lasts as long as this process, or for good
        if the program has named it.
        """
        engine = cls(
            "sc://" if is_connect(spark) else "", str(work_folder) if work_folder else None
        )
        vars(engine)["spark"] = spark
        if not work_folder:
            # By the time of `atexit`, Spark Connect can start no more threads.
            threading._register_atexit(engine.workspace.remove)  # type: ignore[attr-defined]
        return engine

    @cached_property
    def spark(self) -> SparkSession:
        with job_failures():
            return session.start(self._master, with_metastore=self._with_metastore)

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.spark, self._work_folder)

    def locate(self, address: str) -> AnyPath:
        if not is_remote(address) or self._master.startswith("sc://"):
            return local_path(address)
        return self.workspace.hadoop_path(address)

    def table(self, address: TableAddress) -> SparkTable:
        return SparkTable(self.workspace, address)

    def table_job(self, job: Job, addresses: Sequence[TableAddress | None]) -> TableJob:
        return TableJob(self.workspace, job, addresses)

    def map(self, step: Step, splits: Mapping[int, Split]) -> Iterator[Result]:
        if not splits:
            return
        if step.first_rows:
            step.compute(step.model, step.first_rows[:2], 0, Counter())
        with self._spark_works():
            spark, hadoop = self.spark, self.workspace.hadoop_settings
            model, needs_driver = ship(spark, step.model), self._driver_test(splits)
            step = replace(step, model=None, first_rows=None)
            for on_driver, some in itertools.groupby(splits.items(), lambda x: needs_driver(x[1])):
                if on_driver:
                    task, batches = partial(_on_batches, step.compute), _in_lots(batches_of(some))
                    results = map_tasks(spark, task, model, lambda: None, batches, _bulky_wave)
                    yield from gathered(step, results)
                else:
                    size = self._wave_size if step.gather else _bulky_wave
                    yield from map_tasks(spark, partial(_on_split, step), model, hadoop, some, size)

    def fetch(self, sql: str, tables: Folders) -> list[tuple[Any, ...]]:
        with self._spark_works(), self._sql(sql, tables) as rows:
            return [tuple(row) for row in rows.collect()]

    def query(self, sql: str, tables: Folders, into: AnyPath, group_by: str) -> None:
        with self._spark_works(), self._sql(sql, tables) as rows:
            rows.repartition(group_by).write.partitionBy(group_by).parquet(spark_address(into))

    def close(self) -> None:
        if "spark" in vars(self):
            self.workspace.remove()
            self.spark.stop()

    @contextmanager
    def _spark_works(self) -> Iterator[None]:
        with job_failures():
            self.workspace.hand_over()
            yield
            self.workspace.hand_over()

    @contextmanager
    def _sql(self, sql: str, tables: Folders) -> Iterator[DataFrame]:
        """Its views have names of their own, so they replace none in a program's session."""
        views = {name: f"sts_{uuid.uuid4().hex}" for name in tables}
        for name, folder in tables.items():
            self.workspace.read(folder).createTempView(views[name])
        named = ", ".join(f"{name} AS (SELECT * FROM {view})" for name, view in views.items())
        yield self.spark.sql(f"WITH {named} SELECT * FROM ({sql}) AS result")
        for view in views.values():
            self.spark.catalog.dropTempView(view)

    def _driver_test(self, splits: Mapping[int, Split]) -> Callable[[Split], bool]:
        """Which splits the driver reads, to spread their batches over the cores.

        Those are the ones that no task can read, and any that is too big a share of the job for one
        core, such as a lone gzipped file. The driver can keep about eight cores busy.
        """
        share = sum(split.size for split in splits.values()) / min(self._cores(), 8)
        largest = max(1.5 * share, _SPREAD_FROM_BYTES)
        return lambda split: not split.is_portable or split.size > largest

    def _wave_size(self) -> int:
        return _TASKS_PER_CORE * self._cores()

    def _cores(self) -> int:
        """Dynamic allocation asks for more executors only if it sees tasks waiting for them."""
        return session.allowed_cores(self.spark) or self.workspace.cores()


def _bulky_wave() -> int:
    return _BULKY_WAVE


def _on_split(step: Step, model: Any, numbered: tuple[int, Split]) -> list[Result]:
    compute = partial(computed, step.compute, model)
    return list(gathered(step, map(compute, batches_of([numbered]))))


def _on_batches(compute: Compute, model: Any, lot: list[NumberedBatch]) -> list[tuple[int, Result]]:
    return [computed(compute, model, batch) for batch in lot]


def _in_lots(batches: Iterable[NumberedBatch]) -> Iterator[list[NumberedBatch]]:
    rest = iter(batches)
    return iter(lambda: list(itertools.islice(rest, _BATCHES_PER_TASK)), [])
