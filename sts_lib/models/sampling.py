"""A bound on the pairs that a costly step of training sees."""

import numpy as np


def sample_rows(count: int, most: int) -> np.ndarray:
    """All of `count` rows, or else `most` of them at random: in order, and the same each time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
