"""The DataFrame and SQL functions that score, as a pandas UDF with a broadcast model."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema

from sts_lib.arguments import checked
from sts_lib.errors import StsError
from sts_lib.jobs.scoring.new_columns import NewColumns, score_columns
from sts_lib.models import PairModel, load
from sts_lib.spark.shipping import ship
from sts_lib.tables.columns import find_column, unused_name

ModelChoice = PairModel | str | Path | None
Text = Column | str


@checked
def score(
    df: DataFrame,
    a: Text,
    b: Text,
    *,
    model: ModelChoice = None,
    details: bool = False,
    prefix: str | None = None,
) -> DataFrame:
    """`df` with `score` and `problem` for the texts `a` and `b`, which are Columns or names.

    `model` is a model, or a name or folder for `sts_lib.load`. `details` adds the columns of
    `model.details`. None of `df`'s columns is replaced: ours then start with `sts_`, or with
    `prefix`.
    """
    new = score_columns(load(model), df.columns, details=details, prefix=prefix)
    return with_new_columns(df, new, (a, b))


@checked
def register(spark: SparkSession, name: str = "sts_score", *, model: ModelChoice = None) -> None:
    """Define the SQL function `sts_score(a, b)`, which is null where there is no score."""
    new = score_columns(load(model), (), details=False, prefix=None)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        # It stays deterministic, or Spark would refuse it in an aggregate and in a join.
        spark.udf.register(name, _udf(spark, new, only="score"))


def column(name: str) -> Column:
    """The column with exactly this name, even if it holds dots."""
    return sql.col("`" + name.replace("`", "``") + "`")


def with_new_columns(df: DataFrame, new: NewColumns, texts: tuple[Text, Text]) -> DataFrame:
    # The texts go as bytes: invalid UTF-8 would fail their decoding.
    arguments = [spark_column(df, text).cast("binary") for text in texts]
    # Otherwise Spark copies the call into a later filter, and computes every pair twice.
    call = _udf(df.sparkSession, new).asNondeterministic()(*arguments)
    holder = unused_name([*df.columns, *new.names], "sts")
    fields = zip(new.schema.names, new.names, strict=True)
    unpacked = [column(holder)[field].alias(name) for field, name in fields]
    return df.select("*", call.alias(holder)).select("*", *unpacked).drop(holder)


def spark_column(df: DataFrame, given: Text) -> Column:
    text = column(find_column(df.columns, given, "score()")) if isinstance(given, str) else given
    if not type(text).__name__.endswith("Column"):  # In 3.5, Spark Connect has a class of its own.
        raise StsError(f"score() takes a Column or a column's name, not {given!r}.")
    ((name, kind),) = df.select(text).dtypes
    if not kind.startswith(("string", "binary", "varchar", "char", "void")):
        raise StsError(f"The column {name!r} holds {kind}, not text. Cast it to string.")
    return text


def _udf(spark: SparkSession, new: NewColumns, only: str | None = None) -> Any:
    shipment, compute = ship(spark, new.model), new.compute

    def run(batches: Iterator[tuple[pd.Series, ...]]) -> Iterator[pd.DataFrame]:
        model = shipment.open()
        for batch in batches:
            a, b = (pa.array(series, from_pandas=True).cast(pa.large_binary()) for series in batch)
            table = compute(model, a, b)
            frame = table.combine_chunks().to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
            yield frame[only] if only else frame

    schema = from_arrow_schema(new.schema)
    kind = schema[only].dataType if only else schema
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about pandas 3
        return sql.pandas_udf(run, kind)  # type: ignore[call-overload]
