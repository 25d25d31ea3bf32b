"""A sieve applied on Spark. Only keys and positions are aggregated, and nothing is sorted whole."""

from collections import Counter
from contextlib import ExitStack
from functools import partial
from typing import Any

from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from sts_lib.runs.sieve import DUPLICATE, NOT_BEST, Ranges, Sieve
from sts_lib.spark.functions import column
from sts_lib.spark.session import settings
from sts_lib.tables.columns import unused_name

_PARTITIONS = "spark.sql.shuffle.partitions"
_ROWS_PER_PARTITION = 1_000_000


def count_by(df: DataFrame, value: Column) -> Counter[Any]:
    return Counter(dict(map(tuple, df.groupBy(value.alias("value")).count().collect())))


def sift(
    rows: DataFrame, sieve: Sieve, kept: str, rejected: str | None, cores: int
) -> Counter[str | None]:
    spark = rows.sparkSession
    reason, rank, position = map(column, (sieve.reason, sieve.rank, sieve.position))
    partitions = max(
        int(spark.conf.get(_PARTITIONS) or 1), cores, rows.count() // _ROWS_PER_PARTITION
    )
    with ExitStack() as stack:
        stack.enter_context(settings(spark, {_PARTITIONS: str(partitions)}))

        def stored(df: DataFrame) -> DataFrame:
            stack.callback(df.unpersist)
            df.persist(StorageLevel.DISK_ONLY).count()  # Its size decides the kind of join.
            return df

        running = rows.where(reason.isNull())
        if sieve.drop_duplicates:
            # Unlike a window, an aggregate is not held up by one pair with a billion copies.
            firsts = running.groupBy(*map(column, sieve.keys)).agg(
                sql.min(position).alias(sieve.position),
                sql.min_by(rank, position).alias(sieve.rank),
            )
            firsts, mark = stored(firsts.select(position, rank)), unused_name(rows.columns, "mark")
            repeats = running.select(position).join(firsts, sieve.position, "left_anti")
            marks = stored(repeats.withColumn(mark, sql.lit(DUPLICATE)))
            rows, running = rows.join(marks, sieve.position, "left"), firsts
            reason = sql.coalesce(reason, column(mark))
        cut = sieve.cut(partial(_histogram, running))
        late = (rank > cut.rank) | ((rank == cut.rank) & (position > cut.position))
        reason = sql.coalesce(reason, sql.when(late, NOT_BEST))

        columns = list(map(column, sieve.columns))
        rows.where(reason.isNull()).select(*columns).write.parquet(kept)
        if rejected:
            reasoned = rows.where(reason.isNotNull()).select(
                *columns, reason.alias(sieve.shown_reason)
            )
            reasoned.write.parquet(rejected)
        return count_by(rows, reason)


def _histogram(running: DataFrame, ranges: Ranges, name: str, shift: int) -> Counter[int]:
    for bounded, (low, high) in ranges.items():
        running = running.where(column(bounded).between(low, high))
    return count_by(running, sql.shiftright(column(name), shift))
