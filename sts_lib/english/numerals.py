"""Works out what each word can mean in a quantity: 17:45, 2024-03-05, 3-9, 5kg, B4, third, km."""

from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.english import units
from sts_lib.english.numbers import LARGEST
from sts_lib.lexicon.strings import ABSENT, Strings, bytes_of, find, hash_of
from sts_lib.text.characters import is_digit
from sts_lib.text.vocabulary import Vocabulary, WordRows

# A word's shape. Each but the first may start a quantity.
NO_NUMERAL, DIGITS, SPELLED, ORDINAL, FRACTION, FRACTION_WORD, RANGE = range(7)
DATE, TIME_OF_DAY, CLOCK_WORD, MONTH_WORD, DECADE_WORD, IDENTIFIER, UNIT_WORD = range(7, 14)
NO_UNIT = 0

NUMERAL = np.dtype(
    [
        ("first", np.float64),
        ("second", np.float64),
        ("third", np.float64),
        ("code", np.float64),  # a hash of the text, for a version or an identifier
        ("unit", np.int32),  # the unit that is written on to the digits
        ("decimals", np.int16),
        ("is_open", np.int8),  # as 5+ is
        ("mark", np.uint8),  # the byte between its numbers
    ]
)
UNIT = np.dtype(
    [(name, np.int64 if "dimension" in name else np.float64) for name in units.Unit._fields]
)
UNIT_TABLE = np.array([(units.NO_DIMENSION, 1, 0, 0, 0), *units.UNITS.values()], UNIT)
_ZERO, _COMMA, _STOP, _HYPHEN, _PLUS, _SLASH, _COLON, _V, _X, _H = b"0,.-+/:vxh"
_ORDINAL_ENDINGS = tuple(int.from_bytes(ending) for ending in (b"st", b"nd", b"rd", b"th"))
_SHORTEST_UNIT_WORD = 3
_SERIAL_DIGITS = 12
"""So many digits in a row are compared as text, since a float would round them."""


class Numerals(NamedTuple):
    """Each array has an item for each word."""

    shapes: np.ndarray
    parts: np.ndarray  # NUMERAL, where there is a shape
    cues: np.ndarray
    unit_of: np.ndarray  # its row in UNIT_TABLE


def cue(name: str) -> int:
    return 1 << list(units.CUES).index(name)


def numeral_rows(vocabulary: Vocabulary) -> WordRows[Numerals]:
    listed: dict[int, Any] = {
        UNIT_WORD: {name: 1 for name in units.UNITS if len(name) >= _SHORTEST_UNIT_WORD},
        SPELLED: units.NUMBER_WORDS,
        ORDINAL: units.ORDINAL_WORDS,
        FRACTION_WORD: units.FRACTION_WORDS,
        CLOCK_WORD: units.CLOCK_WORDS,
        DECADE_WORD: units.DECADE_WORDS,
        MONTH_WORD: units.MONTH_WORDS,
    }
    ids = {shape: vocabulary.ids(words) for shape, words in listed.items()}
    unit_ids = vocabulary.ids(units.UNITS)
    cues = vocabulary.classes({cue(name): words.split() for name, words in units.CUES.items()})
    unparsed = Numerals(np.empty(0, np.uint8), np.empty(0, NUMERAL), cues, np.zeros_like(cues))
    unparsed.unit_of[unit_ids] = 1 + np.arange(len(unit_ids))
    numerals = WordRows(vocabulary, _parse_words, unparsed)
    rows = numerals.update()
    for shape, values in listed.items():
        rows.shapes[ids[shape]], rows.parts["first"][ids[shape]] = shape, list(values.values())
    return numerals


@inline
def _whole_number(data: np.ndarray, at: int, end: int) -> tuple[float, int]:
    value = 0.0
    while at < end and is_digit(data[at]):
        value = min(10 * value + (data[at] - _ZERO), LARGEST)
        at += 1
    return value, at


@inline
def _goes_on(data: np.ndarray, at: int, end: int) -> int:
    """Return the mark at `at` if a digit follows it, or else 0."""
    return int64(data[at]) if at + 1 < end and is_digit(data[at + 1]) else 0


@inline
def _number(data: np.ndarray, at: int, end: int) -> tuple[float, int, int]:
    """Return a number's value, end and count of decimals. 1,200 and 1.000.000 have no decimals."""
    value, at = _whole_number(data, at, end)
    grouped_by = 0
    while _goes_on(data, at, end) in (_COMMA, _STOP):
        mark = int64(data[at])
        group, after = _whole_number(data, at + 1, end)
        digits, again = after - at - 1, _goes_on(data, after, end) == mark
        if mark == _COMMA:
            is_group = digits == 3 or (digits == 2 and again)
        else:
            is_group = digits == 3 and (
                grouped_by == _STOP or _goes_on(data, after, end) in (_COMMA, _STOP)
            )
        if not is_group:
            if again:
                break
            return value + group / 10.0 ** min(digits, 30), after, digits
        value, at, grouped_by = min(value * 10.0**digits + group, LARGEST), after, mark
    return value, at, 0


@inline
def _shape(numeral: Any, count: int, mark: int, second_digits: int) -> int:
    """Return the shape of `count` numbers with `mark` between them."""
    first, second = numeral.first, numeral.second
    if count == 1:
        return DIGITS
    if mark in (_COLON, _H) and first <= 24 and second < 60 and second_digits == 2:
        return TIME_OF_DAY
    if count == 3 and mark != _X:
        has_year = max(first, numeral.third) >= 1000 or mark != _STOP
        return DATE if has_year and second <= 31 and min(first, numeral.third) <= 31 else IDENTIFIER
    if mark == _SLASH and 0 < first < second and (second <= 10 or second in (16.0, 100.0)):
        return FRACTION
    return IDENTIFIER if count == 3 or mark == _STOP else RANGE


@inline
def _parse(words: Strings, word: int, unit_of: np.ndarray, numeral: Any) -> int:
    """Fill `numeral` from a word that holds a digit, and return its shape."""
    data, start, end = words.data, int64(words.offsets[word]), int64(words.offsets[word + 1])
    is_version = data[start] == _V and is_digit(data[start + 1])
    numeral.code = hash_of(data[start + 1 : end] if is_version else data[start:end])
    numeral.second = numeral.third = 0.0
    numeral.unit = NO_UNIT
    at = start + 1 if data[start] in (_HYPHEN, _PLUS) else start
    starts_with_number = is_digit(data[at]) or _goes_on(data, at, end) == _STOP
    while not starts_with_number and not is_digit(data[at]):
        at += 1
    count = mark = second_digits = 0
    while True:
        value, after, decimals = _number(data, at, end)
        if count == 0:
            numeral.first, numeral.decimals = -value if data[start] == _HYPHEN else value, decimals
        elif count == 1:
            numeral.second, second_digits = value, after - at
        else:
            numeral.third = value
        count, following, at = count + 1, _goes_on(data, after, end), after
        if count == 3 or following not in (_HYPHEN, _SLASH, _COLON, _STOP, _X, _H):
            break
        mark, at = following, at + 1
        if mark == _STOP:  # 5.3.2024 has no decimals
            numeral.second, after = _whole_number(data, at, end)
            numeral.third, at = _whole_number(data, min(after + 1, end), end)
            count = 3
            break
    _, digits_end = _whole_number(data, start, end)
    is_serial = end - start >= _SERIAL_DIGITS and digits_end == end
    if is_serial or not starts_with_number:
        return IDENTIFIER
    shape, numeral.mark = _shape(numeral, count, mark, second_digits), mark
    numeral.is_open = at + 1 == end and data[at] == _PLUS
    if at == end or numeral.is_open:
        return shape
    if at + 2 == end and int64(data[at]) << 8 | data[at + 1] in _ORDINAL_ENDINGS:
        return ORDINAL if shape == DIGITS else shape
    suffix = find(words, data[at:end])
    if suffix != ABSENT:
        numeral.unit = unit_of[suffix]
    return IDENTIFIER if numeral.unit == NO_UNIT else shape


@kernel
def _parse_words(words: Strings, first: int, count: int, out: Numerals) -> None:
    for word in range(first, count):
        for byte in bytes_of(words, word):
            if is_digit(byte):
                out.shapes[word] = _parse(words, word, out.unit_of, out.parts[word])
                break
