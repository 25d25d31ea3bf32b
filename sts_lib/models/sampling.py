"""Chooses the pairs that a step of training sees."""

import numpy as np


def sample_rows(count: int, most: int) -> np.ndarray:
    """All of `count` rows, or else `most` of them at random: in order, and the same each time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def repeated_by_weight(weights: np.ndarray, total: int) -> np.ndarray:
    """List about `total` rows, each as often as its weight says. Fractions are left to chance."""
    repeats = weights / weights.mean() * (total / len(weights))
    repeats += np.random.default_rng(0).random(len(weights))
    return np.repeat(np.arange(len(weights)), repeats.astype(np.int64))
