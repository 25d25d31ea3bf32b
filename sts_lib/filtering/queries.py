"""The two rules that compare a row with other rows, in SQL that DuckDB and Spark both run."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_lib.engine.protocol import Engine
from sts_lib.tables.paths import AnyPath

CANDIDATES = pa.schema(dict.fromkeys(("split", "position", "rank", "key1", "key2"), pa.int64()))
"""All that the queries see, of the rows that no other rule rejected. A low rank is a high score."""

# An aggregate, unlike a window, is not held up by one pair with a billion copies.
FIRST_OF_EACH_KEY = """
SELECT min(split) AS split, min(position) AS position, min_by(rank, position) AS rank
FROM candidates
GROUP BY key1, key2
"""

# Only the bin that holds the last of the best is sorted, so no machine sorts all the rows.
_BIN = "CAST(floor(rank / 1e12) AS BIGINT)"
_BIN_OF_PLACE = f"""
WITH bins AS (SELECT {_BIN} AS bin, count(*) AS size FROM candidates GROUP BY {_BIN}),
     totals AS (SELECT bin, size, sum(size) OVER (ORDER BY bin) AS total FROM bins)
SELECT bin, total - size AS ahead
FROM totals
WHERE total - size < {{place}} AND {{place}} <= total
"""
_ROW_IN_BIN = f"""
SELECT rank, position
FROM (SELECT rank, position, row_number() OVER (ORDER BY rank, position) AS place
      FROM candidates
      WHERE {_BIN} = {{bin}}) AS places
WHERE place = {{place}}
"""


class LastOfBest(NamedTuple):
    """The best rows are those whose rank, and then position, is at most this row's."""

    rank: int
    position: int


def last_of_best(engine: Engine, candidates: AnyPath, best: int) -> LastOfBest | None:
    """None if there are fewer candidates than `best`."""
    tables = {"candidates": candidates}
    for found, ahead in engine.fetch(_BIN_OF_PLACE.format(place=best), tables):
        (row,) = engine.fetch(_ROW_IN_BIN.format(bin=found, place=best - ahead), tables)
        return LastOfBest(*row)
    return None


def ranks(scores: np.ndarray) -> np.ndarray:
    """64-bit integers that fall as scores of either sign rise. Unlike floats, they bin evenly."""
    bits = (scores.astype(np.float64) + 0.0).view(np.int64)  # -0.0 + 0.0 is 0.0
    magnitudes = bits & np.iinfo(np.int64).max
    return np.where(bits < 0, magnitudes, -magnitudes)
