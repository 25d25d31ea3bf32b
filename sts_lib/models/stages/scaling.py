"""Features clipped to the training data's range, then standardised, before any learner."""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import vector_kernel
from sts_lib.lexicon.array_file import ArrayFile

CLIPPED_PERCENT = 0.5
"""At each end. Ratios such as 1/|A ∩ B| are unbounded."""


class Scaling(NamedTuple):
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray) -> Self:
        low, high = np.percentile(features, [CLIPPED_PERCENT, 100 - CLIPPED_PERCENT], axis=0)
        clipped = np.clip(features, low, high)
        deviation = np.where(high - low > 1e-6, clipped.std(axis=0), 1)
        return cls(*np.array([low, high, clipped.mean(axis=0), deviation], np.float32))

    @classmethod
    def load(cls, file: ArrayFile, width: int) -> Self:
        scaling = cls(*file.array("scaling", np.float32, len(cls._fields), width).copy())
        if (scaling.deviation <= 0).any():
            file.refuse("a feature's deviation is not positive")
        return scaling

    def with_unscaled(self, columns: np.ndarray) -> Self:
        """Add a network's outputs, which are never negative, and are only clipped."""
        zeros = np.zeros(columns.shape[1])
        more = (zeros, columns.max(axis=0), zeros, zeros + 1)
        return type(self)(*np.hstack([self, more]).astype(np.float32))

    def stored(self) -> dict[str, np.ndarray]:
        return {"scaling": np.stack(self)}

    def apply(self, features: np.ndarray) -> np.ndarray:
        """Scale the features. Columns beyond those that it was fitted on are left out."""
        features = np.ascontiguousarray(features, np.float32)
        if features.shape[1] < len(self.low):
            raise IndexError("too few features")
        out = np.empty((len(features), len(self.low)), np.float32)
        _scale(features, self, out)
        return out


@vector_kernel
def _scale(features: np.ndarray, scaling: Scaling, out: np.ndarray) -> None:
    low, high, mean, deviation = scaling
    for row in range(len(out)):
        given, scaled = features[row], out[row]
        for k in range(len(scaled)):
            value = low[k] if given[k] < low[k] else given[k]
            clipped = high[k] if value > high[k] else value
            scaled[k] = (clipped - mean[k]) / deviation[k]
