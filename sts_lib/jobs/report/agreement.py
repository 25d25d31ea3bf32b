"""Scores against gold labels, as sums that can be added up."""

from dataclasses import astuple, dataclass, field
from operator import add
from typing import Self

import numpy as np

from sts_lib.evaluation.labels import LabelMap, Scale

BINS = 10


@dataclass(frozen=True)
class Gold:
    """Where a set's labels are, and the hashes of the pairs that the model was trained on."""

    name: str
    column: str
    scale: Scale
    label_map: LabelMap = ()
    trained: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))


@dataclass(frozen=True)
class Agreement:
    products: np.ndarray
    """The sums of the products of 1, gold and score, each with each."""
    grid: np.ndarray
    """Pairs by gold, then by score, in bins of half a point."""
    absolute_error: float
    graded: int
    """The labels that are neither 0 nor 5."""
    seen_in_training: int

    @classmethod
    def of(cls, labels: np.ndarray, scores: np.ndarray, seen_in_training: int) -> Self:
        """Both are on the scale of 0 to 5."""
        terms = np.stack([np.ones(len(labels)), labels, scores])
        grid, _ = np.histogramdd(terms[1:].T.clip(0, 5), BINS, [(0, 5), (0, 5)])
        return cls(
            np.einsum("in,jn->ij", terms, terms),
            grid.astype(np.int64),
            float(np.abs(labels - scores).sum()),
            int((labels % 5 > 0).sum()),
            seen_in_training,
        )

    def __add__(self, other: Self) -> "Agreement":
        return Agreement(*map(add, astuple(self), astuple(other)))

    @property
    def pairs(self) -> int:
        return int(self.products[0, 0])

    @property
    def pearson(self) -> float | None:
        sums = self.products[0, 1:]
        (gold, both), (_, score) = self.products[1:, 1:] * self.pairs - np.outer(sums, sums)
        return (
            float(both / np.sqrt(gold * score)) if min(gold, score) > 1e-9 * self.pairs**2 else None
        )
