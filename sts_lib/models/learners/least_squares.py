"""Penalised least squares over a basis of functions, a block of pairs at a time."""

from collections.abc import Callable

import numpy as np

BLOCK_ROWS = 8192
MOST_EXACT_PAIRS = 30_000
"""libsvm's time grows with the square of the pairs. Past this, an SVR takes the squared loss."""

Basis = Callable[[np.ndarray], np.ndarray]


def least_squares(
    basis: Basis, features: np.ndarray, targets: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, float]:
    """The w and b that minimise ‖basis(features)·w + b − targets‖² + wᵀ·penalty·w.

    One pass sums the normal equations, so memory grows with the basis and not with the pairs.
    """
    targets = targets.astype(np.float64)
    origin = basis(features[:BLOCK_ROWS].astype(np.float64)).mean(axis=0)  # for precision
    gram, moments, sums = np.zeros_like(penalty), np.zeros_like(origin), np.zeros_like(origin)
    level = targets.mean()
    for start in range(0, len(targets), BLOCK_ROWS):
        block = basis(features[start : start + BLOCK_ROWS].astype(np.float64)) - origin
        gram += block.T @ block
        moments += (targets[start : start + BLOCK_ROWS] - level) @ block
        sums += block.sum(axis=0)
    mean = sums / len(targets)
    weights = np.linalg.solve(gram - np.outer(sums, mean) + penalty, moments)
    return weights, float(level - (origin + mean) @ weights)


def squared_loss_note(pairs: int) -> str:
    return (
        f"With {pairs:,} pairs, over the {MOST_EXACT_PAIRS:,} that libsvm is given, the SVR was "
        "fitted by least squares, with the same kernel and C. epsilon had no effect."
    )
