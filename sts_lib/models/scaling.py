"""Features clipped to the training data's range, then standardised, before any learner."""

from typing import NamedTuple, Self

import numpy as np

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
        return cls(
            *(row.astype(np.float32) for row in (low, high, clipped.mean(axis=0), deviation))
        )

    @classmethod
    def load(cls, file: ArrayFile, width: int) -> Self:
        scaling = cls(*file.array("scaling", np.float32, 4, width))
        if (scaling.deviation <= 0).any():
            file.refuse("a feature's deviation is not positive")
        return scaling

    def stored(self) -> dict[str, np.ndarray]:
        return {"scaling": np.stack(self)}

    def apply(self, features: np.ndarray) -> np.ndarray:
        scaled = np.maximum(features, self.low)
        np.minimum(scaled, self.high, out=scaled)
        scaled -= self.mean
        scaled /= self.deviation
        return scaled
