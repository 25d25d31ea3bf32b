"""L²-norm cardinality (Jimenez §5): |A| = ‖A‖² and |A ∩ B| = A·B, where A sums a bag's vectors."""

import numpy as np

from sts_lib.compiled import vector_kernel
from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.simd import dot
from sts_lib.features.word_vectors import WordVectors, add_vector


def norm_cardinalities(
    offsets: np.ndarray, rows: np.ndarray, vectors: WordVectors, unit_sums: bool
) -> np.ndarray:
    """One row a pair: |A|, |B| and |A ∪ B|. With `unit_sums`, A and B are scaled to length 1."""
    products = np.empty((len(offsets) // 2, 3))
    _products(offsets, rows, vectors, aligned((2, vectors.rows.shape[1]), np.float32), products)
    a, b, intersection = products.T
    if unit_sums:
        intersection = intersection / np.sqrt(np.where(a * b > 0, a * b, 1))
        a, b = np.sign(a), np.sign(b)
    return np.stack([a, b, a + b - intersection], axis=1)


@vector_kernel
def _products(
    offsets: np.ndarray, rows: np.ndarray, vectors: WordVectors, sums: np.ndarray, out: np.ndarray
) -> None:
    a, b = sums[0], sums[1]
    for pair in range(len(out)):
        for side in range(2):
            total = sums[side]
            total[:] = 0
            for token in range(offsets[2 * pair + side], offsets[2 * pair + side + 1]):
                add_vector(vectors, rows[token], total)
        out[pair, 0], out[pair, 1], out[pair, 2] = dot(a, a), dot(b, b), dot(a, b)
