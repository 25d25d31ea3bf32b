"""Fits the reader of differences, through a network that stands in for the recipe's learner."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.features.alignment.differences import AMOUNTS, CASE_COUNT, NO_WORD, WORDS
from sts_lib.features.alignment.feature_set import Aligner
from sts_lib.models.adam import Adam
from sts_lib.models.reader import (
    COLUMNS,
    FIRST_COMMON_ROW,
    HIDDEN,
    NO_WORD_ROW,
    OTHER_WORD_ROW,
    SOFTENING,
    Reader,
    ReaderWeights,
    rows_by_piece,
)
from sts_lib.text.pairs import Pairs

BATCH, HEAD_WIDTH, NOISE = 256, 128, 0.15
FEWEST_STEPS = 100
MOST_READER_PAIRS = 150_000
"""Of a larger training set, a sample is read."""
FEWEST_USES = 10
"""A word that differs less often is not common, however small the training set."""
VECTOR_SCALE = 3
"""A unit vector's columns are small, and would learn slowly."""
_SEVERAL_PIECES = -2


class Examples(NamedTuple):
    """The differences of some pairs, freed from any vocabulary."""

    features: np.ndarray  # by pair
    counts: np.ndarray  # by text: how many of the rows below are its own
    pieces: np.ndarray  # for each of WORDS: its one piece, NO_WORD or _SEVERAL_PIECES
    cases: np.ndarray
    amounts: np.ndarray  # AMOUNTS, then the word's unit vector and its counterpart's, interleaved

    @classmethod
    def of(cls, aligner: Aligner, pairs: Pairs, dimensions: int) -> Self:
        blocks = []
        for texts in pairs.blocks():
            alignment = aligner.align(aligner.vocabulary.tokenize(texts))
            offsets, words, cases, amounts = aligner.differences(alignment)
            lists, vectors = aligner.pieces.lists, alignment.vectors
            is_whole = lists.offsets[words + 1] - lists.offsets[words] == 1
            pieces = np.where(is_whole, lists.values[lists.offsets[words]], _SEVERAL_PIECES)
            two = words[:, :2]
            norms = np.where(two == NO_WORD, 0, VECTOR_SCALE * vectors.inverse_norms[two])
            units = (vectors.rows[two, :dimensions] * norms[:, :, None]).transpose(0, 2, 1)
            amounts = np.hstack([amounts, units.reshape(len(words), 2 * units.shape[1])])
            pieces[words == NO_WORD] = NO_WORD
            features = aligner.features(alignment)
            blocks.append(cls(features, np.diff(offsets), pieces, cases, amounts))
        return cls.joined(blocks)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class _Pooled(NamedTuple):
    columns: np.ndarray
    backward: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
    """From the gradient by `columns` to those by the table and by the map of amounts."""


class _Network:
    """As `models.reader`, with all rows in one table, and with the amounts centred."""

    def __init__(self, examples: Examples, gates: np.ndarray, common: np.ndarray) -> None:
        random, pieces = np.random.default_rng(0), examples.pieces
        words = rows_by_piece(common, pieces.max(initial=0) + 1)[pieces.clip(0)]
        words[pieces == NO_WORD], words[pieces == _SEVERAL_PIECES] = NO_WORD_ROW, OTHER_WORD_ROW
        word_rows = CASE_COUNT + words * len(WORDS) + np.arange(len(WORDS))
        self._rows = np.hstack([examples.cases, word_rows])
        self._mean, self._deviation = np.zeros((2, examples.amounts.shape[1]), np.float32) + [
            [0],
            [1],
        ]
        if len(examples.amounts):
            self._mean[: len(AMOUNTS)] = examples.amounts[:, : len(AMOUNTS)].mean(axis=0)
            self._deviation[: len(AMOUNTS)] = examples.amounts[:, : len(AMOUNTS)].std(axis=0) + 0.01
        self._amounts = ((examples.amounts - self._mean) / self._deviation).astype(np.float32)
        self._counts, self._starts = examples.counts, np.cumsum(examples.counts) - examples.counts
        self._gates, self._common = gates[:, None], common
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
        mean, least, gates = sums.mean(axis=1), sums.min(axis=1), self._gates[pairs]
        of_mean, of_least = 1 / (1 + mean / SOFTENING), 1 / (1 + least / SOFTENING)

        def backward(gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            by_mean, by_highest, by_least = np.split(gradient * gates, 3, axis=1)
            by_sums = (by_mean * of_mean**2 / 2)[:, None]
            by_sums = by_sums + (by_least * of_least**2)[:, None] * (sums == least[:, None])
            by_hidden = by_sums.reshape(-1, HIDDEN)[owners]
            by_hidden += by_highest[owners // 2] * (hidden == highest[owners // 2])
            by_hidden *= hidden > 0
            return picks.T @ by_hidden, amounts.T @ by_hidden

        return _Pooled(np.hstack([mean * of_mean, highest, least * of_least]) * gates, backward)

    def weights(self) -> ReaderWeights:
        mapping = (self.mapping / self._deviation[:, None]).astype(np.float32)
        cases, words = np.split(self.table.copy(), [CASE_COUNT])
        words[:: len(WORDS)] -= self._mean @ mapping  # Every difference has one of these rows.
        amounts, vectors = np.split(mapping, [len(AMOUNTS)])
        return ReaderWeights(cases, amounts, words, VECTOR_SCALE * vectors, self._common)


def _random_layer(random: np.random.Generator, inputs: int, outputs: int) -> np.ndarray:
    return (random.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)).astype(np.float32)


def fit_reader(
    reader: Reader, examples: Examples, gates: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[ReaderWeights, np.ndarray]:
    """Minimise the weighted squared error. Also returns each pair's reader COLUMNS."""
    own = examples.pieces[:, 0]
    uses = np.bincount(own[own >= 0])
    common = np.argsort(-uses, kind="stable")[: reader.common_words].astype(np.int32)
    network = _Network(examples, gates, common[uses[common] >= FEWEST_USES])
    features = examples.features - examples.features.mean(axis=0)
    features /= features.std(axis=0) + 1e-3
    random, width = np.random.default_rng(1), features.shape[1]
    first = _random_layer(random, width + len(COLUMNS), HEAD_WIDTH)
    second = _random_layer(random, HEAD_WIDTH, 1)[:, 0]
    bias, intercept = np.zeros(HEAD_WIDTH, np.float32), np.full(1, labels.mean(), np.float32)
    steps = max(reader.epochs * len(labels) // BATCH, FEWEST_STEPS)
    parameters = (network.table, network.mapping, first, bias, second, intercept)
    optimisers = [Adam(array, reader.rate, steps) for array in parameters]
    queue = np.empty(0, np.int64)
    for _ in range(steps):
        if len(queue) < BATCH:
            queue = random.permutation(len(labels))
        batch, queue = queue[:BATCH], queue[BATCH:]
        pooled, shown = network.pool(batch), random.random((len(batch), 1)) >= reader.dropout
        noisy = features[batch] + NOISE * random.standard_normal((len(batch), width), np.float32)
        inputs = np.hstack([noisy, pooled.columns * shown])
        hidden = np.maximum(inputs @ first + bias, 0)
        errors = (hidden @ second + intercept - labels[batch]) * weights[batch] / len(batch)
        errors = errors.astype(np.float32)
        by_hidden = np.outer(errors, second) * (hidden > 0)
        gradients = (
            *pooled.backward(by_hidden @ first[width:].T * shown),
            inputs.T @ by_hidden,
            by_hidden.sum(axis=0),
            errors @ hidden,
            errors.sum(keepdims=True),
        )
        for optimiser, gradient in zip(optimisers, gradients, strict=True):
            optimiser.step(gradient)
    every = np.array_split(np.arange(len(labels)), len(labels) // 4096 + 1)
    return network.weights(), np.concatenate([network.pool(pairs).columns for pairs in every])
