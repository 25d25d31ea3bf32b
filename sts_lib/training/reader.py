"""Fits the reader of differences, and the learner with it.

A learner that is fitted afterwards trusts the reader too much, since that has seen the labels.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.features.alignment.differences import AMOUNTS, CASE_COUNT, WORDS
from sts_lib.features.alignment.feature_set import Aligner
from sts_lib.features.alignment.traits import SEVERAL_PIECES
from sts_lib.models.adam import Adam
from sts_lib.models.learners.mlp import Mlp, stored_layers
from sts_lib.models.reader import (
    COLUMNS,
    FIRST_COMMON_ROW,
    HIDDEN,
    SOFTENING,
    Reader,
    ReaderWeights,
    gates,
    rows_by_piece,
)
from sts_lib.models.scaling import Scaling
from sts_lib.text.pairs import Pairs

BATCH = 256
FEWEST_STEPS = 100
MOST_READER_PAIRS = 150_000
"""Of a larger training set, a sample is read."""
FEWEST_USES = 10
"""A word that differs less often is not common, however small the training set."""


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


class FittedReader(NamedTuple):
    weights: ReaderWeights
    columns: np.ndarray  # by pair
    learner: dict[str, np.ndarray]  # its scaling and its layers


class _Pooled(NamedTuple):
    columns: np.ndarray
    backward: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
    """From the gradient by `columns` to those by the table and by the map of amounts."""


class _Network:
    """As `models.reader`, with all rows in one table, and with the amounts centred."""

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
        self.mapping = _random_layer(random, len(self._mean), HIDDEN)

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


def _random_layer(random: np.random.Generator, inputs: int, outputs: int) -> np.ndarray:
    return (random.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)).astype(np.float32)


def fit_reader(
    reader: Reader, learner: Mlp, examples: Examples, labels: np.ndarray, weights: np.ndarray
) -> FittedReader:
    """Minimise the weighted squared error. The learner's noise goes on the features alone."""
    own = examples.pieces[:, 0]
    uses = np.bincount(own[own >= 0])
    common = np.argsort(-uses, kind="stable")[: reader.common_words].astype(np.int32)
    network = _Network(examples, common[uses[common] >= FEWEST_USES])
    scaling, random = Scaling.fit(examples.features), np.random.default_rng(1)
    features, (width,) = scaling.apply(examples.features), learner.hidden
    first = _random_layer(random, features.shape[1] + len(COLUMNS), width)
    second = _random_layer(random, width, 1)
    bias, intercept = np.zeros(width, np.float32), np.full(1, labels.mean(), np.float32)
    steps = max(learner.epochs * len(labels) // BATCH, FEWEST_STEPS)
    parameters = (network.table, network.mapping, first, bias, second, intercept)
    optimisers = [Adam(array, learner.rate, steps) for array in parameters]
    queue = np.empty(0, np.int64)
    for _ in range(steps):
        if len(queue) < BATCH:
            queue = random.permutation(len(labels))
        batch, queue = queue[:BATCH], queue[BATCH:]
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
    zeros = np.zeros(len(COLUMNS))
    unscaled = Scaling(low=zeros, high=columns.max(axis=0), mean=zeros, deviation=zeros + 1)
    scaling = Scaling(*np.hstack([scaling, unscaled]).astype(np.float32))
    layers = stored_layers([first, second], [bias, intercept])
    return FittedReader(network.weights(), columns, scaling.stored() | layers)
