"""A benchmark's items, checked against the limits."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.text.pairs import text_column

MOST_ITEMS, MOST_BYTES = 250_000, 64_000_000
"""Every worker holds the index, which takes about twenty times the items' size."""


def require_within_limits(items: int, size: int) -> None:
    if items > MOST_ITEMS or size > MOST_BYTES:
        raise StsError(
            f"One search takes up to {MOST_ITEMS:,} items and {MOST_BYTES // 10**6} MB of their "
            "text, and there is more. Check that the benchmark and the training data are not "
            "swapped, or search for the items in several runs."
        )


@dataclass(frozen=True)
class Items:
    """An item may have several texts, which follow each other. Any of them finds it."""

    texts: pa.Array
    numbers: np.ndarray
    """This gives each text's item, counted from 0."""

    @classmethod
    def of(cls, texts: Any) -> Self:
        """Take each text for an item."""
        column = text_column(texts).fill_null(b"")
        if not len(column):
            raise StsError("There are no items to search for. Give a list of texts.")
        require_within_limits(len(column), column.nbytes - 8 * len(column))
        return cls(column.combine_chunks(), np.arange(len(column)))

    def __len__(self) -> int:
        return int(self.numbers[-1]) + 1

    def having(self, texts: np.ndarray) -> np.ndarray:
        """Tell for each item whether it has one of the texts that are marked."""
        return np.bincount(self.numbers[texts], minlength=len(self)) > 0
