"""The reader of differences: a small network that looks at each word with no equal.

The learner is fitted with it. One that is fitted afterwards trusts the reader too much, since
the reader has seen the labels.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.errors import StsError
from sts_lib.features.alignment.aligner import Aligner
from sts_lib.features.alignment.differences import AMOUNTS, CASE_COUNT, WORDS
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.alignment.traits import SEVERAL_PIECES
from sts_lib.features.feature_set import Extractors, FeatureSet
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.part import Part
from sts_lib.models.adam import Adam, batches
from sts_lib.models.learners import Learner
from sts_lib.models.learners.mlp import Mlp, random_layer, stored_layers
from sts_lib.models.stages.reader_network import (
    COLUMNS,
    FIRST_COMMON_ROW,
    HIDDEN,
    SOFTENING,
    DifferenceReader,
    ReaderWeights,
    gates,
    rows_by_piece,
)
from sts_lib.models.stages.scaling import Scaling
from sts_lib.models.stages.stage import Scoring, Stage, Training
from sts_lib.text.pairs import Pairs, text_columns

BATCH = 256
FEWEST_STEPS = 100
FEWEST_USES = 10
"""A word that differs less often is not common, however small the training set."""


@dataclass(frozen=True)
class Reader(Stage):
    common_words: int = 150
    """How many of the commonest words have rows of weights of their own."""
    dropout: float = 0.3
    """The share of training pairs that are shown without it, so that the features still count."""
    most_text_pairs = 150_000
    columns = COLUMNS

    def __post_init__(self) -> None:
        if not (0 <= self.common_words <= 20_000 and 0 <= self.dropout < 1):
            raise StsError("A reader has up to 20,000 common words, and a dropout of under 1.")

    def check(self, feature_set: FeatureSet, learner: Learner, takes_all_features: bool) -> None:
        if feature_set != AlignmentFeatures(version=2):
            raise StsError('[reader] needs version = 2 of the feature set "alignment".')
        if not (isinstance(learner, Mlp) and len(learner.hidden) == 1 and takes_all_features):
            raise StsError(
                '[reader] is fitted with its learner, which must be an "mlp" with one hidden '
                "layer, on all the features."
            )

    def fit(self, training: Training) -> Training:
        (a, b), found = text_columns(training.a, training.b), []
        for rows, parts in training.folds:
            aligner = training.feature_set.prepare(parts)(training.feature_set.names())
            assert isinstance(aligner, Aligner)
            found.append(Examples.of(aligner, Pairs.of(a.take(rows), b.take(rows))))
        examples, order = Examples.joined(found), np.concatenate([x.rows for x in training.folds])
        assert isinstance(training.learner, Mlp)
        weights, columns, learner_arrays = fit_reader(
            self, training.learner, examples, training.labels[order], training.weights[order]
        )
        return training._replace(
            features=np.hstack([examples.features, columns])[np.argsort(order)],
            arrays={**training.arrays, **weights.stored()},
            learner_arrays=learner_arrays,
        )

    def apply(self, scoring: Scoring, file: ArrayFile) -> Scoring:
        def prepare(parts: Mapping[str, Part]) -> Extractors:
            aligners, pieces = scoring.prepare(parts), len(parts["vectors"].arrays["rows"])
            weights = ReaderWeights.load(file, pieces)
            by_piece = rows_by_piece(weights.common, pieces)
            return partial(DifferenceReader, aligners, weights, by_piece)

        return scoring._replace(prepare=prepare)


class Examples(NamedTuple):
    """The differences of some pairs, freed from any vocabulary."""

    features: np.ndarray  # by pair
    gates: np.ndarray
    counts: np.ndarray  # by text: how many of the rows below are its own
    pieces: np.ndarray
    cases: np.ndarray
    amounts: np.ndarray

    @classmethod
    def of(cls, aligner: Aligner, pairs: Pairs) -> Self:
        blocks = []
        for texts in pairs.blocks():
            alignment = aligner.align(aligner.vocabulary.tokenize(texts))
            offsets, *rows = aligner.differences(alignment)
            features, opened = aligner.features(alignment), gates(aligner.all_columns(alignment))
            blocks.append(cls(features, opened, np.diff(offsets), *map(np.copy, rows)))
        return cls.joined(blocks)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class _Pooled(NamedTuple):
    columns: np.ndarray
    backward: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
    """From the gradient by `columns` to those by the table and by the map of amounts."""


class _Network:
    """The reader as it is trained, with all rows in one table, and with the amounts centred."""

    def __init__(self, examples: Examples, common: np.ndarray) -> None:
        random, pieces = np.random.default_rng(0), examples.pieces
        words = rows_by_piece(common, pieces.max(initial=0) + 1)[pieces - SEVERAL_PIECES]
        word_rows = CASE_COUNT + words.astype(np.int32) * len(WORDS) + np.arange(len(WORDS))
        self._rows = np.hstack([examples.cases, word_rows]).astype(np.int32)
        seen = examples.amounts if len(pieces) else np.zeros((1, len(AMOUNTS)), np.float32)
        self._mean, self._deviation = seen.mean(axis=0), seen.std(axis=0) + np.float32(0.1)
        self._amounts = (examples.amounts - self._mean) / self._deviation
        self._counts, self._starts = examples.counts, np.cumsum(examples.counts) - examples.counts
        self._gates, self._common = examples.gates[:, None], common
        height = CASE_COUNT + (FIRST_COMMON_ROW + len(common)) * len(WORDS)
        self.table = 0.03 * random.standard_normal((height, HIDDEN), np.float32)
        self.mapping = random_layer(random, len(self._mean), HIDDEN)

    def pool(self, pairs: np.ndarray) -> _Pooled:
        from scipy.sparse import csr_array

        texts = np.stack([2 * pairs, 2 * pairs + 1], axis=1).ravel()
        counts = self._counts[texts]
        offsets = np.concatenate([[0], np.cumsum(counts)])
        owners = np.repeat(np.arange(len(texts)), counts)
        rows = self._starts[texts][owners] + np.arange(len(owners)) - offsets[owners]

        def ones(columns: np.ndarray, offsets: np.ndarray, width: int) -> Any:
            shape = (len(offsets) - 1, width)
            return csr_array((np.ones(columns.size, np.float32), columns.ravel(), offsets), shape)

        picked = self._rows.shape[1] * np.arange(len(rows) + 1)
        picks, amounts = ones(self._rows[rows], picked, len(self.table)), self._amounts[rows]
        hidden = np.maximum(picks @ self.table + amounts @ self.mapping, 0)
        sums = (ones(np.arange(len(rows)), offsets, len(rows)) @ hidden).reshape(-1, 2, HIDDEN)
        highest, differs = np.zeros((len(pairs), HIDDEN), np.float32), np.diff(offsets[::2]) > 0
        highest[differs] = np.maximum.reduceat(hidden, offsets[:-1:2][differs])
        mean, least, gate = sums.mean(axis=1), sums.min(axis=1), self._gates[pairs]
        of_mean, of_least = 1 / (1 + mean / SOFTENING), 1 / (1 + least / SOFTENING)

        def backward(gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            by_mean, by_highest, by_least = np.split(gradient * gate, 3, axis=1)
            by_sums = (by_mean * of_mean**2 / 2)[:, None]
            by_sums = by_sums + (by_least * of_least**2)[:, None] * (sums == least[:, None])
            by_hidden = by_sums.reshape(-1, HIDDEN)[owners]
            by_hidden += by_highest[owners // 2] * (hidden == highest[owners // 2])
            by_hidden *= hidden > 0
            return picks.T @ by_hidden, amounts.T @ by_hidden

        return _Pooled(np.hstack([mean * of_mean, highest, least * of_least]) * gate, backward)

    def weights(self) -> ReaderWeights:
        mapping = (self.mapping / self._deviation[:, None]).astype(np.float32)
        cases, words = np.split(self.table.copy(), [CASE_COUNT])
        words[:: len(WORDS)] -= self._mean @ mapping  # Every difference has one of these rows.
        return ReaderWeights(cases, mapping, words, self._common)


def fit_reader(
    reader: Reader, learner: Mlp, examples: Examples, labels: np.ndarray, weights: np.ndarray
) -> tuple[ReaderWeights, np.ndarray, dict[str, np.ndarray]]:
    """Minimise the weighted squared error. The learner's noise goes on the features alone.

    Returns the reader's weights, its columns for each pair, and the learner's arrays.
    """
    own = examples.pieces[:, 0]
    uses = np.bincount(own[own >= 0])
    common = np.argsort(-uses, kind="stable")[: reader.common_words].astype(np.int32)
    network = _Network(examples, common[uses[common] >= FEWEST_USES])
    scaling, random = Scaling.fit(examples.features), np.random.default_rng(1)
    features, (width,) = scaling.apply(examples.features), learner.hidden
    first = random_layer(random, features.shape[1] + len(COLUMNS), width)
    second = random_layer(random, width, 1)
    bias, intercept = np.zeros(width, np.float32), np.full(1, labels.mean(), np.float32)
    steps = max(learner.epochs * len(labels) // BATCH, FEWEST_STEPS)
    parameters = (network.table, network.mapping, first, bias, second, intercept)
    optimisers = [Adam(array, learner.rate, steps) for array in parameters]
    for batch in batches(len(labels), BATCH, steps, random):
        pooled, shown = network.pool(batch), random.random((len(batch), 1)) >= reader.dropout
        noise = learner.noise * random.standard_normal(features[batch].shape, np.float32)
        inputs = np.hstack([features[batch] + noise, pooled.columns * shown])
        hidden = np.maximum(inputs @ first + bias, 0)
        errors = (hidden @ second + intercept - labels[batch, None]) * weights[batch, None]
        errors = errors.astype(np.float32) / len(batch)
        by_hidden = errors @ second.T * (hidden > 0)
        gradients = (
            *pooled.backward(by_hidden @ first[-len(COLUMNS) :].T * shown),
            inputs.T @ by_hidden,
            by_hidden.sum(axis=0),
            hidden.T @ errors,
            errors.sum(axis=0),
        )
        for optimiser, gradient in zip(optimisers, gradients, strict=True):
            optimiser.step(gradient)
    every = np.array_split(np.arange(len(labels)), len(labels) // 4096 + 1)
    columns = np.concatenate([network.pool(pairs).columns for pairs in every])
    layers = stored_layers([first, second], [bias, intercept])
    return network.weights(), columns, scaling.with_unscaled(columns).stored() | layers
