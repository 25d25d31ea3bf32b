"""The Spark engine.

A task reads, computes and writes its own split, with the code that runs in process. So users' rows
never pass through the JVM, its readers or its types. Spark SQL runs the queries.
"""

import itertools
import re
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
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
from sts_lib.errors import StsError
from sts_lib.spark import hadoop_client, session
from sts_lib.spark.hadoop import HadoopPath
from sts_lib.spark.shipping import is_connect, ship
from sts_lib.spark.tasks import map_tasks
from sts_lib.storage.paths import AnyPath, is_remote, local_path
from sts_lib.tables.files import reading
from sts_lib.tables.splits import Split

_TASKS_PER_CORE = 4
_BULKY_WAVE = 8
"""The tasks of a wave whose items or results are rows, all of which the driver holds."""
_BATCHES_PER_TASK = 2
_SPREAD_FROM_BYTES = 2 << 20


class SparkEngine:
    """Counts come with a split's result, not from accumulators, so no retry disturbs them."""

    name = "spark"

    def __init__(self, master: str, *, check: bool = True) -> None:
        if check:
            session.check_master(master)
        self._master = master
        self._uses_hadoop = False

    @classmethod
    def on(cls, spark: SparkSession) -> Self:
        """The engine of a program's own session, which is not to be closed."""
        engine = cls("sc://" if is_connect(spark) else "", check=False)
        vars(engine)["spark"] = spark
        return engine

    @cached_property
    def spark(self) -> SparkSession:
        with _failures():
            return session.start(self._master)

    def locate(self, address: str) -> AnyPath:
        if not is_remote(address) or self._master.startswith("sc://"):
            return local_path(address)
        if not self._uses_hadoop:
            hadoop_client.use_driver(self.spark)
            self._uses_hadoop = True
        with reading(address):
            return HadoopPath.at(address)

    def map(self, step: Step, splits: Mapping[int, Split]) -> Iterator[Result]:
        if not splits:
            return
        if step.first_rows:
            step.compute(step.model, step.first_rows[:2], 0, Counter())
        with _failures():
            spark = self.spark
            model = ship(spark, step.model)
            hadoop = ship(spark, hadoop_client.client().settings()) if self._uses_hadoop else None
            step, needs_driver = (
                replace(step, model=None, first_rows=None),
                self._driver_test(splits),
            )
            for on_driver, some in itertools.groupby(splits.items(), lambda x: needs_driver(x[1])):
                if on_driver:
                    task, batches = partial(_on_batches, step.compute), _in_lots(batches_of(some))
                    results = map_tasks(spark, task, model, None, batches, lambda: _BULKY_WAVE)
                    yield from gathered(step, results)
                else:
                    wave_size = self._wave_size if step.gather else lambda: _BULKY_WAVE
                    yield from map_tasks(
                        spark, partial(_on_split, step), model, hadoop, some, wave_size
                    )

    def fetch(self, sql: str, tables: Folders) -> list[tuple[Any, ...]]:
        with _failures(), self._sql(sql, tables) as rows:
            return [tuple(row) for row in rows.collect()]

    def query(self, sql: str, tables: Folders, into: AnyPath, group_by: str) -> None:
        with _failures(), self._sql(sql, tables) as rows:
            rows.repartition(group_by).write.partitionBy(group_by).parquet(_address(into))

    def close(self) -> None:
        if "spark" in vars(self):
            self.spark.stop()

    def read(self, folder: AnyPath) -> DataFrame:
        literal = re.sub(r"([\\*?\[\]{}])", r"\\\1", _address(folder))  # and not a glob
        return self.spark.read.parquet(literal)

    def write(self, df: DataFrame, folder: AnyPath) -> None:
        df.write.parquet(_address(folder))

    @contextmanager
    def _sql(self, sql: str, tables: Folders) -> Iterator[DataFrame]:
        """Its views have names of their own, so they replace none in a program's session."""
        views = {name: f"sts_{uuid.uuid4().hex}" for name in tables}
        for name, folder in tables.items():
            self.read(folder).createTempView(views[name])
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
        """Those that have registered so far."""
        if not is_connect(self.spark):
            return self.spark.sparkContext.defaultParallelism
        # A range is cut into as many partitions as there are cores.
        return self.spark.range(1 << 16).selectExpr("spark_partition_id()").distinct().count()


def _on_split(step: Step, model: Any, numbered: tuple[int, Split]) -> list[Result]:
    compute = partial(computed, step.compute, model)
    return list(gathered(step, map(compute, batches_of([numbered]))))


def _on_batches(compute: Compute, model: Any, lot: list[NumberedBatch]) -> list[tuple[int, Result]]:
    return [computed(compute, model, batch) for batch in lot]


def _in_lots(batches: Iterable[NumberedBatch]) -> Iterator[list[NumberedBatch]]:
    rest = iter(batches)
    return iter(lambda: list(itertools.islice(rest, _BATCHES_PER_TASK)), [])


def _address(path: AnyPath) -> str:
    return f"file://{path.absolute()}" if isinstance(path, Path) else str(path)


@contextmanager
def _failures() -> Iterator[None]:
    """Give the root cause of a failed job, in place of two languages' stack traces."""
    try:
        yield
    except (Py4JError, PySparkException) as error:
        trace = str(error)
        if ours := re.findall(r"StsError: (.+)", trace):
            raise StsError(ours[-1]) from error
        causes = re.findall(r"^(?:Caused by)?:? ?([\w.]+(?:Error|Exception): .+)", trace, re.M)
        cause = causes[-1] if causes else trace.strip().splitlines()[0]
        raise StsError(
            f"Spark failed: {cause.rstrip('.')}. Every executor must reach the inputs and the "
            "output, and have the libraries (--pack-env). --resume keeps what is done."
        ) from error
