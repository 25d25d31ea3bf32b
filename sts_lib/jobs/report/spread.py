"""A few rows out of any number, shared evenly among strata, and the same on every engine."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Spread:
    """The first row of each stratum, then the second of each, and so on up to `size` rows.

    Within a stratum the lowest priority comes first. Adding is associative, so the rows do not
    depend on the batches. Any number of the first rows are spread as well as they can be.
    """

    size: int
    strata: np.ndarray
    priorities: np.ndarray
    rows: pa.Table

    def __add__(self, other: Self) -> "Spread":
        strata = np.concatenate([self.strata, other.strata])
        priorities = np.concatenate([self.priorities, other.priorities])
        rows = pa.concat_tables([self.rows, other.rows], promote_options="permissive")
        chosen = choose(self.size, strata, priorities)
        return Spread(self.size, strata[chosen], priorities[chosen], rows.take(chosen))


def choose(size: int, strata: np.ndarray, priorities: np.ndarray) -> np.ndarray:
    """The indices of a spread's rows, in its order. A tie goes to the earlier row."""
    order = np.lexsort([priorities, strata])
    grouped = strata[order]
    ranks = np.arange(len(order)) - np.searchsorted(grouped, grouped)
    # Multiples of the golden ratio take turns in all parts of the range.
    return order[np.argsort(ranks + grouped * _GOLDEN_RATIO % 1)[:size]]
