"""Computes polarized soft cardinality (Jimenez §4) under the word similarities of §3.

    |A| = Σᵢ (2 − 1/(1 + Σⱼ neg(S(aᵢ, aⱼ), p))) / Σⱼ pos(S(aᵢ, aⱼ), p)

A ∪ B is the two bags joined, so one triangle of similarities serves |A|, |B| and |A ∪ B|.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, kernel, vector_kernel
from sts_lib.compiled.arrays import Ragged
from sts_lib.compiled.multimap import Multimap
from sts_lib.compiled.simd import exp2, log2
from sts_lib.english.bags import Bags
from sts_lib.features.senses import ANTONYMS, MOST_SYNSETS, SYNONYMS, SenseRows, relate
from sts_lib.features.word_vectors import WordVectors, cosine
from sts_lib.text.vocabulary import pair_bounds

CELLS_AT_ONCE = 1 << 21
"""This bounds the memory that the triangles of very long texts take."""

UNRELATED, ALIKE, OPPOSED, HALF_NEGATED = range(4)
"""The wrapper Ŝ makes one of these of two words."""
_OWN_BAG, _OTHER_BAG = range(2)
_SUMS = np.dtype([("positive", np.float32), ("negative", np.float32)])
_A, _B, _UNION = range(3)


class Triangles(NamedTuple):
    """Each pair of bags, joined, has a cell for every two of its words (i, j < i), row by row."""

    offsets: np.ndarray  # of the bags' tokens, two a pair
    cell_count: int

    @classmethod
    def runs(cls, offsets: np.ndarray) -> list["Triangles"]:
        sizes = np.diff(offsets[::2]).astype(np.int64)
        ends = np.concatenate([[0], np.cumsum(sizes * (sizes - 1) // 2)])
        cuts = [0, *np.flatnonzero(np.diff(ends[1:] // CELLS_AT_ONCE)) + 1, len(sizes)]
        return [cls(offsets[2 * a : 2 * b + 1], int(ends[b] - ends[a])) for a, b in pairwise(cuts)]


def wordnet_relations(triangles: Triangles, bags: Bags, senses: SenseRows) -> np.ndarray:
    """Call equal words and synonyms alike, and antonyms opposed, unless just one is negated."""
    longest = int(np.diff(triangles.offsets[::2]).max(initial=0))
    cells = np.empty(triangles.cell_count, np.uint8)
    holders = Multimap.with_room(longest * MOST_SYNSETS)
    square = np.empty((longest, longest), np.uint8)
    _relations(triangles.offsets, bags, senses.synsets, senses.antonyms, holders, square, cells)
    return cells


def vector_similarities(
    triangles: Triangles, words: np.ndarray, rows: np.ndarray, vectors: WordVectors
) -> np.ndarray:
    """Compute S3 or S4. `rows` has each token's row in `vectors`."""
    cells = np.empty(triangles.cell_count, np.float32)
    _vector_similarities(triangles.offsets, words, rows, vectors, cells)
    return cells


def polarized_soft_cardinalities(
    triangles: Triangles, cells: np.ndarray, softness: float
) -> np.ndarray:
    """Return |A|, |B| and |A ∪ B| for each pair. This overwrites `cells`."""
    longest = int(np.diff(triangles.offsets[::2]).max(initial=0))
    out = np.empty((len(triangles.offsets) // 2, 3))
    sums = np.empty((longest, 2), _SUMS)
    _cardinalities(triangles.offsets, cells, np.float32(softness), sums, out)
    return out


@vector_kernel
def wrap(
    cells: np.ndarray, relations: np.ndarray, opposite: np.float32, negated: np.float32
) -> None:
    """Turn S into Ŝ."""
    for cell in range(len(cells)):
        relation, similarity = relations[cell], cells[cell]
        similarity = negated * similarity if relation == HALF_NEGATED else similarity
        similarity = opposite if relation == OPPOSED else similarity
        cells[cell] = np.float32(1) if relation == ALIKE else similarity


@kernel
def _relations(
    offsets: np.ndarray,
    bags: Bags,
    synsets: Ragged,
    antonyms: Ragged,
    holders: Multimap,
    square: np.ndarray,
    out: np.ndarray,
) -> None:
    cell = 0
    for first in range(0, len(offsets) - 1, 2):
        words = bags.tokens.words[offsets[first] : offsets[first + 2]]
        negated = bags.negated[offsets[first] : offsets[first + 2]]
        relate(synsets, antonyms, words, holders, square)
        for i in range(len(words)):
            for j in range(i):
                relation, one_negated = square[i, j] | square[j, i], negated[i] != negated[j]
                if relation & SYNONYMS or words[i] == words[j]:
                    out[cell] = OPPOSED if one_negated else ALIKE
                elif relation & ANTONYMS:
                    out[cell] = ALIKE if one_negated else OPPOSED
                else:
                    out[cell] = HALF_NEGATED if one_negated else UNRELATED
                cell += 1


@vector_kernel
def _vector_similarities(
    offsets: np.ndarray, words: np.ndarray, rows: np.ndarray, vectors: WordVectors, out: np.ndarray
) -> None:
    cell = 0
    for first in range(0, len(offsets) - 1, 2):
        for i in range(offsets[first], offsets[first + 2]):
            for j in range(offsets[first], i):
                similarity = cosine(vectors, rows[i], rows[j])
                out[cell] = np.float32(1) if words[i] == words[j] else similarity
                cell += 1


@inline
def _signed_power(similarity: np.float32, softness: np.float32) -> np.float32:
    power = exp2(softness * log2(max(abs(similarity), np.float32(1e-30))))
    return np.copysign(power, similarity) if similarity != 0 else np.float32(0)


@inline
def _contribution(positive: float, negative: float) -> float:
    """Return a word's term of |A|. Its similarity to itself is the 1 in the divisor."""
    return (2 - 1 / (1 + negative)) / (1 + positive)


@vector_kernel
def _cardinalities(
    offsets: np.ndarray, cells: np.ndarray, softness: np.float32, sums: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out`. `sums[i]` gets word i's Σ pos and Σ neg, over its own bag and the other."""
    for cell in range(len(cells)):
        cells[cell] = _signed_power(cells[cell], softness)
    cell, zero = 0, np.float32(0)
    for pair in range(len(out)):
        first, middle, last = pair_bounds(offsets, pair)
        size_a, size = middle - first, last - first
        for i in range(size):
            own_start = size_a if i >= size_a else 0
            for bag, start, end in ((_OTHER_BAG, 0, own_start), (_OWN_BAG, own_start, i)):
                row_positive = row_negative = zero
                for j in range(start, end):
                    positive, negative = max(cells[cell], zero), max(-cells[cell], zero)
                    sums[j, bag].positive += positive
                    sums[j, bag].negative += negative
                    row_positive += positive
                    row_negative += negative
                    cell += 1
                sums[i, bag].positive, sums[i, bag].negative = row_positive, row_negative
        out[pair] = 0
        for i in range(size):
            own, other = sums[i, _OWN_BAG], sums[i, _OTHER_BAG]
            out[pair, _A if i < size_a else _B] += _contribution(own.positive, own.negative)
            positive, negative = own.positive + other.positive, own.negative + other.negative
            out[pair, _UNION] += _contribution(positive, negative)
