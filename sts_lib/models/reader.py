"""The reader of differences: a small network that looks at each word with no equal.

A difference's hidden layer sums a row for each of its cases, rows for its amounts, rows for itself,
its counterpart and its neighbours if they are common words, and maps of the two words' vectors.
The layers of a pair are pooled, and join its features. They are scaled by the square of the share
of the pair that is aligned: between loosely related texts, one word's fate says little.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.compiled import floats, int64, kernel, step
from sts_lib.compiled.arrays import Ragged, aligned, all_grown
from sts_lib.compiled.floats import add_product, higher, load, lower, store, zeros
from sts_lib.errors import StsError
from sts_lib.features.alignment.differences import AMOUNTS, CASE_COUNT, CASES, WORDS, Differences
from sts_lib.features.alignment.feature_set import Aligner, Alignment
from sts_lib.features.word_vectors import WordVectors
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.text.vocabulary import Tokens

HIDDEN = floats.WIDTH
POOLS = ("mean", "highest", "lower")
"""The mean and the lower of the two sides' sums, and the highest of any one difference."""
COLUMNS = tuple(f"reader_{pool}_{unit}" for pool in POOLS for unit in range(HIDDEN))
GATE = "aligned_low"
SOFTENING = np.float32(4)
"""A sum x is pooled as x / (1 + x / SOFTENING), so that it is bounded."""
NO_WORD_ROW, OTHER_WORD_ROW, FIRST_COMMON_ROW = range(3)
_CASE_TABLES, _AMOUNT_COUNT, _WORD_ROLES = len(CASES), len(AMOUNTS), len(WORDS)
_F = np.float32


@dataclass(frozen=True)
class Reader:
    common_words: int = 600
    """These many have rows of their own."""
    dimensions: int = 32
    """The first columns of a word's vector, which are those that it reads."""
    epochs: int = 3
    rate: float = 0.004
    dropout: float = 0.3
    """The share of training pairs that are shown without it, so that the features keep their say."""

    def __post_init__(self) -> None:
        if min(self.dimensions, self.epochs) < 1 or not 0 <= self.common_words <= 20_000:
            raise StsError("A reader needs a dimension, an epoch, and up to 20,000 common words.")
        if self.rate <= 0 or not 0 <= self.dropout < 1:
            raise StsError("A reader's rate must be over 0, and its dropout from 0 to under 1.")


class ReaderWeights(NamedTuple):
    """Each row is HIDDEN wide."""

    cases: np.ndarray
    amounts: np.ndarray
    words: np.ndarray  # for each word row, a row for each of WORDS
    vectors: (
        np.ndarray
    )  # for each dimension, a row for the word's own and one for its counterpart's
    common: np.ndarray  # the pieces that are common words, in the order of their rows

    @classmethod
    def load(cls, file: ArrayFile, pieces: int, dimensions: int) -> Self:
        common = file.ids("reader_common", None, pieces)
        heights = (CASE_COUNT, len(AMOUNTS), (FIRST_COMMON_ROW + len(common)) * len(WORDS), None)
        tables = []
        for name, height in zip(cls._fields, heights, strict=False):
            stored = file.array(f"reader_{name}", np.float32, height, HIDDEN)
            tables.append(aligned(stored.shape, np.float32))
            tables[-1][:] = stored
        if len(tables[-1]) > 2 * dimensions:
            file.refuse("its reader is wider than its vectors")
        return cls(*tables, common)

    def stored(self) -> dict[str, np.ndarray]:
        return {f"reader_{name}": array for name, array in self._asdict().items()}


def rows_by_piece(common: np.ndarray, pieces: int) -> np.ndarray:
    rows = np.full(pieces, OTHER_WORD_ROW, np.int32)
    rows[common] = FIRST_COMMON_ROW + np.arange(len(common))
    return rows


class _Words(NamedTuple):
    """By word + 1, so that the first row stands for no word."""

    rows: np.ndarray
    layers: np.ndarray  # what it adds to the hidden layer as itself, and as a counterpart


class DifferenceReader:
    """An aligner whose columns may include the reader's."""

    def __init__(
        self,
        aligners: Callable[[Sequence[str]], Any],
        weights: ReaderWeights,
        by_piece: np.ndarray,
        names: Sequence[str],
    ) -> None:
        others = [*(name for name in names if name not in COLUMNS), GATE]
        self._aligner: Aligner = aligners(others)
        self._weights, self._by_piece = weights, by_piece
        self._columns = np.array([[*others, *COLUMNS].index(name) for name in names], np.intp)
        self.vocabulary = self._aligner.vocabulary
        self._words = _Words(np.zeros(1, np.int32), aligned((1, 2 * HIDDEN), np.float32))
        self._words.layers[0] = weights.words[:2].ravel()
        self._filled = 0

    def extract(self, tokens: Tokens) -> np.ndarray:
        return self.features(self.align(tokens))

    def align(self, tokens: Tokens) -> Alignment:
        return self._aligner.align(tokens)

    def features(self, alignment: Alignment) -> np.ndarray:
        count, features = self.vocabulary.word_count, self._aligner.features(alignment)
        self._words = all_grown(self._words, count + 1)
        pieces, vectors = self._aligner.pieces.lists, alignment.vectors
        _map_words(self._weights, self._by_piece, pieces, vectors, self._filled, count, self._words)
        self._filled = count
        pooled = np.empty((len(features), len(COLUMNS)), np.float32)
        differences = self._aligner.differences(alignment)
        _read(self._weights, self._words, differences, np.square(features[:, -1]), pooled)
        return np.hstack([features, pooled]).take(self._columns, axis=1)


@kernel
def _map_words(
    weights: ReaderWeights,
    by_piece: np.ndarray,
    pieces: Ragged,
    vectors: WordVectors,
    first: int,
    count: int,
    out: _Words,
) -> None:
    for word in range(first, count):
        is_whole = pieces.offsets[word + 1] - pieces.offsets[word] == 1
        row = int64(by_piece[pieces.values[pieces.offsets[word]]]) if is_whole else OTHER_WORD_ROW
        own, other = (
            load(weights.words, row * _WORD_ROLES),
            load(weights.words, row * _WORD_ROLES + 1),
        )
        for k in range(len(weights.vectors) // 2):
            value = _F(vectors.rows[word, k]) * vectors.inverse_norms[word]
            own = add_product(own, load(weights.vectors, 2 * k), value)
            other = add_product(other, load(weights.vectors, 2 * k + 1), value)
        out.rows[word + 1] = row
        store(out.layers, 2 * word + 2, own)
        store(out.layers, 2 * word + 3, other)


@step
def _read_side(
    weights: ReaderWeights, words: _Words, found: Differences, text: int
) -> tuple[Any, Any]:
    """The sum and the highest of its differences' hidden layers."""
    total, highest = zeros(), zeros()
    for row in range(found.offsets[text], found.offsets[text + 1]):
        layer = load(words.layers, 2 * found.words[row, 0] + 2)
        layer += load(words.layers, 2 * found.words[row, 1] + 3)
        for role in range(2, _WORD_ROLES):
            layer += load(
                weights.words, words.rows[found.words[row, role] + 1] * _WORD_ROLES + role
            )
        for table in range(_CASE_TABLES):
            layer += load(weights.cases, found.cases[row, table])
        for k in range(_AMOUNT_COUNT):
            layer = add_product(layer, load(weights.amounts, k), found.amounts[row, k])
        layer = higher(layer, _F(0))
        total, highest = total + layer, higher(highest, layer)
    return total, highest


@kernel
def _read(
    weights: ReaderWeights, words: _Words, found: Differences, gates: np.ndarray, out: np.ndarray
) -> None:
    for pair in range(len(gates)):
        sum_a, highest_a = _read_side(weights, words, found, 2 * pair)
        sum_b, highest_b = _read_side(weights, words, found, 2 * pair + 1)
        mean, least, gate = (sum_a + sum_b) * _F(0.5), lower(sum_a, sum_b), gates[pair]
        store(out, 3 * pair, mean / (mean / SOFTENING + _F(1)) * gate)
        store(out, 3 * pair + 1, higher(highest_a, highest_b) * gate)
        store(out, 3 * pair + 2, least / (least / SOFTENING + _F(1)) * gate)
