"""Learners whose score is a weighted sum of the features."""

from dataclasses import dataclass

import numpy as np

from sts_lib.compiled import vector_kernel
from sts_lib.compiled.simd import dot
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.learners.learner import Fitted, Predictor
from sts_lib.models.learners.least_squares import least_squares

RIDGE = 1e-6
"""A pair's share of a penalty that matters only where features are copies of each other."""


@dataclass(frozen=True)
class LinearRegression:
    def fit(self, features: np.ndarray, labels: np.ndarray) -> Fitted:
        penalty = RIDGE * len(labels) * np.eye(features.shape[1])
        return fitted_sum(*least_squares(lambda block: block, features, labels, penalty))

    def predictor(self, file: ArrayFile, width: int) -> Predictor:
        return weighted_sum(file, width)


@dataclass(frozen=True)
class SignedMean:
    """Jimenez's run 3: the features' mean, with those that fall as the label rises negated.

    Each is first given the same range. Raw, 1/|A ∩ B| drowns the rest; at equal variance, its
    outliers still do harm. The labels give only the signs, and the line from the mean to 0-5.
    """

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Fitted:
        signs = np.sign((labels - labels.mean()).astype(np.float32) @ features)
        weights = signs / np.maximum(np.ptp(features, axis=0), 1)
        slope, intercept = least_squares(
            lambda block: block @ weights[:, None], features, labels, np.full((1, 1), RIDGE)
        )
        return fitted_sum(slope * weights, intercept)

    def predictor(self, file: ArrayFile, width: int) -> Predictor:
        return weighted_sum(file, width)


def fitted_sum(weights: np.ndarray, intercept: float, *notes: str) -> Fitted:
    arrays = {"weights": weights.astype(np.float32), "intercept": np.array([intercept], np.float32)}
    return Fitted(arrays, notes)


def weighted_sum(file: ArrayFile, width: int) -> Predictor:
    weights = file.array("weights", np.float32, width)
    intercept = file.array("intercept", np.float32, 1)[0]

    def predict(features: np.ndarray) -> np.ndarray:
        out = np.empty(len(features), np.float32)
        _dots(np.ascontiguousarray(features, np.float32), weights, out)
        return out + intercept

    return predict


@vector_kernel
def _dots(rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """BLAS would start threads, and round a row's sum by its place in the batch."""
    for row in range(len(out)):
        out[row] = dot(rows[row], weights)
