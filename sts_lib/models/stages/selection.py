"""Which of a feature set's columns a learner is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sts_lib.errors import StsError
from sts_lib.models.sampling import sample_rows

MOST_FOLDS = 20
MOST_VOTING_PAIRS = 50_000
"""The most pairs that selection looks at. Of more, it takes a random sample."""


class Selection(Protocol):
    """A frozen dataclass whose fields are the keys of a recipe's `[selection]` table."""

    def candidates(self, names: Sequence[str]) -> list[str]:
        """The features that must be computed for training."""
        ...

    def select(self, names: Sequence[str], features: np.ndarray, labels: np.ndarray) -> list[str]:
        """The candidates that the model keeps."""
        ...


@dataclass(frozen=True)
class AllFeatures:
    def candidates(self, names: Sequence[str]) -> list[str]:
        return list(names)

    def select(self, names: Sequence[str], features: np.ndarray, labels: np.ndarray) -> list[str]:
        return list(names)


@dataclass(frozen=True)
class FixedFeatures(AllFeatures):
    features: tuple[str, ...]

    def candidates(self, names: Sequence[str]) -> list[str]:
        require_features(self.features, names)
        return list(self.features)


@dataclass(frozen=True)
class BestFeatures(AllFeatures):
    """Jimenez §7: in each group, the k that SelectKBest picks most often over repeated folds.

    A feature's group is what precedes the colon in its name, which is its cardinality.
    """

    k: int = 2
    folds: int = 10
    rounds: int = 10

    def __post_init__(self) -> None:
        if min(self.k, self.rounds) < 1 or not 2 <= self.folds <= MOST_FOLDS:
            raise StsError(f"k and rounds must be at least 1, and folds from 2 to {MOST_FOLDS}.")

    def select(self, names: Sequence[str], features: np.ndarray, labels: np.ndarray) -> list[str]:
        groups: dict[str, list[int]] = {}
        for column, name in enumerate(names):
            groups.setdefault(name.rpartition(":")[0], []).append(column)
        rows = sample_rows(len(labels), MOST_VOTING_PAIRS)
        return [
            names[columns[winner]]
            for columns in groups.values()
            for winner in self._winners(features[rows[:, None], columns], labels[rows])
        ]

    def _winners(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        from sklearn.feature_selection import SelectKBest
        from sklearn.model_selection import RepeatedKFold

        features, votes = features.astype(np.float64), np.zeros(features.shape[1])
        selector = SelectKBest(_f_ranks, k=min(self.k, len(votes)))
        splits = RepeatedKFold(n_splits=self.folds, n_repeats=self.rounds, random_state=0)
        for rows, _ in splits.split(labels):
            votes += selector.fit(features[rows], labels[rows]).get_support()
        return np.sort(np.argsort(-votes, kind="stable")[: self.k])


def _f_ranks(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Ranks by `f_regression`. Many ratios mirror each other, and of those the earlier wins."""
    from sklearn.feature_selection import f_regression

    varies = np.ptp(features, axis=0) > 1e-5  # as |A|/|B| does not, but for rounding, at unit sums
    scores = np.zeros(len(varies))
    if varies.any():
        scores[varies] = np.log1p(f_regression(features[:, varies], labels)[0].clip(0))
    order = np.argsort(-scores)
    tiers = np.cumsum(np.diff(scores[order], prepend=scores.max()) < -1e-5)
    return -np.argsort(order[np.lexsort((order, tiers))])


def require_features(wanted: Sequence[str], names: Sequence[str]) -> None:
    if not wanted or len(set(wanted)) < len(wanted):
        raise StsError("A model needs at least one feature, and each only once.")
    if unknown := [name for name in wanted if name not in names]:
        raise StsError(
            f"The feature set has no feature {unknown[0]!r}. It has {', '.join(names[:3])}, ..."
        )


SELECTIONS: dict[str, type[Selection]] = {
    "all": AllFeatures,
    "fixed": FixedFeatures,
    "k_best": BestFeatures,
}
