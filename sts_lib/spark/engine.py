"""The Spark engine."""

import math
import pickle
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from sts_lib.errors import StsError
from sts_lib.runs.engine import Digest, SetAside, Step, Summary
from sts_lib.runs.sieve import Sieve
from sts_lib.spark import session
from sts_lib.spark.batches import FAILED, from_blob, to_blobs
from sts_lib.spark.functions import apply_step, arguments, column
from sts_lib.spark.hadoop import HadoopPath
from sts_lib.spark.reading import Frame, address, frames
from sts_lib.spark.shipping import Shipment, is_connect, ship
from sts_lib.spark.sifting import count_by, sift
from sts_lib.tables.files import reading
from sts_lib.tables.layout import Skipped
from sts_lib.tables.paths import AnyPath, is_remote, local_path
from sts_lib.tables.sources import InputTable

_SHARD_BYTES_PER_CORE = 256 << 20
_SMALLEST_TASK_BYTES, _LARGEST_TASK_BYTES = 256 << 10, 64 << 20


class SparkEngine:
    """Counts come from finished data, never from accumulators, so retries cannot disturb them."""

    name = "spark"

    def __init__(self, master: str) -> None:
        session.check_master(master)
        self._master = master

    @cached_property
    def spark(self) -> SparkSession:
        with _failures():
            return session.start(self._master)

    @property
    def shard_bytes(self) -> int:
        return self._cores() * _SHARD_BYTES_PER_CORE

    def locate(self, address: str) -> AnyPath:
        if not is_remote(address) or self._master.startswith("sc://"):
            return local_path(address)
        spark = self.spark
        with reading(address):
            return HadoopPath.at(spark, address)

    def collect(
        self, pairs: InputTable, step: Step, keep: Sequence[str], set_aside: SetAside
    ) -> Iterator[pa.Table]:
        with _failures():
            for df, _ in self._rows(pairs, set_aside):
                new = apply_step(df, step, pairs.columns)
                yield from _fetch(new.select(*map(column, [*keep, *step.names])))

    def summarise(
        self, pairs: InputTable, digest: Digest[Summary], set_aside: SetAside
    ) -> Iterator[Summary]:
        with _failures():
            task = partial(_summarise, ship(self.spark, digest.model), digest.compute)
            for df, _ in self._rows(pairs, set_aside):
                chosen = df.select(*arguments(pairs.columns, digest.reads))
                yield from map(pickle.loads, _blobs(chosen, task))

    def write(self, pairs: InputTable, step: Step, folder: AnyPath, set_aside: SetAside) -> int:
        rows_read = 0
        with _failures():
            for df, count in self._rows(pairs, set_aside):
                apply_step(df, step, pairs.columns).write.parquet(address(folder), mode="append")
                rows_read += count
        return rows_read

    def tally(self, folder: AnyPath, column_name: str, /) -> Counter[str | None]:
        with _failures():
            written = self.spark.read.parquet(address(folder, literal=True))
            return count_by(written, column(column_name))

    def sift(
        self, folder: AnyPath, sieve: Sieve, kept: AnyPath, rejected: AnyPath | None = None
    ) -> Counter[str | None]:
        with _failures():
            rows = self.spark.read.parquet(address(folder, literal=True))
            folders = address(kept), address(rejected) if rejected else None
            return sift(rows, sieve, *folders, self._cores())

    def close(self) -> None:
        if "spark" in vars(self):
            self.spark.stop()

    def _rows(self, pairs: InputTable, set_aside: SetAside) -> Iterator[tuple[DataFrame, int]]:
        """DataFrames with the input's columns, each with its number of rows."""
        for frame in frames(self.spark, pairs):
            if frame.stated_rows is not None:
                yield self._spread(frame.df, frame), frame.stated_rows
                continue
            flat = frame.df.persist(StorageLevel.DISK_ONLY)  # so that text is parsed once
            try:
                is_row = sql.col("reason").isNull()
                count, total = flat.agg(sql.count_if(is_row), sql.count("*")).collect()[0]
                if count < total:
                    _set_aside(flat.where(~is_row), set_aside)
                rows = flat.where(is_row).drop(*Skipped._fields).toDF(*pairs.schema.names)
                yield self._spread(rows, frame), count
            finally:
                flat.unpersist()

    def _spread(self, df: DataFrame, frame: Frame) -> DataFrame:
        """Shuffle only if cores would idle: Spark cannot split a row group, nor we a text file."""
        cores = self._cores()
        if frame.largest_task <= max(min(frame.size / cores * 1.1, 1 << 30), _SMALLEST_TASK_BYTES):
            return df
        return df.repartition(cores * math.ceil(frame.size / cores / _LARGEST_TASK_BYTES))

    def _cores(self) -> int:
        if not is_connect(self.spark):
            return self.spark.sparkContext.defaultParallelism
        with _failures():  # a range is cut into as many partitions as there are cores
            return self.spark.range(1 << 16).select(sql.spark_partition_id()).distinct().count()


def _set_aside(skipped: DataFrame, set_aside: SetAside) -> None:
    for table in _fetch(skipped.select(*Skipped._fields)):
        lines = [Skipped(**line) for line in table.to_pylist()]
        for line in lines:
            if line.reason == FAILED:
                raise StsError(line.text)
        set_aside(lines)


def _summarise(
    shipment: Shipment, compute: Callable[..., Any], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    summaries = (compute(shipment.open(), *batch.columns) for batch in batches)
    for first in summaries:
        yield pa.record_batch({"blob": [pickle.dumps(sum(summaries, first))]})


def _fetch(df: DataFrame) -> Iterator[pa.Table]:
    return (from_blob(blob).rename_columns(df.columns) for blob in _blobs(df, to_blobs))


def _blobs(df: DataFrame, task: Callable[..., Iterator[pa.RecordBatch]]) -> Iterator[bytes]:
    """Compute on all cores at once, then bring a partition at a time to the driver."""
    numbered = df.toDF(*(f"c{i}" for i in range(len(df.columns))))
    blobs = numbered.mapInArrow(task, "blob binary").persist(StorageLevel.DISK_ONLY)
    try:
        blobs.count()
        yield from (blob for (blob,) in blobs.toLocalIterator())
    finally:
        blobs.unpersist()


@contextmanager
def _failures() -> Iterator[None]:
    """Give the root cause of a failed job, in place of two languages' stack traces."""
    try:
        yield
    except (Py4JError, PySparkException) as error:
        trace = str(error)
        if ours := re.search(r"StsError: (.+)", trace):
            raise StsError(ours[1]) from error
        causes = re.findall(r"^(?:Caused by)?:? ?([\w.]+(?:Error|Exception): .+)", trace, re.M)
        cause = causes[-1] if causes else trace.strip().splitlines()[0]
        raise StsError(
            f"Spark failed: {cause.rstrip('.')}. Every executor must reach the inputs and the "
            "output, and have the libraries (--pack-env). --resume keeps the files that are done."
        ) from error
