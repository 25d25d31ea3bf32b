"""The two Spark jobs that `scale` sets beside ours: `RIVAL INPUT OUTPUT`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql.functions import pandas_udf

from sts_lib.engine.protocol import Step
from sts_lib.models.protocol import annotation_schema
from sts_lib.outputs.job import Destination, Job
from sts_lib.spark.engine import SparkEngine
from sts_lib.tables.inputs import open_pairs


def nothing(engine: SparkEngine, source: str, target: str) -> None:
    """Our own job, with the model taken out."""
    schema = annotation_schema()

    def compute(_model: None, a: Any, _b: Any) -> pa.Table:
        return pa.table([np.zeros(len(a), np.float32), pa.nulls(len(a), "string")], schema=schema)

    Job(engine, open_pairs([source]), Step(None, compute, schema), {}, Destination(target)).run()


def wordllama(engine: SparkEngine, source: str, target: str) -> None:
    """As one would write it by hand, and with care: one load a task, and sorted batches."""
    pairs = engine.spark.read.parquet(source)

    @pandas_udf("float")
    def cosine(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        from benchmarks.peers import word_llama

        peer = word_llama()
        for a, b in batches:
            yield pd.Series(peer(a.tolist(), b.tolist()))

    pairs.withColumn("score", cosine("sentence1", "sentence2")).write.parquet(target)


if __name__ == "__main__":
    with closing(SparkEngine("local[2]")) as spark:
        {"nothing": nothing, "wordllama": wordllama}[sys.argv[1]](spark, *sys.argv[2:])
