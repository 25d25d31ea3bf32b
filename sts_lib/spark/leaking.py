"""Finding a benchmark's items in a DataFrame, as a pandas UDF to which the items are sent."""

import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_type

from sts_lib.arguments import checked
from sts_lib.errors import StsError
from sts_lib.leaks.items import Items
from sts_lib.leaks.judge import Judge
from sts_lib.models import load
from sts_lib.spark.functions import ModelChoice, Text, spark_column
from sts_lib.spark.shipping import ship
from sts_lib.tables.columns import choose_prefix


@checked
def leaks(
    df: DataFrame,
    column: Text,
    items: Any,
    *,
    min_score: float | None = None,
    verbatim: bool = False,
    model: ModelChoice = None,
    prefix: str | None = None,
) -> DataFrame:
    """Give `df` the column `leaks`, an array of the matches in each text. A clean one's is empty.

    `items` is a list of texts. A match has its `item`, from 0, with `start`, `end`, `kind`,
    `passage`, `item_text` and `score`.
    """
    from sts_lib.leaks.finder import FOUND, Finder  # Its tables take a moment to build.

    if hasattr(items, "sparkSession"):
        raise StsError("The items are a list of texts. Write [row[0] for row in df.collect()].")
    name = choose_prefix(["leaks"], df.columns, prefix) + "leaks"
    text = spark_column(df, column).cast("binary")  # Invalid UTF-8 would fail its decoding.
    finder = Finder(Items.of(items), Judge.of(None if verbatim else load(model), min_score))
    finder.tell_left_out("The benchmark", range(len(finder.items)))
    finder.warm_up()
    shipment = ship(df.sparkSession, finder)

    def run(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        for batch in batches:
            texts = pa.array(batch, from_pandas=True).cast(pa.large_binary())
            found: list[list[dict[str, Any]]] = [[] for _ in range(len(batch))]
            for match in shipment.open().search(pa.chunked_array([texts])).to_pylist():
                found[match.pop("document")].append(match)
            yield pd.Series(found, dtype=object)

    kind = from_arrow_type(pa.list_(pa.struct(FOUND.remove(0))))
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about pandas 3
        udf = sql.pandas_udf(run, kind)  # type: ignore[call-overload]
    # Otherwise Spark copies the call into a later filter, and searches every text twice.
    return df.select("*", udf.asNondeterministic()(text).alias(name))
