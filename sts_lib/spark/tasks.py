"""Any function of a model and an item, as Spark tasks, with the results in the items' order."""

import itertools
import pickle
import uuid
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
JAVA = [f"reflect('java.lang.System', 'getProperty', 'java.{x}')" for x in ("home", "class.path")]
"""These give an executor's Java and its jars, with which a worker starts a Hadoop client."""

Task = Callable[[Any, Any], list[Any]]


def map_tasks(
    spark: SparkSession,
    task: Task,
    model: Shipment,
    hadoop: Callable[[], Shipment | None],
    items: Iterable[Any],
    wave_size: Callable[[], int],
) -> Iterator[Any]:
    """Give all that `task(model, item)` gives for each item.

    `hadoop` ships `hadoop_client.Settings`. It is asked for each wave, since a long stage outlasts
    even delegation tokens that are renewed.
    """
    tag = f"sts-{uuid.uuid4().hex}"

    def run(wave: tuple[Shipment | None, list[bytes]]) -> list[Any]:
        # A tag stays with this thread, so it marks none of the program's own jobs.
        if is_connect(spark):
            spark.addTag(tag)
        else:
            spark.sparkContext.addJobTag(tag)
        return run_wave(spark, task, model, *wave)

    pickled = map(pickle.dumps, items)
    waves = iter(lambda: list(itertools.islice(pickled, wave_size())), [])
    pool = ThreadPoolExecutor(_WAVES_AT_ONCE)
    try:
        for results in map_in_order(pool, run, ((hadoop(), x) for x in waves), _WAVES_AT_ONCE):
            for result in results:
                if isinstance(result, StsError):
                    raise result
                yield result
    except BaseException:
        if is_connect(spark):
            spark.interruptTag(tag)
        else:
            spark.sparkContext.cancelJobsWithTag(tag)
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def run_wave(
    spark: SparkSession,
    task: Task,
    model: Shipment | None,
    hadoop: Shipment | None,
    wave: list[bytes],
) -> list[Any]:
    """Run one Spark job, which has a task for each pickled item."""
    numbers = spark.range(len(wave), numPartitions=len(wave))
    rows = numbers.selectExpr("id", *JAVA) if hadoop else numbers
    udf = partial(_run_tasks, task, model, hadoop, wave)
    blobs = rows.toDF(*map(str, range(len(rows.columns)))).mapInArrow(udf, "r binary").collect()
    return [pickle.loads(blob) for (blob,) in blobs]


def _run_tasks(
    task: Task,
    model: Shipment | None,
    hadoop: Shipment | None,
    wave: list[bytes],
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    for number, *java in (row.values() for batch in batches for row in batch.to_pylist()):
        if hadoop:
            hadoop_client.use_executor(hadoop.open(), *java)
        try:
            results = task(model and model.open(), pickle.loads(wave[number]))
        except StsError as error:
            if _may_pass(error):
                raise
            results = [error]  # Raised, it would be retried, and buried in a stack trace.
        for result in results:
            yield pa.record_batch({"r": pa.array([pickle.dumps(result)], pa.binary())})


def _may_pass(error: BaseException | None) -> bool:
    """Whether the cause lies in a disk or the network, so that another try may succeed."""
    return error is not None and (isinstance(error, OSError) or _may_pass(error.__cause__))
