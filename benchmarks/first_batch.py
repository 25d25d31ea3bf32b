"""Prints the wall and CPU seconds from a new Spark worker's first task to its first scores.

`starts.py` runs it on each revision's `sts_lib`, with a file of pairs and an empty cache folder.
"""

import os
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

import sts_lib
from sts_lib.spark.shipping import ship


def main(pairs: Path, executor_cache: str) -> None:
    rows = [line.split("\t") for line in pairs.read_text().splitlines()[1:]]
    a, b = [row[-2] for row in rows], [row[-1] for row in rows]
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = {
        "spark.executorEnv.STS_CACHE_DIR": executor_cache,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
    }
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    shipment, one_task = ship(spark, sts_lib.load()), spark.sparkContext.parallelize([0], 1)

    def first_batch(_: int) -> float:
        assert os.environ["STS_CACHE_DIR"] == executor_cache
        shipment.open().annotate(a, b)
        return time.process_time()

    # This warms the JVM up, and starts a worker that has imported nothing of ours.
    idle = one_task.map(lambda _: time.process_time()).collect()[0]
    start = time.perf_counter()
    busy = one_task.map(first_batch).collect()[0]
    print(time.perf_counter() - start, busy - idle)
    spark.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
