"""Works out the values of numbers, whether in digits or in words."""

import numpy as np

from sts_lib.compiled import inline, kernel
from sts_lib.english.words import CARDINALS, MULTIPLES, ORDINALS
from sts_lib.lexicon.strings import Strings, bytes_of, hash_of
from sts_lib.text.characters import is_digit
from sts_lib.text.vocabulary import Vocabulary, WordRows

_ZERO, _COMMA, _STOP, _MINUS, _K, _B, _N = b"0,.-kbn"
LARGEST = 1e30
"""Values stop growing here. A date, time or range has a value beyond it, which only it equals."""


def number_rows(vocabulary: Vocabulary) -> WordRows[np.ndarray]:
    """Keep each word's value, or NaN. Numbers are like 1,200, 3.5, 5th, 15km, 2bn and fifteen."""
    spelled = CARDINALS | ORDINALS | MULTIPLES
    ids, numbers = vocabulary.ids(spelled), WordRows(vocabulary, _parse_words, np.empty(0))
    numbers.update()[ids] = list(spelled.values())
    return numbers


@inline
def _parse(data: np.ndarray) -> float:
    end = len(data)
    at, sign = (1, -1.0) if end > 1 and data[0] == _MINUS else (0, 1.0)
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
            return LARGEST * (2 + hash_of(data))
    if at + 1 == end and data[at] == _K:
        value *= 1e3
    elif at + 2 == end and data[at] == _B and data[at + 1] == _N:
        value *= 1e9
    return sign * value / divisor


@kernel
def _parse_words(words: Strings, first: int, count: int, out: np.ndarray) -> None:
    for word in range(first, count):
        out[word] = _parse(bytes_of(words, word))


@inline
def joined_number(total: float, last: float, value: float) -> float:
    """Return what a number word makes of the number before it, or NaN if it starts a new one.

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
