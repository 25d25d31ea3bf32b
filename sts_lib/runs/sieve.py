"""The filter's two rules that compare a row with other rows, stated once for both engines.

Among the rows that no other rule rejected:

1. Of those with one key, the first in the input stays, and the rest are `duplicate`.
2. Of those left, the `best` with the lowest rank stay, the earlier winning a tie, and the rest are
   `not_best`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

DUPLICATE, NOT_BEST = "duplicate", "not_best"

Ranges = Mapping[str, tuple[int, int]]
Histogram = Callable[[Ranges, str, int], Mapping[int, int]]
"""`histogram(ranges, column, shift)` counts the values of `column >> shift`, over the rows still in
the running whose columns lie in `ranges`, ends included."""


class Cut(NamedTuple):
    """The best rows are those whose (rank, position) is at most this."""

    rank: int = 2**32 - 1
    position: int = 2**63 - 1


@dataclass(frozen=True)
class Sieve:
    drop_duplicates: bool
    best: int | None
    reasons: tuple[str, ...]
    """Every reason that a row can be given, in the order in which they are reported."""
    columns: tuple[str, ...]
    shown_reason: str
    """The columns to write, and one more for rejected rows. Those below are working columns."""
    reason: str
    keys: tuple[str, str]
    rank: str
    position: str

    def cut(self, histogram: Histogram) -> Cut:
        """Radix selection, 16 bits a pass, so that neither memory nor a sort grows with `best`."""
        if (wanted := self.best) is None:
            return Cut()
        ranges = {self.rank: (0, Cut().rank), self.position: (0, Cut().position)}
        digits = [(self.rank, 16), (self.rank, 0), *((self.position, s) for s in (48, 32, 16, 0))]
        for column, shift in digits:
            counts = histogram(ranges, column, shift)
            if sum(counts.values()) <= wanted:
                break
            for digit in sorted(counts):
                if wanted <= counts[digit]:
                    break
                wanted -= counts[digit]
            ranges[column] = digit << shift, (digit + 1 << shift) - 1
        return Cut(ranges[self.rank][1], ranges[self.position][1])


def ranks(scores: np.ndarray) -> np.ndarray:
    """32-bit integers that fall as float32 scores of either sign rise."""
    bits = (scores + np.float32(0)).view(np.uint32).astype(np.int64)  # -0.0 + 0 is 0.0
    return np.where(bits >> 31, bits, 2**31 - 1 - bits)
