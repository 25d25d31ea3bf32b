"""The reader of differences as it scores, in compiled code.

A difference's hidden layer sums a row for each of its cases, rows for its amounts, and rows for
itself, its counterpart and its neighbours if they are common words. A pair's layers are pooled,
scaled by its gate, and join its features.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.compiled import floats, inline, int64, kernel
from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.columns import picked
from sts_lib.compiled.floats import add_product, higher, load, lower, store, zeros
from sts_lib.features.alignment import columns
from sts_lib.features.alignment.aligner import Aligner, Alignment
from sts_lib.features.alignment.differences import (
    AMOUNTS,
    CASE_COUNT,
    CASES,
    NO_WORD,
    WORDS,
    Differences,
)
from sts_lib.features.alignment.slots import LEAST_CLOSENESS
from sts_lib.features.alignment.traits import SEVERAL_PIECES
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.text.vocabulary import Tokens

HIDDEN = floats.WIDTH
POOLS = ("mean", "highest", "lower")
"""The mean and the lower of the two sides' sums, and the highest of any one difference."""
_MEAN, _HIGHEST, _LOWER, _POOL_COUNT = range(len(POOLS) + 1)
COLUMNS = tuple(f"reader_{pool}_{unit}" for pool in POOLS for unit in range(HIDDEN))
_ALIGNED, _CLOSENESS = map(columns.COLUMNS.index, ("aligned_low", "closeness"))
FULL_CLOSENESS = np.float32(0.6)
SOFTENING = np.float32(4)
"""A sum x is pooled as x / (1 + x / SOFTENING), so that it is bounded."""
OTHER_WORD_ROW, NO_WORD_ROW, FIRST_COMMON_ROW = range(3)
_CASE_TABLES, _AMOUNT_COUNT, _WORD_ROLES = len(CASES), len(AMOUNTS), len(WORDS)
_F = np.float32


class ReaderWeights(NamedTuple):
    """The reader's fitted weights, in rows of HIDDEN floats."""

    cases: np.ndarray
    amounts: np.ndarray
    words: np.ndarray  # for each word row, a row for each of WORDS
    common: np.ndarray  # the pieces that are common words, in the order of their rows

    @classmethod
    def load(cls, file: ArrayFile, pieces: int) -> Self:
        common = file.ids("reader_common", None, pieces)
        heights = (CASE_COUNT, len(AMOUNTS), (FIRST_COMMON_ROW + len(common)) * len(WORDS))
        tables = []
        for name, height in zip(cls._fields, heights, strict=False):
            stored = file.array(f"reader_{name}", np.float32, height, HIDDEN)
            tables.append(aligned(stored.shape, np.float32))
            tables[-1][:] = stored
        cases, amounts, words = tables
        return cls(cases, amounts, words, common)

    def stored(self) -> dict[str, np.ndarray]:
        return {f"reader_{name}": array for name, array in self._asdict().items()}


def rows_by_piece(common: np.ndarray, pieces: int) -> np.ndarray:
    """Give each word's row of weights, indexed by its piece less SEVERAL_PIECES."""
    rows = np.full(pieces - SEVERAL_PIECES, OTHER_WORD_ROW, np.int16)
    rows[NO_WORD - SEVERAL_PIECES] = NO_WORD_ROW
    rows[common - SEVERAL_PIECES] = FIRST_COMMON_ROW + np.arange(len(common))
    return rows


def gates(measured: np.ndarray) -> np.ndarray:
    """Say how far to trust the reader on each pair. In a loose pair, one word says little."""
    rise = (measured[:, _CLOSENESS] - LEAST_CLOSENESS) / (FULL_CLOSENESS - LEAST_CLOSENESS)
    return np.square(measured[:, _ALIGNED]) * rise.clip(0, 1)


class DifferenceReader:
    """An aligner whose columns may include the reader's."""

    def __init__(
        self,
        aligners: Callable[[Sequence[str]], Any],
        weights: ReaderWeights,
        by_piece: np.ndarray,
        names: Sequence[str],
    ) -> None:
        self._aligner: Aligner = aligners(())
        self._weights, self._by_piece = weights, by_piece
        self._columns = np.array(list(map((*columns.COLUMNS, *COLUMNS).index, names)), np.intp)
        self.vocabulary = self._aligner.vocabulary

    def align(self, tokens: Tokens) -> Alignment:
        return self._aligner.align(tokens)

    def embed(self, tokens: Tokens) -> np.ndarray:
        return self._aligner.embed(tokens)

    def extract(self, tokens: Tokens) -> np.ndarray:
        alignment = self.align(tokens)
        measured = self._aligner.all_columns(alignment)
        pooled = np.empty((len(measured), len(COLUMNS)), np.float32)
        differences = self._aligner.differences(alignment)
        _read(self._weights, self._by_piece, differences, gates(measured), pooled)
        return picked(measured, self._columns, pooled)


@inline
def _read_side(
    weights: ReaderWeights, by_piece: np.ndarray, found: Differences, text: int
) -> tuple[Any, Any]:
    """Give the sum and the highest of the hidden layers of one text's differences."""
    total, highest = zeros(), zeros()
    for row in range(found.offsets[text], found.offsets[text + 1]):
        layer, more = zeros(), zeros()  # two sums, which the CPU adds side by side
        for role in range(_WORD_ROLES):
            word = int64(by_piece[found.pieces[row, role] - SEVERAL_PIECES])
            layer += load(weights.words, word * _WORD_ROLES + role)
        for table in range(_CASE_TABLES):
            more += load(weights.cases, found.cases[row, table])
        for k in range(0, _AMOUNT_COUNT, 2):
            layer = add_product(layer, load(weights.amounts, k), found.amounts[row, k])
            more = add_product(more, load(weights.amounts, k + 1), found.amounts[row, k + 1])
        layer = higher(layer + more, _F(0))
        total, highest = total + layer, higher(highest, layer)
    return total, highest


@kernel
def _read(
    weights: ReaderWeights,
    by_piece: np.ndarray,
    found: Differences,
    gates: np.ndarray,
    out: np.ndarray,
) -> None:
    for pair in range(len(gates)):
        sum_a, highest_a = _read_side(weights, by_piece, found, 2 * pair)
        sum_b, highest_b = _read_side(weights, by_piece, found, 2 * pair + 1)
        mean, least, gate = (sum_a + sum_b) * _F(0.5), lower(sum_a, sum_b), gates[pair]
        store(out, _POOL_COUNT * pair + _MEAN, mean / (mean / SOFTENING + _F(1)) * gate)
        store(out, _POOL_COUNT * pair + _HIGHEST, higher(highest_a, highest_b) * gate)
        store(out, _POOL_COUNT * pair + _LOWER, least / (least / SOFTENING + _F(1)) * gate)
