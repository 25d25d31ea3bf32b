"""A weight for each word piece and one linear map, fitted so that cosines follow the labels.

They belong to the model: the lexicon's vectors have seen no labels, and stay as they are.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.compiled.arrays import aligned, read_only
from sts_lib.compiled.simd import dot_int8, padded
from sts_lib.errors import StsError
from sts_lib.features.word_vectors import round_to_int8
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.vectors import Vectors, quantize
from sts_lib.models.adam import Adam
from sts_lib.models.sampling import sample_rows
from sts_lib.text.piece_counts import piece_counts

BATCH = 128
LINE_RATE = 0.03
MOST_PAIRS = 50_000
"""Of a larger training set, a random sample is tuned on."""


@dataclass(frozen=True)
class Tuning:
    epochs: int = 3
    weight_rate: float = 0.007
    map_rate: float = 0.0007
    folds: int = 5
    """The learner sees each training pair through vectors tuned on the other folds."""

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.folds < 2 or min(self.weight_rate, self.map_rate) < 0:
            raise StsError("Tuning needs at least 1 epoch and 2 folds, and rates of at least 0.")

    def fitter(
        self, part: Part, a: Sequence[str], b: Sequence[str], labels: np.ndarray
    ) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
        """A function that tunes on the pairs that a mask picks, and gives the arrays to store."""
        vectors = _piece_vectors(part)
        sample = sample_rows(len(labels), MOST_PAIRS)
        counts = piece_counts([side[row] for row in sample for side in (a, b)], vectors)
        table, targets = vectors.rows * vectors.scales[:, None], labels[sample].astype(np.float32)
        return lambda mask: self._fit(table, counts, targets, np.flatnonzero(mask[sample]))

    def _fit(
        self, table: np.ndarray, counts: Any, labels: np.ndarray, pairs: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Minimise (slope · cosine + intercept − label)². Pair i is `counts[2i:2i + 2]`."""
        log_weights, mapping = (
            np.zeros(len(table), np.float32),
            np.eye(table.shape[1], dtype=np.float32),
        )
        line = np.array([5, 0], np.float32)
        batches = -(-len(pairs) // BATCH)
        rates = ((log_weights, self.weight_rate), (mapping, self.map_rate), (line, LINE_RATE))
        optimisers = [Adam(parameters, rate, self.epochs * batches) for parameters, rate in rates]
        random = np.random.default_rng(0)
        for _ in range(self.epochs):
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
        change, scales = quantize((mapping - np.eye(len(mapping))).T)
        return {"piece_weights": np.exp(log_weights), "map_change": change, "map_scales": scales}


def tuned_parts(parts: Mapping[str, Part], file: ArrayFile) -> dict[str, Part]:
    """The parts, with the vectors weighted and mapped. Integer sums make it the same on any CPU."""
    part = parts["vectors"]
    vectors = _piece_vectors(part)
    count, width = vectors.rows.shape
    weights = file.array("piece_weights", np.float32, count)
    change = np.pad(
        file.array("map_change", np.int8, width, width), ((0, 0), (0, padded(width) - width))
    )
    rows, scales = aligned((count, width), np.int8), np.empty(count, np.float32)
    scratch = aligned((padded(width),), np.int8), np.empty(width, np.float32)
    _map_rows(
        vectors.rows, change, file.array("map_scales", np.float32, width), *scratch, rows, scales
    )
    tuned = {"rows": read_only(rows), "scales": read_only(scales * vectors.scales * weights)}
    return {**parts, "vectors": Part(part.header, part.arrays | tuned)}


def _piece_vectors(part: Part) -> Vectors:
    vectors = Vectors.from_part(part)
    if not vectors.by_pieces:
        raise StsError(
            "[tuning] needs word-piece vectors, such as `sts lexicon distill` makes. Remove it "
            "from the recipe."
        )
    return vectors


@kernel
def _map_rows(
    table: np.ndarray,
    change: np.ndarray,
    change_scales: np.ndarray,
    row: np.ndarray,
    mapped: np.ndarray,
    out: np.ndarray,
    out_scales: np.ndarray,
) -> None:
    for piece in range(len(table)):
        for k in range(len(mapped)):
            row[k] = table[piece, k]
        for k in range(len(mapped)):
            mapped[k] = np.float32(row[k]) + change_scales[k] * np.float32(dot_int8(row, change[k]))
        out_scales[piece] = round_to_int8(mapped, out[piece])
