"""All that training and evaluation keep of a labelled set: numbers, and no text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sts_lib.evaluation.datasets import LabelledSet
from sts_lib.evaluation.overlap import pair_hashes


@dataclass(frozen=True)
class MeasuredSet:
    name: str
    labels: np.ndarray
    hashes: np.ndarray
    """A row a pair: the hashes of its two sentences."""
    values: np.ndarray
    """A row a pair: its features, or a score from each model. NaN for a pair with a problem."""

    @classmethod
    def of(cls, pairs: LabelledSet, values: np.ndarray) -> Self:
        return cls(pairs.name, pairs.labels, pair_hashes(pairs.a, pairs.b), values)

    @staticmethod
    def joined(sets: "Sequence[MeasuredSet]") -> "MeasuredSet":
        """A lone set is not copied: it may be most of the memory in use."""
        if len(sets) == 1:
            return sets[0]
        columns = zip(*((each.labels, each.hashes, each.values) for each in sets), strict=True)
        return MeasuredSet("ALL", *map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def has_label(self) -> np.ndarray:
        return ~np.isnan(self.labels)

    @property
    def has_values(self) -> np.ndarray:
        return ~np.isnan(self.values[:, 0])

    def where(self, rows: np.ndarray | slice) -> Self:
        return replace(
            self, labels=self.labels[rows], hashes=self.hashes[rows], values=self.values[rows]
        )
