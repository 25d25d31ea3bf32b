"""Scoring Spark DataFrames, batch or streaming: `score`, `register` and `SimilarityScorer`."""

from typing import Any

from sts_lib.spark.functions import register, score

__all__ = ["SimilarityScorer", "register", "score"]


def __getattr__(name: str) -> Any:
    # Every Python worker imports this package, and none needs pyspark.ml.
    if name == "SimilarityScorer":
        from sts_lib.spark.transformer import SimilarityScorer

        return SimilarityScorer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
