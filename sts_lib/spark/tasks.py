"""Any function of a model and an item, as Spark tasks, with the results in the items' order."""

import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession

from sts_lib.engine.protocol import map_in_order
from sts_lib.errors import StsError
from sts_lib.spark import hadoop_client
from sts_lib.spark.shipping import Shipment, is_connect

_WAVES_AT_ONCE = 3
"""A wave of tasks is one Spark job. The next ones fill the cores that its last tasks leave."""
_JAVA = [f"reflect('java.lang.System', 'getProperty', 'java.{x}')" for x in ("home", "class.path")]

Task = Callable[[Any, Any], list[Any]]


def map_tasks(
    spark: SparkSession,
    task: Task,
    model: Shipment,
    hadoop: Shipment | None,
    items: Iterable[Any],
    wave_size: Callable[[], int],
) -> Iterator[Any]:
    """All that `task(model, item)` gives for each item. `hadoop` ships `hadoop_client.Settings`."""

    def run(wave: list[bytes]) -> list[Any]:
        numbers = spark.range(len(wave), numPartitions=len(wave))
        rows = numbers.selectExpr("id", *_JAVA) if hadoop else numbers
        udf = partial(_run_tasks, task, model, hadoop, wave)
        return rows.toDF(*map(str, range(len(rows.columns)))).mapInArrow(udf, "r binary").collect()

    pickled = map(pickle.dumps, items)
    waves = iter(lambda: list(itertools.islice(pickled, wave_size())), [])
    pool = ThreadPoolExecutor(_WAVES_AT_ONCE)
    try:
        for rows in map_in_order(pool, run, waves, _WAVES_AT_ONCE):
            for result in (pickle.loads(blob) for (blob,) in rows):
                if isinstance(result, StsError):
                    raise result
                yield result
    except BaseException:
        spark.interruptAll() if is_connect(spark) else spark.sparkContext.cancelAllJobs()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _run_tasks(
    task: Task,
    model: Shipment,
    hadoop: Shipment | None,
    wave: list[bytes],
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    for number, *java in (row.values() for batch in batches for row in batch.to_pylist()):
        if hadoop:
            hadoop_client.use_executor(hadoop.open(), *java)
        try:
            results = task(model.open(), pickle.loads(wave[number]))
        except StsError as error:
            if _may_pass(error):
                raise
            results = [error]  # Raised, it would be retried, and buried in a stack trace.
        for result in results:
            yield pa.record_batch({"r": pa.array([pickle.dumps(result)], pa.binary())})


def _may_pass(error: BaseException | None) -> bool:
    """Whether the cause lies in a disk or the network, so that another try may succeed."""
    return error is not None and (isinstance(error, OSError) or _may_pass(error.__cause__))
