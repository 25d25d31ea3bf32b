"""Sums each word's vector from its pieces once, and rounds it to int8 for exact cosines."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import floats, inline, vector_kernel
from sts_lib.compiled.arrays import CACHE_LINE, Ragged, all_grown, row_of
from sts_lib.compiled.simd import bits_of, dot_int8, float_with, padded, prefetch
from sts_lib.features.character_vectors import add_characters
from sts_lib.lexicon.strings import Strings, bytes_of
from sts_lib.lexicon.vectors import Vectors
from sts_lib.text.pieces import PieceRows


class WordVectors(NamedTuple):
    """Word i's vector is `rows[i] * inverse_norms[i] * lengths[i]`; both are 0 if it has none."""

    rows: np.ndarray
    inverse_norms: np.ndarray
    lengths: np.ndarray


class Lacking(NamedTuple):
    """The words get vectors from their characters, unless WordNet has them or a piece is one."""

    words: Strings
    in_wordnet: np.ndarray


class VectorRows:
    """Keeps the vectors of the words in `pieces`, cut to their first `dimensions`."""

    def __init__(self, pieces: PieceRows, vectors: Vectors, dimensions: int | None = None) -> None:
        self.pieces = pieces
        self._vectors = vectors
        self.width = vectors.rows[:, :dimensions].shape[1]
        none = np.empty(0, np.float32)
        self._words = WordVectors(np.empty((0, padded(self.width)), np.int8), none, none)
        self._filled = 0

    def update(self, lacking: Lacking | None = None) -> WordVectors:
        lists, count = self.pieces.update(), self.pieces.count
        self._words = all_grown(self._words, count)
        lacking = lacking or Lacking(Strings.of(), np.empty(0, np.bool_))
        total = np.empty(self.width, np.float32)
        _sum_pieces(self._vectors, lists, self._filled, count, lacking, total, self._words)
        self._filled = count
        return self._words


@inline
def round_to_int8(vector: np.ndarray, out: np.ndarray) -> np.float32:
    """Fill `out` so that it reaches ±127, and return the scale that restores `vector`."""
    largest = np.int32(0)  # Magnitudes order as their bits do, and that vectorises.
    for k in range(len(vector)):
        largest = max(largest, np.int32(bits_of(vector[k]) & 0x7FFFFFFF))
    scale = float_with(largest) / np.float32(127)
    inverse = np.float32(1) / scale if scale > 1e-30 else np.float32(0)
    for k in range(len(vector)):
        out[k] = np.int32(np.rint(vector[k] * inverse))
    return scale


@vector_kernel
def _sum_pieces(
    table: Vectors,
    pieces: Ragged,
    first: int,
    count: int,
    lacking: Lacking,
    total: np.ndarray,
    out: WordVectors,
) -> None:
    for word in range(first, count):
        total[:] = 0
        for piece in row_of(pieces, word):
            row, scale = table.rows[piece], table.scales[piece]
            for k in range(len(total)):
                total[k] += scale * np.float32(row[k])
        if word < len(lacking.in_wordnet) and not lacking.in_wordnet[word]:
            spelled = bytes_of(lacking.words, word)
            if len(row_of(pieces, word)) != 1 or spelled[0] >= 0x80:
                add_characters(spelled, total)
        scale = round_to_int8(total, out.rows[word])
        norm = np.sqrt(np.float64(dot_int8(out.rows[word], out.rows[word])))
        out.inverse_norms[word] = 1 / norm if norm > 0 else 0.0
        out.lengths[word] = norm * scale


@inline
def cosine(vectors: WordVectors, x: int, y: int) -> np.float32:
    """Return the cosine of rows x and y, or 0 if either word has no vector."""
    dot = np.float32(dot_int8(vectors.rows[x], vectors.rows[y]))
    return dot * (vectors.inverse_norms[x] * vectors.inverse_norms[y])


@inline
def prefetch_vector(vectors: WordVectors, word: int) -> None:
    width = vectors.rows.shape[1]
    for line in range(0, width, CACHE_LINE):
        prefetch(vectors.rows, word * width + line)


@inline
def sum_vectors(
    vectors: WordVectors,
    words: np.ndarray,
    scales: np.ndarray,
    count: int,
    out: np.ndarray,
    row: int,
) -> None:
    """Set `out[row]` to the sum of the first `count` words' rows, each times its scale."""
    parts = vectors.rows.shape[1] // floats.WIDTH
    for part in range(0, parts, 2):  # Rows are padded to two parts.
        low, high = floats.zeros(), floats.zeros()
        for k in range(count):
            first = words[k] * parts + part
            low = floats.add_product(low, floats.load_int8(vectors.rows, first), scales[k])
            high = floats.add_product(high, floats.load_int8(vectors.rows, first + 1), scales[k])
        floats.store(out, row * parts + part, low)
        floats.store(out, row * parts + part + 1, high)


@vector_kernel
def sum_texts(
    vectors: WordVectors, offsets: np.ndarray, words: np.ndarray, out: np.ndarray
) -> None:
    """Add to each row of `out` the vectors of a text's words."""
    for text in range(len(out)):
        for token in range(offsets[text], offsets[text + 1]):
            add_vector(vectors, words[token], out[text])


@inline
def add_vector(vectors: WordVectors, word: int, total: np.ndarray) -> None:
    row, scale = vectors.rows[word], vectors.inverse_norms[word] * vectors.lengths[word]
    for k in range(len(total)):
        total[k] += scale * np.float32(row[k])
