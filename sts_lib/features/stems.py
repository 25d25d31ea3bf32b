"""Each word's Porter stem, and its q-grams."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.compiled.arrays import all_grown
from sts_lib.english.porter import stem
from sts_lib.lexicon.strings import MIXER, Strings
from sts_lib.text.characters import decode
from sts_lib.text.vocabulary import Vocabulary

LONGEST_WORD = 32
"""Characters. A longer word is cut to this before it is stemmed."""


class Stems(NamedTuple):
    letters: np.ndarray
    facts: np.ndarray  # columns below


LENGTH, TRIGRAMS, TETRAGRAMS = range(3)
"""The last two are bit masks of where each distinct q-gram first starts."""


class StemRows:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._stems = Stems(np.empty((0, LONGEST_WORD), np.uint16), np.empty((0, 3), np.int64))
        self._filled = 0

    def update(self) -> Stems:
        count = self._vocabulary.word_count
        self._stems = all_grown(self._stems, count)
        _stem_words(self._vocabulary.words, self._filled, count, self._stems)
        self._filled = count
        return self._stems


@inline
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


@inline
def stem_key(data: np.ndarray, start: int, end: int, letters: np.ndarray) -> tuple[int, int]:
    """Write the stem of a word in UTF-8 to `letters`, and return its hash and length."""
    length = 0
    while start < end and length < LONGEST_WORD:
        code, size = decode(data, start)
        letters[length] = code & 0xFFFF
        start, length = start + size, length + 1
    length = stem(letters, length)
    key = uint64(0)
    for k in range(length):
        key = (key + uint64(letters[k])) * MIXER
    return int64(key), length


@kernel
def _stem_words(words: Strings, first: int, count: int, out: Stems) -> None:
    for word in range(first, count):
        letters, facts = out.letters[word], out.facts[word]
        start, end = int64(words.offsets[word]), int64(words.offsets[word + 1])
        facts[LENGTH] = stem_key(words.data, start, end, letters)[1]
        facts[TRIGRAMS], facts[TETRAGRAMS] = _first_occurrences(letters, facts[LENGTH])
