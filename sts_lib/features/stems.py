"""Finds each word's Porter stem, and its q-grams."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.english.porter import stem
from sts_lib.lexicon.strings import MIXER, Strings, bytes_of, common_start
from sts_lib.text.characters import decode
from sts_lib.text.vocabulary import Vocabulary, WordRows

LONGEST_WORD = 32
"""A longer word is cut to this many characters before it is stemmed."""


class Stems(NamedTuple):
    letters: np.ndarray
    facts: np.ndarray  # columns below


LENGTH, TRIGRAMS, TETRAGRAMS = range(3)
"""The last two are bit masks of where each distinct q-gram first starts."""


def stem_rows(vocabulary: Vocabulary) -> WordRows[Stems]:
    no_stems = Stems(np.empty((0, LONGEST_WORD), np.uint16), np.empty((0, 3), np.int64))
    return WordRows(vocabulary, _stem_words, no_stems)


@inline
def _first_occurrences(letters: np.ndarray, length: int) -> tuple[int, int]:
    repeated_trigrams = repeated_tetragrams = 0
    for start in range(1, length - 2):
        for earlier in range(start):
            shared = common_start(letters[earlier:length], letters[start:length])
            if shared >= 3:
                repeated_trigrams |= 1 << start
            if shared >= 4:
                repeated_tetragrams |= 1 << start
    everywhere = (1 << length) - 1
    return everywhere >> 2 & ~repeated_trigrams, everywhere >> 3 & ~repeated_tetragrams


@inline
def stem_key(word: np.ndarray, letters: np.ndarray) -> tuple[int, int]:
    """Write the stem of a word in UTF-8 to `letters`, and return its hash and length."""
    at = length = 0
    while at < len(word) and length < LONGEST_WORD:
        code, size = decode(word, at)
        letters[length] = code & 0xFFFF
        at, length = at + size, length + 1
    length = stem(letters, length)
    key = uint64(0)
    for k in range(length):
        key = (key + uint64(letters[k])) * MIXER
    return int64(key), length


@kernel
def _stem_words(words: Strings, first: int, count: int, out: Stems) -> None:
    for word in range(first, count):
        letters, facts = out.letters[word], out.facts[word]
        _, facts[LENGTH] = stem_key(bytes_of(words, word), letters)
        facts[TRIGRAMS], facts[TETRAGRAMS] = _first_occurrences(letters, facts[LENGTH])
