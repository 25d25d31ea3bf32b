"""A session's way to paths, and the work folder in which it keeps copies of rows."""

import itertools
import math
import pickle
import re
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from sts_lib.engine.queries import parquet_files_under
from sts_lib.errors import StsError
from sts_lib.spark import hadoop_client
from sts_lib.spark.catalog import literal_address, spark_address
from sts_lib.spark.executor_paths import ExecutorFolder
from sts_lib.spark.failures import job_failures
from sts_lib.spark.hadoop import HadoopPath
from sts_lib.spark.session import setting
from sts_lib.spark.shipping import Shipment, is_connect, ship
from sts_lib.spark.tasks import run_wave
from sts_lib.storage.paths import AnyPath, is_remote, lasting_folder, local_path, remove
from sts_lib.tables.files import reading

_ROWS_PER_FILE = 50_000
"""A file of a copy is never cut into splits, so it is kept small."""
_SECONDS_BETWEEN_TOKENS = 3600
_EXACT_READING = {
    "ignoreCorruptFiles": "false",
    "ignoreMissingFiles": "false",
    "datetimeRebaseMode": "CORRECTED",
}


class Workspace:
    """`parent` is the folder that the user named, if any. A client of Connect need not reach it."""

    def __init__(self, spark: SparkSession, parent: str | None = None) -> None:
        self.spark, self._parent, self._numbers = spark, parent, itertools.count()
        self._file_systems, self._shipped_at = set[str](), -math.inf
        self._shipped: Shipment | None = None
        self._executors: ExecutorFolder | None = None

    def hadoop_path(self, address: str) -> HadoopPath:
        if not self._file_systems:
            hadoop_client.use_driver(self.spark)
        with reading(address):
            path = HadoopPath.at(address)
        self._use_hadoop_for(str(path))
        return path

    def _use_hadoop_for(self, address: str) -> None:
        root = re.sub(r"^([^:]+:(//[^/]*)?).*", r"\1/", address)
        if root not in self._file_systems:
            self._file_systems.add(root)
            self._shipped_at = -math.inf

    def hadoop_settings(self) -> Shipment | None:
        """Ship what a task needs for Hadoop's paths, with tokens that are still new."""
        if self._file_systems and time.monotonic() > self._shipped_at + _SECONDS_BETWEEN_TOKENS:
            if is_connect(self.spark):
                settings = hadoop_client.Settings.of_session(self.spark)
            else:
                settings = hadoop_client.client().settings(self._file_systems)
            self._shipped, self._shipped_at = ship(self.spark, settings), time.monotonic()
        return self._shipped

    @cached_property
    def folder(self) -> AnyPath:
        """It is made when something is first written to it."""
        parent = self._parent or self._usual_parent()
        address = f"{parent.removesuffix('/')}/sts-{uuid.uuid4().hex[:12]}"
        if not is_remote(address):
            address = str(local_path(address).absolute())
        if not is_connect(self.spark):
            return self.hadoop_path(address) if is_remote(address) else Path(address)
        if is_remote(address):
            self._use_hadoop_for(address)
        self._executors = ExecutorFolder(address, self._in_a_task)
        return self._executors.root

    def _usual_parent(self) -> str:
        """Give a folder that the executors must reach anyway."""
        if self._is_one_machine:
            return str(lasting_folder())
        if not is_connect(self.spark) and self.spark.sparkContext.master == "yarn":
            return str(self.hadoop_path(setting(self.spark, "spark.yarn.stagingDir", ".")))
        return setting(self.spark, "spark.sql.warehouse.dir", "spark-warehouse")

    @property
    def _is_one_machine(self) -> bool:
        return not is_connect(self.spark) and setting(self.spark, "spark.master").startswith(
            "local"
        )

    def cores(self) -> int:
        """Give the cores that have registered so far."""
        if not is_connect(self.spark):
            return self.spark.sparkContext.defaultParallelism
        return self._cores_at_first

    @cached_property
    def _cores_at_first(self) -> int:
        """A range is cut into as many partitions as there are cores."""
        return self.spark.range(1 << 16).selectExpr("spark_partition_id()").distinct().count()

    def new_folder(self) -> AnyPath:
        return self.folder / str(next(self._numbers))

    def hand_over(self) -> None:
        """Call this before and after anything but this process uses the work folder."""
        if self._executors:
            self._executors.hand_over()

    def remove(self) -> None:
        if "folder" in vars(self) and (self._executors is None or self._executors.is_used):
            with suppress(OSError, StsError):  # The job's own result matters more.
                remove(self.folder)
                self.hand_over()

    def read(self, folder: AnyPath, schema: StructType | None = None) -> DataFrame:
        self.hand_over()
        reader = self.spark.read.options(**_EXACT_READING)
        return (reader.schema(schema) if schema else reader).parquet(literal_address(folder))

    def write(self, df: DataFrame, folder: AnyPath) -> list[AnyPath]:
        """Write a DataFrame as Parquet files, and give them in the order of its rows."""
        folder.mkdir(parents=True, exist_ok=True)
        self.hand_over()
        writer = df.write.mode("overwrite").option("maxRecordsPerFile", _ROWS_PER_FILE)
        writer.parquet(spark_address(folder))
        self.hand_over()
        files = self.files_in(folder)
        # What an executor writes to a disk of its own is left out of the result, with no error.
        may_be_unshared = not (self._is_one_machine or is_remote(str(folder)))
        if not files or (may_be_unshared and not self._is_shared(folder)):
            raise unshared(folder)
        return files

    def _is_shared(self, folder: AnyPath) -> bool:
        """Whether a task on each core sees the files that this process sees."""
        looks = [pickle.dumps(folder)] * self.cores()
        seen = run_wave(self.spark, _names_in, None, None, looks)
        return all(names == _names_in(None, folder)[0] for names in seen)

    @staticmethod
    def files_in(folder: AnyPath) -> list[AnyPath]:
        return sorted(parquet_files_under(folder), key=_partition_and_piece)

    def _in_a_task(self, function: Callable[[], Any]) -> Any:
        with job_failures():
            wave = [pickle.dumps(function)]
            return run_wave(self.spark, _call, None, self.hadoop_settings(), wave)[0]


def unshared(folder: AnyPath) -> StsError:
    return StsError(
        f"The executors do not share {folder}. Name a folder that they all reach, such as one on "
        "HDFS or S3, with --work-folder, or in Python with work_folder."
    )


def _call(_model: None, function: Callable[[], Any]) -> list[Any]:
    return [function()]


def _names_in(_model: None, folder: AnyPath) -> list[list[str]]:
    return [[file.name for file in parquet_files_under(folder)]]


def _partition_and_piece(file: AnyPath) -> list[int]:
    """Spark names a file as in part-00012-ID-c003.parquet, and its numbers outgrow their digits."""
    return [int(number) for number in re.findall(r"^part-(\d+)-.*[-.]c(\d+)\.", file.name)[0]]
