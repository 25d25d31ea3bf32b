"""A weight for each word piece and one linear map, fitted so that cosines follow the labels.

They belong to the model: the lexicon's vectors have seen no labels, and stay as they are.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sts_lib.compiled import vector_kernel
from sts_lib.compiled.arrays import aligned, read_only
from sts_lib.compiled.simd import dot_int8, padded
from sts_lib.english.piece_counts import piece_counts
from sts_lib.errors import StsError
from sts_lib.features.word_vectors import round_to_int8
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.vectors import Vectors, quantize
from sts_lib.models.adam import Adam
from sts_lib.models.sampling import sample_rows
from sts_lib.models.stages.stage import Fold, Scoring, Stage, Training

BATCH = 128
LINE_RATE = 0.03


@dataclass(frozen=True)
class Tuning(Stage):
    epochs: int = 3
    weight_rate: float = 0.007
    map_rate: float = 0.0007
    folds: int = 5
    """The learner sees each training pair through vectors tuned on the other folds."""
    dimensions: int | None = None
    """The map may make the vectors narrower, and so faster."""
    skipped_sets: tuple[str, ...] = ()
    """It does not learn from the sets whose names fit one of these patterns."""
    most_text_pairs = 50_000

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.folds < 2 or min(self.weight_rate, self.map_rate) < 0:
            raise StsError("Tuning needs at least 1 epoch and 2 folds, and rates of at least 0.")
        if self.dimensions is not None and self.dimensions < 1:
            raise StsError("Tuning needs at least 1 dimension.")

    def fit(self, training: Training) -> Training:
        """Each fold is seen through vectors that were tuned without it, as new pairs will be.

        Otherwise the learner would trust the vectors too much.
        """
        parts = training.parts
        weights = np.where(training.is_in(self.skipped_sets), 0, training.weights)
        vectors = piece_vectors(parts["vectors"])
        # The heaviest pairs are all taken, and the others by their share of that weight.
        chances = np.random.default_rng(0).random(len(weights))
        taken = np.flatnonzero(chances * weights.max() < weights)
        sample = taken[sample_rows(len(taken), self.most_text_pairs)]
        texts = [side[row] for row in sample for side in (training.a, training.b)]
        table, labels = vectors.rows * vectors.scales[:, None], training.labels[sample]
        tune = partial(_fit, self, table, piece_counts(texts, vectors), labels.astype(np.float32))
        owners, folds = np.random.default_rng(0).permutation(len(weights)) % self.folds, []
        for fold in np.unique(owners):
            others = ArrayFile.of(tune(np.flatnonzero(owners[sample] != fold)))
            folds.append(Fold(np.flatnonzero(owners == fold), tuned_parts(parts, others)))
        arrays = {**training.arrays, **tune(np.arange(len(sample)))}
        return training._replace(folds=folds, arrays=arrays)

    def apply(self, scoring: Scoring, file: ArrayFile) -> Scoring:
        return scoring._replace(prepare=lambda parts: scoring.prepare(tuned_parts(parts, file)))


def tuned_parts(parts: Mapping[str, Part], file: ArrayFile) -> dict[str, Part]:
    """Weight and map the parts' vectors. Integer sums make the result the same on any CPU."""
    part = parts["vectors"]
    vectors = piece_vectors(part)
    count, width = vectors.rows.shape
    weights = file.array("piece_weights", np.float32, count)
    change = file.array("map_change", np.int8, None, width)
    mapped = len(change)
    if not 0 < mapped <= width:
        file.refuse("map_change has the wrong shape")
    change = np.pad(change, ((0, 0), (0, padded(width) - width)))
    rows, scales = aligned((count, mapped), np.int8), np.empty(count, np.float32)
    scratch = aligned((padded(width),), np.int8), np.empty(mapped, np.float32)
    _map_rows(
        vectors.rows, change, file.array("map_scales", np.float32, mapped), *scratch, rows, scales
    )
    tuned = {"rows": read_only(rows), "scales": read_only(scales * vectors.scales * weights)}
    return {**parts, "vectors": Part(part.header, part.arrays | tuned)}


def piece_vectors(part: Part) -> Vectors:
    vectors = Vectors.from_part(part)
    if not vectors.by_pieces:
        raise StsError(
            "[tuning] needs word-piece vectors, such as `sts lexicon distill` makes. Remove it "
            "from the recipe."
        )
    return vectors


@vector_kernel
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
        for k in range(table.shape[1]):
            row[k] = table[piece, k]
        for k in range(len(mapped)):
            mapped[k] = np.float32(row[k]) + change_scales[k] * np.float32(dot_int8(row, change[k]))
        out_scales[piece] = round_to_int8(mapped, out[piece])


def _fit(
    tuning: Tuning, table: np.ndarray, counts: Any, labels: np.ndarray, pairs: np.ndarray
) -> dict[str, np.ndarray]:
    """Minimise (slope · cosine + intercept − label)². Pair i is `counts[2i:2i + 2]`."""
    log_weights, width = np.zeros(len(table), np.float32), table.shape[1]
    mapping = np.eye(width, min(tuning.dimensions or width, width), dtype=np.float32)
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
