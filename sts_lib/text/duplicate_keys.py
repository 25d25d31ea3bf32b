"""Makes keys that are equal for pairs, or for texts, that are duplicates of each other."""

import unicodedata

import numpy as np
import pyarrow as pa

from sts_lib.compiled import inline, kernel
from sts_lib.text.characters import decode, is_alphanumeric, is_digit, plain_character
from sts_lib.text.pairs import Pairs, raw_texts
from sts_lib.text.tokenizer import Texts

_SPACE, _MINUS, _POINT = b" -."
_CATEGORIES = np.array([unicodedata.category(chr(code)) for code in range(0x10000)])
_IS_CURRENCY = _CATEGORIES == "Sc"
# Symbols are no punctuation, and the vowel signs of Indic scripts and Thai are no accents.
_IS_SIGN = np.isin(_CATEGORIES, ("Sc", "Sm", "So", "Mn", "Mc"))
_IS_SIGN[list(b"%#")] = True
_IS_SIGN[0x300:0x370] = _IS_SIGN[0xFE00:0xFE10] = False  # accents, and variation selectors
# Two hashes with unrelated odd multipliers. With one, a billion pairs would collide at times.
_FIRST, _SECOND = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_FIRST_HASH, _SECOND_HASH = range(2)
_HALF = np.uint64(32)


def duplicate_keys(pairs: Pairs) -> np.ndarray:
    """Return two 64-bit integers an input row, or zeros where the row has a problem.

    They are equal for pairs that differ only in order, case, accents, spacing or punctuation.
    Symbols and vowel signs count. So do a number's minus sign and leading point, and a break
    between two digits: 1.5 is neither 15 nor -1.5, and .5 is not 5.
    """
    hashes = np.empty((len(pairs.texts.starts), 2), np.uint64)
    _hash_texts(pairs.texts, hashes)
    hashes = mixed(hashes)  # before they are added, which forgets the sides' order
    keys = np.zeros((len(pairs.problems), 2), np.int64)
    keys[pairs.problems == 0] = (hashes[::2] + hashes[1::2]).view(np.int64)
    return keys


def exact_keys(column: pa.ChunkedArray) -> np.ndarray:
    """Return two 64-bit integers a text of a `text_column`, equal for the very same bytes."""
    hashes = np.empty((len(column), 2), np.uint64)
    _, texts = raw_texts(column)
    _hash_bytes(texts, hashes)
    return mixed(hashes).view(np.int64)


def mixed(values: np.ndarray) -> np.ndarray:
    """Scramble 64-bit integers, one to one."""
    for multiplier in (_FIRST, _SECOND, _FIRST, _SECOND):
        values = (values ^ values >> _HALF) * multiplier
    return values


@inline
def _is_currency(code: int) -> bool:
    return code < len(_IS_CURRENCY) and _IS_CURRENCY[code]


@inline
def _starts_amount(data: np.ndarray, at: int, end: int) -> bool:
    """Say whether a digit comes next, perhaps after a currency sign and a point."""
    sign = at + 1 if at < end and data[at] == _SPACE else at  # Normalising sets £ and € apart.
    if sign < end:
        code, size = decode(data, sign)
        if _is_currency(code) and (sign == at or size > 1):
            at = sign + size
            while at < end and data[at] == _SPACE:
                at += 1
    if at < end and data[at] == _POINT:
        at += 1
    return at < end and is_digit(data[at])


@inline
def _hash_on(state: np.uint64, value: np.uint64, multiplier: np.uint64) -> np.uint64:
    state = (state ^ value) * multiplier
    return state ^ state >> _HALF


@kernel
def _hash_bytes(texts: Texts, hashes: np.ndarray) -> None:
    for text in range(len(hashes)):
        first, second = _SECOND, _FIRST
        for at in range(texts.starts[text], texts.ends[text]):
            value = np.uint64(texts.data[at])
            first, second = _hash_on(first, value, _FIRST), _hash_on(second, value, _SECOND)
        hashes[text, _FIRST_HASH], hashes[text, _SECOND_HASH] = first, second


@kernel
def _hash_texts(texts: Texts, hashes: np.ndarray) -> None:
    for text in range(len(hashes)):
        at, end = texts.starts[text], texts.ends[text]
        after_digit, after_break, previous = False, True, _SPACE
        first, second = _SECOND, _FIRST
        while at < end:
            code, size = decode(texts.data, at)
            at += size
            may_start_number = after_break or _is_currency(previous)
            if code == _MINUS:
                counts = may_start_number and _starts_amount(texts.data, at, end)
            elif code == _POINT:
                may_lead = (may_start_number or previous == _MINUS) and previous != _POINT
                counts = may_lead and at < end and is_digit(texts.data[at])
            else:
                counts = is_alphanumeric(code) or _IS_SIGN[code]
            previous = code
            if not counts:
                after_break = True
                continue
            parts_digits = is_digit(code) and after_digit and after_break
            value = np.uint64(plain_character(code) << 1 | parts_digits)
            first, second = _hash_on(first, value, _FIRST), _hash_on(second, value, _SECOND)
            after_digit, after_break = is_digit(code), False
        hashes[text, _FIRST_HASH], hashes[text, _SECOND_HASH] = first, second
