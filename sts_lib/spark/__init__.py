"""These functions score, filter, mine, de-duplicate and search Spark DataFrames."""

from typing import Any

from sts_lib.spark.filtering import filter
from sts_lib.spark.functions import register, score
from sts_lib.spark.leaking import leaks
from sts_lib.spark.mining import dedup, mine

__all__ = ["SimilarityScorer", "dedup", "filter", "leaks", "mine", "register", "score"]


def __getattr__(name: str) -> Any:
    # Every Python worker imports this package, and none needs pyspark.ml.
    if name == "SimilarityScorer":
        from sts_lib.spark.transformer import SimilarityScorer

        return SimilarityScorer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
