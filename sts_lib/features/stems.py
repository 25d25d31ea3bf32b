"""Porter stems, and the string similarities S1 and S2 between them (Jimenez §3.1).

Both are bit-parallel. One stem is spread into a table that gives, for each character, the bit mask
of its positions; every other stem is then compared with it in one pass.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import int64, kernel, step
from sts_lib.compiled.arrays import all_grown
from sts_lib.compiled.simd import count_bits, lowest_bit
from sts_lib.lexicon.strings import Strings
from sts_lib.text.characters import decode
from sts_lib.text.porter import stem
from sts_lib.text.vocabulary import Vocabulary

LONGEST_WORD = 32
"""Characters. A longer word is cut to this before it is stemmed."""
_BOOST_THRESHOLD_TENTHS, _PREFIX_SCALE, _LONGEST_PREFIX = 7, 0.1, 4


class Stems(NamedTuple):
    letters: np.ndarray
    facts: np.ndarray  # columns below


LENGTH, KEY, _TRIGRAMS, _TETRAGRAMS, _SKETCH = range(5)
"""KEY is a hash of the stem. The next two mark where each distinct q-gram first starts, and
_SKETCH has one bit for each trigram, so that most stems are seen to share none at a glance."""


def position_table() -> np.ndarray:
    """Scratch for `spread`."""
    return np.zeros(1 << 16, np.uint32)


class StemRows:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._stems = Stems(np.empty((0, LONGEST_WORD), np.uint16), np.empty((0, 5), np.int64))
        self._filled = 0

    def update(self) -> Stems:
        count = self._vocabulary.word_count
        self._stems = all_grown(self._stems, count)
        _stem_words(self._vocabulary.words, self._filled, count, self._stems)
        self._filled = count
        return self._stems


@step
def _first_occurrences(letters: np.ndarray, length: int) -> tuple[int, int]:
    repeated_trigrams = repeated_tetragrams = 0
    for start in range(1, length - 2):
        for earlier in range(start):
            if (
                letters[earlier] == letters[start]
                and letters[earlier + 1] == letters[start + 1]
                and letters[earlier + 2] == letters[start + 2]
            ):
                repeated_trigrams |= 1 << start
                if start + 3 < length and letters[earlier + 3] == letters[start + 3]:
                    repeated_tetragrams |= 1 << start
    everywhere = (1 << length) - 1
    return everywhere >> 2 & ~repeated_trigrams, everywhere >> 3 & ~repeated_tetragrams


@step
def stem_key(data: np.ndarray, start: int, end: int, letters: np.ndarray) -> tuple[int, int]:
    """Write the stem of a word in UTF-8 to `letters`, and return its hash and length."""
    length = 0
    while start < end and length < LONGEST_WORD:
        code, size = decode(data, start)
        letters[length] = code & 0xFFFF
        start, length = start + size, length + 1
    length = stem(letters, length)
    key = 0
    for k in range(length):
        key = (key + letters[k]) * 0x2545F4914F6CDD1D
    return key, length


@kernel
def _stem_words(words: Strings, first: int, count: int, out: Stems) -> None:
    for word in range(first, count):
        letters, facts = out.letters[word], out.facts[word]
        start, end = int64(words.offsets[word]), int64(words.offsets[word + 1])
        facts[KEY], facts[LENGTH] = stem_key(words.data, start, end, letters)
        facts[_TRIGRAMS], facts[_TETRAGRAMS] = _first_occurrences(letters, facts[LENGTH])
        facts[_SKETCH] = 0
        for k in range(facts[LENGTH] - 2):
            facts[_SKETCH] |= 1 << (49 * letters[k] + 7 * letters[k + 1] + letters[k + 2]) % 61


@step
def spread(stems: Stems, x: int, positions: np.ndarray) -> None:
    for k in range(stems.facts[x, LENGTH]):
        positions[stems.letters[x, k]] |= 1 << k


@step
def unspread(stems: Stems, x: int, positions: np.ndarray) -> None:
    for k in range(stems.facts[x, LENGTH]):
        positions[stems.letters[x, k]] = 0


@step
def qgram_cosine(stems: Stems, x: int, y: int, positions: np.ndarray) -> float:
    """S1 = |x ∩ y| / √(|x|·|y|) over the sets of 3- and 4-grams. `positions` holds x, spread.

    A stem under three letters is its own only q-gram.
    """
    if stems.facts[x, KEY] == stems.facts[y, KEY]:
        return 1.0
    if stems.facts[x, _SKETCH] & stems.facts[y, _SKETCH] == 0:
        return 0.0
    trigrams = tetragrams = ends_1 = ends_2 = ends_3 = 0
    for k in range(stems.facts[y, LENGTH]):
        here = int64(positions[stems.letters[y, k]])
        tetragrams |= ends_3 << 1 & here
        ends_1, ends_2, ends_3 = here, ends_1 << 1 & here, ends_2 << 1 & here
        trigrams |= ends_3
    if trigrams == 0:
        return 0.0
    fx, fy = stems.facts[x], stems.facts[y]
    shared = count_bits(trigrams >> 2 & fx[_TRIGRAMS]) + count_bits(
        tetragrams >> 3 & fx[_TETRAGRAMS]
    )
    size_x = count_bits(fx[_TRIGRAMS]) + count_bits(fx[_TETRAGRAMS])
    size_y = count_bits(fy[_TRIGRAMS]) + count_bits(fy[_TETRAGRAMS])
    return shared / np.sqrt(size_x * size_y)


@step
def jaro_winkler(stems: Stems, x: int, y: int, positions: np.ndarray) -> float:
    """S2, with transpositions halved and a prefix of at most four. `positions` holds x, spread."""
    length_x, length_y = stems.facts[x, LENGTH], stems.facts[y, LENGTH]
    if stems.facts[x, KEY] == stems.facts[y, KEY]:
        return 1.0
    reach = max((max(length_x, length_y) >> 1) - 1, 0)
    window = (2 << 2 * reach) - 1
    matched_x = matched_y = 0
    for k in range(length_y):
        free = positions[stems.letters[y, k]] & (window << k >> reach) & ~matched_x
        matched_x |= free & -free
        matched_y |= int64(free != 0) << k
    matches = count_bits(matched_x)
    out_of_order = 0
    for _ in range(matches if matches > 1 else 0):
        out_of_order += (
            stems.letters[x, lowest_bit(matched_x)] != stems.letters[y, lowest_bit(matched_y)]
        )
        matched_x &= matched_x - 1
        matched_y &= matched_y - 1
    # As a fraction of integers, since some stems score exactly the boost threshold.
    numerator = (
        matches * matches * (length_x + length_y)
        + (matches - (out_of_order >> 1)) * length_x * length_y
    )
    denominator = 3 * max(matches, 1) * length_x * length_y
    jaro = numerator / denominator
    if 10 * numerator < _BOOST_THRESHOLD_TENTHS * denominator:
        return jaro
    prefix, longest = 0, min(length_x, length_y, _LONGEST_PREFIX)
    while prefix < longest and stems.letters[x, prefix] == stems.letters[y, prefix]:
        prefix += 1
    return jaro + prefix * _PREFIX_SCALE * (1 - jaro)
