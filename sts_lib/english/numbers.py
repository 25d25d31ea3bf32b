"""The values of numbers, whether in digits or in words."""

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import grown
from sts_lib.english.words import CARDINALS, MULTIPLES, ORDINALS
from sts_lib.lexicon.strings import Strings, hash_of
from sts_lib.text.characters import is_digit
from sts_lib.text.vocabulary import Vocabulary

_ZERO, _COMMA, _STOP, _MINUS, _K, _B, _N = b"0,.-kbn"
LARGEST = 1e30
"""Values stop growing here. A date, time or range has a value beyond it, which only it equals."""


class NumberRows:
    """Each word's value, or NaN: 1,200 and 3.5, 5th, 15km and 2bn, fifteen and million."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._values = np.empty(0)
        self._filled = 0
        spelled = CARDINALS | ORDINALS | MULTIPLES
        ids = vocabulary.ids(spelled)
        self.update()[ids] = list(spelled.values())

    def update(self) -> np.ndarray:
        count = self._vocabulary.word_count
        self._values = grown(self._values, count)
        _parse_words(self._vocabulary.words, self._filled, count, self._values)
        self._filled = count
        return self._values


@inline
def _parse(data: np.ndarray, start: int, end: int) -> float:
    at = start + (end - start > 1 and data[start] == _MINUS)
    sign = -1.0 if at > start else 1.0
    if not (is_digit(data[at]) or (data[at] == _STOP and at + 1 < end and is_digit(data[at + 1]))):
        return np.nan
    value, divisor, in_fraction = 0.0, 1.0, False
    while at < end:
        if is_digit(data[at]):
            value = min(10 * value + (data[at] - _ZERO), LARGEST)
            divisor = min(divisor * (10 if in_fraction else 1), LARGEST)
        elif data[at] == _STOP and not in_fraction:
            in_fraction = True
        elif data[at] != _COMMA:
            break
        at += 1
    for rest in range(at, end):
        if is_digit(data[rest]):
            return LARGEST * (2 + hash_of(data, start, end))
    if at + 1 == end and data[at] == _K:
        value *= 1e3
    elif at + 2 == end and data[at] == _B and data[at + 1] == _N:
        value *= 1e9
    return sign * value / divisor


@kernel
def _parse_words(words: Strings, first: int, count: int, out: np.ndarray) -> None:
    for word in range(first, count):
        out[word] = _parse(words.data, int64(words.offsets[word]), int64(words.offsets[word + 1]))


@inline
def joined_number(total: float, last: float, value: float) -> float:
    """What a number word makes of the number before it, or NaN if it starts a new one.

    `last` is the word before it. Twenty five, two hundred five and 1.5 million are each one number.
    """
    if value in (1e2, 1e3, 1e6, 1e9, 1e12) and total > 0 and total < LARGEST:
        part = total % (1e3 if value > 1e2 else 1e2) if total > value else total
        return np.rint(total - part + part * value) if part > 0 else np.nan
    if (last in (1e2, 1e3, 1e6, 1e9) and 0 < value < min(last, 1e3)) or (
        last % 10 == 0 and 20 <= last <= 90 and 0 < value < 10
    ):
        return total + value
    return np.nan
