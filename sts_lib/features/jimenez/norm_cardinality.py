"""In L²-norm cardinality (Jimenez §5), |A| = ‖A‖² and |A ∩ B| = A·B. A sums a bag's vectors."""

from typing import Any

import numpy as np

from sts_lib.compiled import vector_kernel
from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.simd import dot
from sts_lib.features.word_vectors import WordVectors, add_vector


def norm_cardinalities(
    offsets: np.ndarray, rows: np.ndarray, vectors: WordVectors, unit_sums: bool
) -> np.ndarray:
    """Return |A|, |B| and |A ∪ B| for each pair. `unit_sums` scales A and B to length 1."""
    a, b, intersection = np.empty((3, len(offsets) // 2))
    sums = aligned((2, vectors.rows.shape[1]), np.float32)
    _products(offsets, rows, vectors, sums, (a, b, intersection))
    if unit_sums:
        intersection = intersection / np.sqrt(np.where(a * b > 0, a * b, 1))
        a, b = np.sign(a), np.sign(b)
    return np.stack([a, b, a + b - intersection], axis=1)


@vector_kernel
def _products(
    offsets: np.ndarray, rows: np.ndarray, vectors: WordVectors, sums: np.ndarray, out: Any
) -> None:
    (a, b), (square_a, square_b, product) = (sums[0], sums[1]), out
    for pair in range(len(product)):
        for side in range(2):
            total = sums[side]
            total[:] = 0
            for token in range(offsets[2 * pair + side], offsets[2 * pair + side + 1]):
                add_vector(vectors, rows[token], total)
        square_a[pair], square_b[pair], product[pair] = dot(a, a), dot(b, b), dot(a, b)
