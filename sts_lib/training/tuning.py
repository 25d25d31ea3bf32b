"""Fits a recipe's tuning, so that the cosines of pairs follow their labels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sts_lib.english.piece_counts import piece_counts
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.vectors import quantize
from sts_lib.models.adam import Adam
from sts_lib.models.sampling import sample_rows
from sts_lib.models.tuning import Tuning, piece_vectors

BATCH = 128
LINE_RATE = 0.03
MOST_PAIRS = 50_000
"""Of a larger training set, a random sample is tuned on."""


def tuner(
    tuning: Tuning,
    part: Part,
    a: Sequence[str],
    b: Sequence[str],
    labels: np.ndarray,
    weights: np.ndarray,
) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
    """A function that tunes on the pairs that a mask picks, and gives the arrays to store."""
    vectors = piece_vectors(part)
    # The heaviest pairs are all taken, and the others by their share of that weight.
    taken = np.flatnonzero(np.random.default_rng(0).random(len(labels)) < weights / weights.max())
    sample = taken[sample_rows(len(taken), MOST_PAIRS)]
    counts = piece_counts([side[row] for row in sample for side in (a, b)], vectors)
    table, targets = vectors.rows * vectors.scales[:, None], labels[sample].astype(np.float32)
    return lambda mask: _fit(tuning, table, counts, targets, np.flatnonzero(mask[sample]))


def _fit(
    tuning: Tuning, table: np.ndarray, counts: Any, labels: np.ndarray, pairs: np.ndarray
) -> dict[str, np.ndarray]:
    """Minimise (slope · cosine + intercept − label)². Pair i is `counts[2i:2i + 2]`."""
    log_weights, mapping = (
        np.zeros(len(table), np.float32),
        np.eye(table.shape[1], tuning.width(table), dtype=np.float32),
    )
    line = np.array([5, 0], np.float32)
    batches = -(-len(pairs) // BATCH)
    rates = ((log_weights, tuning.weight_rate), (mapping, tuning.map_rate), (line, LINE_RATE))
    optimisers = [Adam(parameters, rate, tuning.epochs * batches) for parameters, rate in rates]
    random = np.random.default_rng(0)
    for _ in range(tuning.epochs):
        for batch in np.array_split(random.permutation(pairs), batches):
            texts = counts[np.concatenate([2 * batch, 2 * batch + 1])]
            used = np.unique(texts.indices)
            texts, rows = texts[:, used], table[used] * np.exp(log_weights[used])[:, None]
            sums = texts @ rows
            mapped = sums @ mapping
            norms = np.linalg.norm(mapped, axis=1, keepdims=True) + 1e-3
            units = (mapped / norms).reshape(2, len(batch), -1)
            cosines = (units[0] * units[1]).sum(axis=1)
            errors = (line[0] * cosines + line[1] - labels[batch]) / len(batch)

            by_units = (errors * line[0])[:, None] * (units[::-1] - cosines[:, None] * units)
            by_mapped = by_units.reshape(mapped.shape) / norms
            by_weight = np.zeros_like(log_weights)
            by_weight[used] = (texts.T @ (by_mapped @ mapping.T) * rows).sum(axis=1)
            gradients = (
                by_weight,
                sums.T @ by_mapped,
                np.array([errors @ cosines, errors.sum()]),
            )
            for optimiser, gradient in zip(optimisers, gradients, strict=True):
                optimiser.step(gradient)
    # The identity is kept apart, so that int8 is spent on the change alone.
    change, scales = quantize((mapping - np.eye(*mapping.shape)).T)
    return {"piece_weights": np.exp(log_weights), "map_change": change, "map_scales": scales}
