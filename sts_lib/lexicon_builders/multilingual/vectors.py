"""Vectors whose sum over a text is the English vector of its translation.

A piece starts as a linear map of its pretrained embedding, fitted on the English words. Then all
entries are moved by Adagrad, on the sum of three losses: the cosine with the English vector, the
squared distance from it, and the cross-entropy of telling it from the others of its batch.
"""

from typing import Any

import numpy as np

from sts_lib.compiled import vector_kernel
from sts_lib.compiled.arrays import Ragged
from sts_lib.compiled.simd import dot
from sts_lib.lexicon_builders.multilingual.entries import CONTINUES, Pieces

BATCH = 256
RIDGE = 0.02
STRETCH = 1.5
"""Regression shortens what it is unsure of, and a rare piece should weigh no less for that."""
EPOCHS, RATE = 4, 0.5
DAMPING = 2
"""Adagrad's first sum of squares. It keeps a rare entry near its start."""
DISTANCE_WEIGHT, CONTRAST_WEIGHT = 4, 2
SHARPNESS = 10
"""The cosines are multiplied by this before the softmax."""


def starting_vectors(pieces: Pieces, english: dict[str, np.ndarray]) -> np.ndarray:
    """Predict each piece's direction and length from those of the pieces that are English words."""
    centred = pieces.embeddings - pieces.embeddings.mean(axis=0)
    sizes, count = np.linalg.norm(centred, axis=1), len(centred)
    facts = [
        sizes / sizes.mean(),
        np.log(np.arange(count) + 10) / 10,
        [entry.startswith(CONTINUES) for entry in pieces.entries],
        np.ones(count),
    ]
    inputs = np.hstack([4 * centred / sizes[:, None], np.array(facts, np.float32).T])
    known = [number for number, entry in enumerate(pieces.entries) if entry in english]
    vectors = np.array([english[pieces.entries[number]] for number in known])
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    outputs = np.hstack([vectors / (lengths + 1e-9), np.log(lengths + 0.05)])
    gram = (inputs[known].T @ inputs[known]).astype(np.float64)
    gram += RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram))
    predicted = inputs @ np.linalg.solve(gram, inputs[known].T @ outputs).astype(np.float32)
    return STRETCH * predicted[:, :-1] * np.exp(predicted[:, -1:])


def descend(texts: Any, targets: np.ndarray, target_of: np.ndarray, vectors: np.ndarray) -> None:
    """Move `vectors` in place. `texts` is a sparse matrix of how often each text has each row."""
    entries = Ragged(texts.indptr.astype(np.int32), texts.indices.astype(np.int32))
    squares = np.full(len(vectors), DAMPING, np.float32)
    random, count = np.random.default_rng(0), -(-len(target_of) // BATCH)
    orders = (random.permutation(len(target_of)) for _ in range(EPOCHS))
    batches = (batch for order in orders for batch in np.array_split(order, count))
    for step, batch in enumerate(batches):
        sums = np.zeros((len(batch), vectors.shape[1]), np.float32)
        _add_up(entries, texts.data, batch, vectors, sums)
        pulls = _pulls(sums, targets[target_of[batch]])
        rate = np.float32(RATE * (1 - step / (EPOCHS * count)))
        _move(entries, texts.data, batch, pulls, rate, squares, vectors)


def _pulls(sums: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return minus the gradient of the loss by each sum."""
    lengths, wanted = (np.sqrt(_dots(x, x)) + 1e-3 for x in (sums, targets))
    units, aims = sums / lengths, targets / wanted
    chances = np.exp(SHARPNESS * (units @ aims.T))
    rivals = chances @ aims / chances.sum(axis=1, keepdims=True)
    pulls = aims + CONTRAST_WEIGHT * (aims - rivals)
    pulls = (pulls - units * _dots(pulls, units)) / np.maximum(lengths, 0.5)
    return pulls + DISTANCE_WEIGHT * (targets - sums) / np.maximum(wanted, 1) ** 2


def _dots(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", x, y)[:, None]


@vector_kernel
def _add_up(
    entries: Ragged, counts: np.ndarray, batch: np.ndarray, vectors: np.ndarray, out: np.ndarray
) -> None:
    for place in range(len(batch)):
        total = out[place]
        for at in range(entries.offsets[batch[place]], entries.offsets[batch[place] + 1]):
            row, count = vectors[entries.values[at]], counts[at]
            for k in range(len(row)):
                total[k] += count * row[k]


@vector_kernel
def _move(
    entries: Ragged,
    counts: np.ndarray,
    batch: np.ndarray,
    pulls: np.ndarray,
    rate: np.float32,
    squares: np.ndarray,
    vectors: np.ndarray,
) -> None:
    for place in range(len(batch)):
        pull = pulls[place]
        size = dot(pull, pull)
        for at in range(entries.offsets[batch[place]], entries.offsets[batch[place] + 1]):
            entry, count = entries.values[at], counts[at]
            squares[entry] += size * count * count
            row, stride = vectors[entry], rate * count / np.sqrt(squares[entry])
            for k in range(len(row)):
                row[k] += stride * pull[k]
