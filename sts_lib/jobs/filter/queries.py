"""The two rules that compare a row with other rows, in SQL that DuckDB and Spark both run."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_lib.engine.protocol import Engine
from sts_lib.storage.paths import AnyPath

CANDIDATES = pa.schema(dict.fromkeys(("split", "position", "rank", "key1", "key2"), pa.int64()))
"""All that the queries see, of the rows that no other rule rejected. A low rank is a high score."""

# An aggregate, unlike a window, is not held up by one pair with a billion copies.
FIRST_OF_EACH_KEY = """
SELECT min(split) AS split, min(position) AS position, min_by(rank, position) AS rank
FROM candidates
GROUP BY key1, key2
"""

# The group that holds the row at some place in the order, and how many rows come before that group.
_GROUP_AT_PLACE = """
WITH binned AS (SELECT rank, position,
                       CAST(floor(rank / 1e12) AS BIGINT) AS bin,
                       CAST(floor(position / 1e6) AS BIGINT) AS block
                FROM candidates),
     sizes AS (SELECT {keys}, count(*) AS size FROM binned WHERE {inside} GROUP BY {keys}),
     totals AS (SELECT {keys}, size, sum(size) OVER (ORDER BY {keys}) AS total FROM sizes)
SELECT {keys}, total - size AS ahead
FROM totals
WHERE total - size < {place} AND {place} <= total
"""
# Each grouping divides the group that the one before it found. So no machine sorts all the rows,
# even if all their scores are equal.
_GROUPINGS = (("bin",), ("rank", "block"), ("position",))


class LastOfBest(NamedTuple):
    """The best rows are those whose rank, and then position, is at most this row's."""

    rank: int
    position: int


def last_of_best(engine: Engine, candidates: AnyPath, best: int) -> LastOfBest | None:
    """None if there are fewer candidates than `best`."""
    found: dict[str, int] = {}
    for keys in _GROUPINGS:
        inside = " AND ".join(f"{key} = {value}" for key, value in found.items()) or "true"
        sql = _GROUP_AT_PLACE.format(keys=", ".join(keys), inside=inside, place=best)
        if not (rows := engine.fetch(sql, {"candidates": candidates})):
            return None
        *values, ahead = rows[0]
        found.update(zip(keys, values, strict=True))
        best -= ahead
    return LastOfBest(found["rank"], found["position"])


def ranks(scores: np.ndarray) -> np.ndarray:
    """64-bit integers that fall as scores of either sign rise. Unlike floats, they bin evenly."""
    bits = (scores.astype(np.float64) + 0.0).view(np.int64)  # -0.0 + 0.0 is 0.0
    magnitudes = bits & np.iinfo(np.int64).max
    return np.where(bits < 0, magnitudes, -magnitudes)
