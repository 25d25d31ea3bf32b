"""What is searched for, and in what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sts_lib.engine.protocol import ROW_BITS
from sts_lib.errors import StsError
from sts_lib.mining.fields import Fields
from sts_lib.tables.splits import Split

CANDIDATES = 10
"""Each text is scored against this many of its nearest, unless `top` asks for more."""
LARGEST_TOP = 100
MINING_SCORE = 4.0
DUPLICATE_SCORE = 4.5
# By score: the cosine that all but about 0.5% of the pairs with that score or more are above.
_FLOORS = {0.0: -1.0, 2.0: 0.45, 3.0: 0.58, 4.0: 0.68, 5.0: 0.8}


def usual_floor(score: float) -> float:
    return float(np.interp(score, list(_FLOORS), list(_FLOORS.values())))


class TextList(NamedTuple):
    splits: Sequence[Split]
    schema: pa.Schema
    fields: Fields


@dataclass(frozen=True)
class Search:
    """A search holds no model, so that it is small enough to go with every task."""

    annotations: pa.Schema
    """The model's `annotate` gives these columns."""
    min_score: float
    floor: float
    """A pair whose cosine is under this is not scored."""
    top: int | None = None
    for_duplicates: bool = False
    flags: tuple[str, ...] = ()
    """Any of these columns rules a pair out."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 5:
            raise StsError(f"The least score must lie from 0 to 5, and not at {self.min_score:g}.")
        if self.top is not None and self.top not in range(1, LARGEST_TOP + 1):
            raise StsError(f"top is a whole number from 1 to {LARGEST_TOP}, not {self.top}.")

    @property
    def candidates(self) -> int:
        """Allow twice `top`, since the best scores are not always those of the nearest vectors."""
        return max(CANDIDATES, 2 * int(self.top or 0))

    @property
    def pairs(self) -> pa.Schema:
        """The working files of pairs have these columns."""
        sides = [("earlier", pa.int64()), ("later", pa.int64())]
        texts = [("earlier_text", pa.large_binary()), ("later_text", pa.large_binary())]
        return pa.schema([*sides, *texts, ("score", pa.float32()), *self.details])

    @property
    def details(self) -> pa.Schema:
        """The model's details are named by their place, so that any SQL can take them."""
        _score, _problem, *kinds = self.annotations.types
        return pa.schema((f"detail{index}", kind) for index, kind in enumerate(kinds))

    def pair_rows(self, sides: Sequence[Any], annotations: pa.Table) -> pa.Table:
        """Join the first four columns of `pairs` to the model's annotations."""
        return pa.table([*sides, *annotations.drop("problem").columns], schema=self.pairs)


class Lists(NamedTuple):
    """A reference's splits are numbered first, so its texts are earlier than all the input's."""

    texts: TextList
    reference: TextList | None = None

    @property
    def first_input(self) -> int:
        """Give the position of the input's first row. It is 0 only without a reference."""
        return len(self.reference.splits) << ROW_BITS if self.reference else 0

    def numbered(self, which: TextList) -> Mapping[int, Split]:
        first = 0 if which is self.reference else self.first_input >> ROW_BITS
        return dict(enumerate(which.splits, first))
