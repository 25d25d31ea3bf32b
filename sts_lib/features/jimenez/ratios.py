"""Computes eleven factors of a cardinality, and their 110 ratios (Jimenez §6 and Table 1)."""

from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np

SMALLEST_DIVISOR = 0.01
"""A smaller divisor counts as this. Soft intersections can be 0 or below, where 1/x would flip."""

FACTORS: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
    "f1": lambda a, b, union: a + b - union,  # intersection
    "f2": lambda a, b, union: union,
    "f3": lambda a, b, union: union - (a + b - union),  # symmetric difference
    "f4": lambda a, b, union: np.minimum(a, b),
    "f5": lambda a, b, union: np.maximum(a, b),
    "f6": lambda a, b, union: (a + b) / 2,
    "f7": lambda a, b, union: np.sqrt(a * b),
    "f8": lambda a, b, union: np.sqrt((a * a + b * b) / 2),
    "f9": lambda a, b, union: np.cbrt((a * a * a + b * b * b) / 2),
    "f10": lambda a, b, union: np.sqrt(np.sqrt((np.square(a * a) + np.square(b * b)) / 2)),
    "f11": lambda a, b, union: np.ones_like(a),
}
RATIOS = tuple(f"{top}/{bottom}" for top, bottom in permutations(FACTORS, 2))
_SHARING_NOTHING = (1.0, 1.0, 2.0)


def ratio_features(cardinalities: np.ndarray, ratios: Sequence[str]) -> list[np.ndarray]:
    """Compute a column a ratio, from rows of |A|, |B| and |A ∪ B|. An empty side shares nothing."""
    a, b, _ = cardinalities.T
    empty = (a == 0) | (b == 0)
    columns = np.where(empty[:, None], _SHARING_NOTHING, cardinalities).T
    fractions = [ratio.split("/") for ratio in ratios]
    factors = {name: FACTORS[name](*columns) for name in set().union(*fractions)}
    return [
        factors[top] / np.maximum(factors[bottom], SMALLEST_DIVISOR) for top, bottom in fractions
    ]
