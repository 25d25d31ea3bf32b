"""Letters as words, and words as couples.

A word's stem is its first five letters, which serves in any language. In a script with no spaces,
a word is an ideograph, or three other characters in a row. A couple is two telling words that are
near each other, in either order. A rewording keeps some couples, and other texts seldom have one.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.compiled.simd import load_word
from sts_lib.leaks.letters import PARTS_WORDS, UNSPACED, Letters
from sts_lib.leaks.lookup import hash_of, slot_of
from sts_lib.text.characters import is_digit

STEM = 5
_DIGITS, _UNSPACED_STEM = 8, 3
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_NEIGHBOURS = 3
"""How many of the telling words before it a word is coupled with."""
_TELLING_WEIGHT = 1.2


class Words(NamedTuple):
    """Text i has the words from `offsets[i]` up to `offsets[i + 1] - 1`, which stands for END."""

    offsets: np.ndarray
    firsts: np.ndarray  # by word: its first letter
    terms: np.ndarray  # by word: the number of its stem, or 0 for one that no item has


class Couples(NamedTuple):
    hashes: np.ndarray
    words: np.ndarray  # the later of the two


def words_of(letters: Letters, terms: np.ndarray) -> Words:
    """A stem's hash is a place in `terms`."""
    firsts, numbers = (np.empty(letters.offsets[-1], np.int32) for _ in range(2))
    words = Words(np.empty_like(letters.offsets), firsts, numbers)
    _cut(letters, terms, words)
    return Words(words.offsets, firsts[: words.offsets[-1]], numbers[: words.offsets[-1]])


def couples_of(words: Words, weights: np.ndarray) -> Couples:
    room = _NEIGHBOURS * len(words.terms) + 1
    out = Couples(np.empty(room, np.uint64), np.empty(room, np.int32))
    count = _couple(words, weights, np.empty(len(words.terms), np.int32), out)
    return Couples(out.hashes[:count], out.words[:count])


@inline
def _stem(letters: Letters, first: int, stop: int, end: int) -> int:
    """Of the word from `first` up to `stop`, in a text that goes up to `end`."""
    length = min(stop - first, _DIGITS if is_digit(letters.codes[first]) else STEM)
    length = min(_UNSPACED_STEM, end - first) if letters.gaps[first] & UNSPACED else length
    return int64(uint64(load_word(letters.codes, first)) & _FIRST_BYTES[length])


@kernel
def _cut(letters: Letters, terms: np.ndarray, out: Words) -> None:
    count = out.offsets[0] = 0
    for text in range(len(letters.offsets) - 1):
        end = letters.offsets[text + 1] - 1
        for at in range(letters.offsets[text], end):
            out.firsts[count] = at
            count += letters.gaps[at] & PARTS_WORDS != 0
        out.firsts[count], out.terms[count] = end, 0
        for word in range(out.offsets[text], count):
            stem = _stem(letters, int64(out.firsts[word]), int64(out.firsts[word + 1]), end)
            out.terms[word] = terms[slot_of(hash_of(0, stem), len(terms))]
        count = out.offsets[text + 1] = count + 1


@kernel
def _couple(words: Words, weights: np.ndarray, telling: np.ndarray, out: Couples) -> int:
    count = 0
    for text in range(len(words.offsets) - 1):
        found = 0
        for word in range(words.offsets[text], words.offsets[text + 1]):
            telling[found] = word
            found += weights[words.terms[word]] > _TELLING_WEIGHT
        for k in range(1, found):
            term = words.terms[telling[k]]
            for earlier in range(max(k - _NEIGHBOURS, 0), k):
                other = words.terms[telling[earlier]]
                out.hashes[count] = hash_of(min(term, other), max(term, other))
                out.words[count] = telling[k]
                count += term != other
    return count
