"""Counting a column's values among a step's counts."""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

from sts_lib.tables.columns import value_counts


def count_values(counts: Counter[str], kind: str, column: pa.Array | pa.ChunkedArray) -> None:
    """Null is counted under the empty name."""
    counts.update({f"{kind}:{value or ''}": n for value, n in value_counts(column).items()})


def counts_of(counts: Mapping[str, int], kind: str) -> dict[str, int]:
    """What `count_values` added."""
    keys = sorted(key for key in counts if key.startswith(f"{kind}:"))
    return {key.partition(":")[2]: counts[key] for key in keys}
