"""What a filter needs to know of a pair besides its score: its lengths, and its key."""

import unicodedata
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.text.characters import decode, is_alphanumeric, plain_character
from sts_lib.text.pairs import Pairs
from sts_lib.text.tokenizer import Texts

_SPACE, _MINUS, _ZERO, _NINE = b" -09"
# Currency, mathematical and other signs are no punctuation. The common ones lie below 0x2C00.
_IS_SYMBOL = np.array(
    [unicodedata.category(x) in ("Sc", "Sm", "So") or x in "%#" for x in map(chr, range(0x2C00))]
)
# Two hashes with unrelated odd multipliers. With one, a billion pairs would collide at times.
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93], np.uint64)
_HALF = np.uint64(32)


class Outline(NamedTuple):
    """A row an input row, which is zeros where that has a problem."""

    words: np.ndarray
    """For the two sides, in either order: the runs between spaces that hold a letter or digit."""
    keys: np.ndarray
    """128 bits, equal for pairs that differ only in order, case, accents, spacing or punctuation.

    Symbols count, as do a minus sign and a break between two digits: 1.5 is neither 15 nor -1.5.
    """

    @classmethod
    def of(cls, pairs: Pairs) -> Self:
        count = len(pairs.texts.starts)
        words, hashes = np.empty(count, np.int64), np.empty((count, 2), np.uint64)
        _outline(pairs.texts, words, hashes)
        hashes = mixed(hashes)  # before they are added, which forgets the sides' order
        outline = cls(*np.zeros((2, len(pairs.problems), 2), np.int64))
        outline.words[pairs.problems == 0] = words.reshape(-1, 2)
        outline.keys[pairs.problems == 0] = (hashes[::2] + hashes[1::2]).view(np.int64)
        return outline


def mixed(values: np.ndarray) -> np.ndarray:
    """A one-to-one scrambling of 64-bit integers."""
    for multiplier in (*_MULTIPLIERS, *_MULTIPLIERS):
        values = (values ^ values >> _HALF) * multiplier
    return values


@kernel
def _outline(texts: Texts, words: np.ndarray, hashes: np.ndarray) -> None:
    for text in range(len(words)):
        at, count, in_word = texts.starts[text], 0, False
        after_digit, after_break = False, True
        first, second = _MULTIPLIERS[1], _MULTIPLIERS[0]
        while at < texts.ends[text]:
            code, size = decode(texts.data, at)
            at += size
            if is_alphanumeric(code):
                count += not in_word
                in_word = True
            elif code == _MINUS and after_break and at < texts.ends[text]:
                if not _ZERO <= texts.data[at] <= _NINE:
                    continue
            elif code >= len(_IS_SYMBOL) or not _IS_SYMBOL[code]:
                in_word &= code > _SPACE
                after_break = True
                continue
            is_digit = _ZERO <= code <= _NINE
            value = np.uint64(
                plain_character(code) << 1 | (is_digit and after_digit and after_break)
            )
            first, second = (first ^ value) * _MULTIPLIERS[0], (second ^ value) * _MULTIPLIERS[1]
            first, second = first ^ first >> _HALF, second ^ second >> _HALF
            after_digit, after_break = is_digit, False
        words[text] = count
        hashes[text, 0], hashes[text, 1] = first, second
