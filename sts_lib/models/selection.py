"""Which of a feature set's columns a learner is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sts_lib.errors import StsError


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


def require_features(wanted: Sequence[str], names: Sequence[str]) -> None:
    if not wanted or len(set(wanted)) < len(wanted):
        raise StsError("A model needs at least one feature, and each only once.")
    if unknown := [name for name in wanted if name not in names]:
        raise StsError(
            f"The feature set has no feature {unknown[0]!r}. It has {', '.join(names[:3])}, ..."
        )


SELECTIONS: dict[str, type[Selection]] = {"all": AllFeatures, "fixed": FixedFeatures}
