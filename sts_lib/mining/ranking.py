"""Ranking rows, so that the best of a set of duplicates is the one that is kept.

A row's `ranking` stands in for its position from the embedding on. The search and the choice of
rows so run as they always do, and the verdicts are put back at the rows' own positions.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.mining.fields import NO_VALUE, Fields, labels_of
from sts_lib.mining.records import text_of

PREFERENCES = pa.schema([("number", pa.float64()), ("label", pa.large_binary())])
"""Rows are ranked by their numbers. Labels order what is no number, such as a date."""
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"
_EXACT_UP_TO = 2.0**53

RANKS = """
SELECT position, ranking, nullif(min(ranking) OVER (PARTITION BY key1, key2), ranking) AS original
FROM (SELECT position, key1, key2, CAST(-1 AS BIGINT) + row_number() OVER (
             ORDER BY number DESC NULLS LAST, label DESC NULLS LAST, position) AS ranking
      FROM keys) AS ranked
"""
RANKED_COPIES = "(SELECT ranking AS position, original FROM copies WHERE original IS NOT NULL)"
AT_OWN_POSITIONS = """
SELECT own.position AS later, kept.position AS earlier, earlier_text, score
FROM ({verdicts}) AS verdicts
JOIN copies AS own ON verdicts.later = own.ranking
JOIN copies AS kept ON verdicts.earlier = kept.ranking
"""


def preferences(fields: Fields, rows: pa.Table, records: pa.Array) -> list[pa.Array]:
    """Give the columns of PREFERENCES. Text that spells a number is one, as in a CSV file."""
    if fields.prefer is None:
        return [pc.utf8_length(text_of(records)), pa.nulls(len(rows))]
    labels = pc.replace_substring_regex(labels_of(fields.prefer.cells(rows)), r"^\s+|\s+$", "")
    is_number = pc.match_substring_regex(labels, _NUMBER)
    numbers = pc.if_else(is_number, labels, None).cast(pa.large_string()).cast(pa.float64())
    is_missing = pc.match_substring_regex(labels, NO_VALUE)
    # A float rounds a long whole number, whose digits then break the tie.
    is_exact = np.abs(numbers.to_numpy(zero_copy_only=False)) < _EXACT_UP_TO
    return [pc.add(numbers, 0.0), pc.if_else(pc.or_(is_exact, is_missing), None, labels)]
