"""Reads the value of each quantity in a text: measures, money, shares, times, dates and codes.

A date or a range is several quantities, so that its parts may come in any order.
"""

from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.english import numerals as shapes
from sts_lib.english import units
from sts_lib.english.amounts import (
    AND,
    ARTICLE,
    FILLER,
    HYPHEN,
    MINUS,
    TO,
    Line,
    cues_at,
    past,
    read_amount,
    read_bound,
    read_rest,
    read_unit,
    shape_at,
    unit_at,
    value_at,
)
from sts_lib.english.numerals import NO_UNIT, UNIT_TABLE, Numerals, cue
from sts_lib.english.sentences import CAPITALISED, NEGATED, NEGATOR, NUMBER, STOP, Sentences
from sts_lib.english.units import CLOCK, CODE, NO_DIMENSION, PLAIN
from sts_lib.text.vocabulary import Tokens

_VAGUE, _RANGE, _OCLOCK, _PAST, _MORNING, _AFTERNOON, _VERSION, _BEFORE = map(
    cue, "vague range o'clock past morning afternoon version before".split()
)
CONVERSION_SLACK, ROUGH_SLACK = 0.025, 0.06
"""Equal values may be this far apart across systems of units, and after a word like `about`."""
_MOST_A_TOKEN = 3

QUANTITY = np.dtype(
    [
        ("amount", np.float64),  # as a bare number would say it: 5 for 5 km, 17.45 for 17:45
        ("value", np.float64),  # in its dimension's base unit
        ("other_value", np.float64),  # a second reading: 5:30 may be 17:30, and pounds money
        ("size", np.float64),  # of its unit
        ("dimension", np.int32),
        ("other_dimension", np.int32),
        ("first", np.int32),  # its words, first to end - 1
        ("end", np.int32),
        ("figure_first", np.int32),  # the same, without those of its unit
        ("figure_end", np.int32),
        ("bound_first", np.int32),  # the same, with those of its bound
        ("bound_end", np.int32),
        ("place", np.int16),  # which part it is of a word such as 2-0, from version 3; or else 0
        ("bound", np.int8),  # 1 for more than, -1 for less than
        ("is_rough", np.bool_),
        ("is_vague", np.bool_),
        ("is_lone", np.bool_),  # until the other side is found to have it
    ],
    align=True,
)


class Quantities(NamedTuple):
    """Text i has `items[offsets[i]:offsets[i + 1]]`."""

    offsets: np.ndarray
    items: np.ndarray


def read_quantities(
    tokens: Tokens, sentences: Sentences, numerals: Numerals, version: int = 2
) -> Quantities:
    """Find the quantities. Their words become a NUMBER of `sentences`, equal to no other."""
    room = _MOST_A_TOKEN * np.count_nonzero(numerals.shapes.take(tokens.words))
    found = Quantities(np.zeros_like(tokens.offsets), np.empty(room, QUANTITY))
    _read_quantities(tokens, sentences, numerals, version, found)
    return found


@inline
def _is_near(x: float, y: float, slack: float) -> bool:
    return abs(x - y) <= slack * max(abs(x), abs(y))


@inline
def _says(x: Any, y: Any, slack: float) -> bool:
    """Say whether x's usual reading is one of y's."""
    if x.dimension == y.other_dimension and _is_near(x.value, y.other_value, slack):
        return True
    return x.dimension == PLAIN and (
        _is_near(x.value, y.amount, slack)
        or (y.dimension == units.SHARE and _is_near(x.value, y.value, max(slack, 0.011)))
    )


@inline
def are_equal(x: Any, y: Any) -> bool:
    """Compare two quantities, bounds aside. A bare number equals the same amount of any unit."""
    if x.place and y.place and x.place != y.place:
        return False
    slack = 1e-12 if x.size == y.size else 1e-6
    if (x.is_rough or y.is_rough) and CODE not in (x.dimension, y.dimension):
        # 1990 is not about 1995, but 2,000 is about 2,050.
        slack = ROUGH_SLACK if max(x.amount, y.amount) > 2100 or x.amount < 1000 else slack
    ratio = max(x.size, y.size) / min(x.size, y.size)
    if abs(ratio - np.rint(ratio)) > 1e-6 * ratio:
        slack = max(slack, CONVERSION_SLACK)
    if x.dimension == y.dimension and _is_near(x.value, y.value, slack):
        return True
    return _says(x, y, slack) or _says(y, x, slack)


@inline
def _begin(quantity: Any, amount: float, dimension: int, first: int, end: int) -> None:
    quantity.amount = quantity.value = amount
    quantity.dimension, quantity.other_dimension, quantity.size = dimension, NO_DIMENSION, 1.0
    quantity.first = quantity.figure_first = quantity.bound_first = first
    quantity.end = quantity.figure_end = quantity.bound_end = end
    quantity.bound, quantity.place, quantity.other_value = 0, 0, 0.0
    quantity.is_rough, quantity.is_vague, quantity.is_lone = False, False, True


@inline
def _read_clock(line: Line, at: int, hour: float, minutes: float, unit: int, quantity: Any) -> int:
    """Make `quantity` a time of day, with what follows of: o'clock, pm, in the morning."""
    table, at = UNIT_TABLE, past(line, at, _OCLOCK)
    if unit == NO_UNIT and table[unit_at(line, at)].dimension == CLOCK:
        unit, at = unit_at(line, at), at + 1
    daytime = past(line, past(line, at, FILLER), FILLER)
    quantity.amount = hour + minutes / 100
    if table[unit].dimension == CLOCK:
        hour = hour % 12 + table[unit].size if hour <= 12 else hour
    elif cues_at(line, daytime) & (_MORNING | _AFTERNOON) and 0 < hour < 12:
        hour, at = hour + (0 if cues_at(line, daytime) & _MORNING else 12), daytime + 1
    elif 0 < hour <= 12:
        quantity.other_dimension = CLOCK
        quantity.other_value = (60 * (hour + 12) + minutes) % 1440
    quantity.dimension, quantity.value = CLOCK, (60 * hour + minutes) % 1440
    return at


@inline
def _read_date(numeral: Any, at: int, items: np.ndarray, count: int) -> None:
    """Add a date's three parts. Only one that starts with its year says which is the month."""
    parts = (numeral.first, numeral.second, numeral.third)
    for k in range(3):
        dimension = (PLAIN, units.MONTH, units.DAY)[k] if numeral.first >= 1000 else PLAIN
        _begin(items[count + k], parts[k], dimension, at, at + 1)
    if numeral.first < 1000 and numeral.third < 100:
        year = items[count + 2]
        year.other_dimension = PLAIN
        year.other_value = year.value + (2000 if year.value < 50 else 1900)


@inline
def _read_measure(line: Line, at: int, amount: float, follows_name: bool, quantity: Any) -> int:
    """Read a quantity that starts with the number at `at`, and return its end."""
    shape, numeral = shape_at(line, at), line.numerals.parts[line.words[at]]
    table, first, end = UNIT_TABLE, at, at + 1
    in_digits = shape in (shapes.DIGITS, shapes.FRACTION, shapes.RANGE, shapes.TIME_OF_DAY)
    unit = int64(numeral.unit) if in_digits else NO_UNIT
    if shape == shapes.UNIT_WORD:
        end = at
    elif unit == NO_UNIT and shape not in (shapes.ORDINAL, shapes.TIME_OF_DAY):
        amount, end = read_amount(line, end, amount, not in_digits)
    before = cues_at(line, at - 1)
    currency = unit_at(line, at - 1) if before & _BEFORE else NO_UNIT
    takes_article = shape in (shapes.UNIT_WORD, shapes.FRACTION_WORD) or (
        shape == shapes.SPELLED and numeral.first >= 12
    )
    if before & (_BEFORE | MINUS) or (before & ARTICLE and takes_article):
        first -= 1
    _begin(quantity, -amount if before & MINUS else amount, PLAIN, first, end)
    if currency != NO_UNIT:
        quantity.figure_first += 1
    quantity.is_vague = shape == shapes.UNIT_WORD or cues_at(line, at) & _VAGUE != 0
    if shape == shapes.ORDINAL:
        if before & ARTICLE and 3 <= amount <= 10:  # a third of it, or a third time
            quantity.value = 1 / amount
            quantity.other_dimension, quantity.other_value = PLAIN, amount
        return end

    hour, minutes, following = np.floor(amount), np.rint(100 * (amount % 1)), cues_at(line, end)
    is_clock = following & _OCLOCK != 0
    is_clock |= table[unit_at(line, end) if unit == NO_UNIT else unit].dimension == CLOCK
    daytime = past(line, past(line, end, FILLER), FILLER)
    is_clock |= daytime > end and cues_at(line, daytime) & (_MORNING | _AFTERNOON) != 0
    if shape == shapes.TIME_OF_DAY:
        is_clock, minutes = True, numeral.second + numeral.third / 60
    elif (
        following & (_PAST | TO)
        and (shape == shapes.FRACTION_WORD or (following & _PAST and amount < 30))
        and shape_at(line, end + 1) in (shapes.DIGITS, shapes.SPELLED)
    ):  # half past five, a quarter to six
        hour, minutes = value_at(line, end + 1), 60 * amount if amount < 1 else amount
        if following & TO:
            hour, minutes = (hour + 10) % 12 + 1, 60 - minutes
        is_clock, end = True, end + 2
    if is_clock and 0 <= hour <= 24 and minutes < 60:
        quantity.is_vague = False
        return _read_clock(line, end, hour, minutes, unit, quantity)
    if is_clock:
        return end

    end = read_unit(line, end, unit, currency, quantity)
    if quantity.dimension == CLOCK:  # 2k pm
        _begin(quantity, quantity.amount, PLAIN, first, end)
    end = read_rest(line, end, quantity)
    quantity.is_vague &= shape == shapes.UNIT_WORD or end == at + 1
    if shape == shapes.DIGITS:
        quantity.bound = numeral.is_open
        if unit != NO_UNIT and quantity.dimension == units.TIME and quantity.size == 1:
            if amount % 10 == 0:  # the 1990s, or 90s
                quantity.dimension, quantity.other_value = units.DECADE, amount % 100
                quantity.other_dimension = units.DECADE if amount >= 1000 else units.TIME
        elif quantity.dimension == PLAIN and end == at + 1 and numeral.decimals > 0:
            if before & _VERSION or follows_name:
                quantity.dimension, quantity.value = CODE, numeral.code
            elif numeral.decimals == 2 and hour <= 24 and minutes < 60:
                quantity.other_dimension, quantity.other_value = CLOCK, 60 * hour + minutes
    return end


@inline
def _join(line: Line, earlier: Any, later: Any, figure: float) -> bool:
    """Merge two that are one, as 2 hours 30 minutes, and say so. Give a range's start its unit."""
    gap = later.first - earlier.end
    between = cues_at(line, int64(earlier.end)) if gap == 1 else 0
    is_next = gap == 0 or between & AND != 0
    is_alike = earlier.dimension == later.dimension >= units.FIRST_CURRENCY
    if is_next and is_alike and later.value < earlier.size:
        earlier.value += later.value
        earlier.size, earlier.end, earlier.bound_end = later.size, later.end, later.end
        return True
    if gap == 0 and shape_at(line, int64(later.first)) == shapes.SPELLED:
        hour, minutes = earlier.amount, later.amount % 100 if later.dimension == PLAIN else 0
        if earlier.dimension == PLAIN and 0 < hour <= 24 and 10 <= minutes == later.amount:
            earlier.amount = earlier.value = 100 * hour + minutes  # a year, or a time of day
            earlier.other_dimension, earlier.other_value = CLOCK, 60 * hour + minutes
            earlier.end = earlier.figure_end = earlier.bound_end = later.end
            return True
    if (gap <= 0 or between & _RANGE) and 0 < earlier.amount < figure and gap >= -1:
        scale = later.amount / figure
        if earlier.dimension == PLAIN and later.dimension >= units.FIRST_CURRENCY:
            earlier.other_dimension, earlier.other_value = PLAIN, earlier.value
            earlier.dimension, earlier.size = later.dimension, later.size
            earlier.value = later.value + (earlier.amount * scale - later.amount) * later.size
        elif scale >= 1000:
            earlier.other_dimension, earlier.other_value = earlier.dimension, earlier.value * scale
    return False


@inline
def _number_parts(numeral: Any, shape: int, parts: np.ndarray) -> None:
    """Give the parts of a word their places, so that 2-0 is neither 0-2 nor 2:0.

    A date that starts with its year needs none, as its parts have dimensions.
    """
    if shape == shapes.RANGE or (shape == shapes.DATE and numeral.first < 1000):
        first_place = 2 * int64(numeral.mark) if shape == shapes.RANGE else 1
        for k in range(len(parts)):
            parts[k].place = first_place + k


@inline
def _read_line(line: Line, sentences: Sentences, word: int, items: np.ndarray, count: int) -> int:
    """Add a text's quantities, and return the new count. `word` is its first in `sentences`."""
    at, first_item, first_word = line.start, count, word
    while at < line.end:
        shape = shape_at(line, at)
        if shape == shapes.NO_NUMERAL or (
            shape == shapes.UNIT_WORD and not cues_at(line, at - 1) & ARTICLE
        ):
            at += 1
            continue
        while sentences.positions[word] < at:
            word += 1
        numeral, end, first_part = line.numerals.parts[line.words[at]], at + 1, count
        if shape == shapes.DATE:
            _read_date(numeral, at, items, count)
            count += 3
        elif shape == shapes.IDENTIFIER:
            _begin(items[count], numeral.first, CODE, at, end)
            items[count].value = numeral.code
            count += 1
        elif shape == shapes.DECADE_WORD:
            _begin(items[count], numeral.first, units.DECADE, at, end)
            count += 1
        elif shape == shapes.CLOCK_WORD:
            _begin(items[count], 12.0, CLOCK, at, end)
            items[count].value = 60 * numeral.first
            count += 1
        elif shape == shapes.MONTH_WORD:
            before = at - 2 if cues_at(line, at - 1) & (FILLER | HYPHEN) else at - 1
            beside = (shape_at(line, before), shape_at(line, past(line, end, FILLER | HYPHEN)))
            for neighbour in beside:
                if neighbour in (shapes.DIGITS, shapes.ORDINAL, shapes.RANGE):
                    if not sentences.roles[word] & STOP or sentences.roles[word] & CAPITALISED:
                        _begin(items[count], numeral.first, units.MONTH, at, end)
                        count += 1
                    break
        else:
            figure = numeral.first
            if shape == shapes.FRACTION:
                figure /= numeral.second
            elif shape == shapes.FRACTION_WORD:
                figure = 1 / figure
            elif shape == shapes.RANGE:
                _begin(items[count], figure, PLAIN, at, end)
                count += 1
                century = figure - figure % 100 if figure >= 1000 and numeral.second < 100 else 0
                figure = century + numeral.second
            before = sentences.roles[word - 1] if word > first_word + 1 else 0
            follows_name = before & (CAPITALISED | STOP) == CAPITALISED
            quantity = items[count]
            end = quantity.end = max(_read_measure(line, at, figure, follows_name, quantity), end)
            quantity.bound_first, quantity.bound_end = read_bound(
                line, int64(quantity.first), end, quantity
            )
            joined = False
            if count > first_item:
                joined = _join(line, items[count - 1], quantity, figure)
            if not joined:
                count += 1
        if line.version >= 3:
            _number_parts(numeral, shape, items[first_part:count])
        at = end
    return count


@inline
def _word_at(sentences: Sentences, token: int, start: int, end: int) -> int:
    """Return the first of the words start to end - 1 that is this token, or a later one."""
    while start < end:
        middle = (start + end) // 2
        start, end = (middle + 1, end) if sentences.positions[middle] < token else (start, middle)
    return start


@kernel
def _read_quantities(
    tokens: Tokens, sentences: Sentences, numerals: Numerals, version: int, out: Quantities
) -> None:
    roles, word_offsets = sentences.roles, sentences.tokens.offsets
    for text in range(len(tokens.offsets) - 1):
        first_token, end_token = int64(tokens.offsets[text]), int64(tokens.offsets[text + 1])
        line = Line(tokens.words, first_token, end_token, numerals, version)
        start, end = int64(word_offsets[text]), int64(word_offsets[text + 1])
        first = int64(out.offsets[text])
        out.offsets[text + 1] = _read_line(line, sentences, start, out.items, first)
        for item in range(first, out.offsets[text + 1]):
            quantity = out.items[item]
            quantity.first = _word_at(sentences, quantity.first, start, end)
            quantity.end = _word_at(sentences, quantity.end, start, end)
            quantity.figure_first = _word_at(sentences, quantity.figure_first, start, end)
            quantity.figure_end = _word_at(sentences, quantity.figure_end, start, end)
            quantity.bound_first = _word_at(sentences, quantity.bound_first, start, end)
            quantity.bound_end = _word_at(sentences, quantity.bound_end, start, end)
            for word in range(quantity.first, quantity.end):
                if not quantity.is_vague:
                    roles[word] |= NUMBER
                sentences.values[word] = np.nan
            if roles[quantity.bound_first] & NEGATOR:  # `no more than` denies nothing
                for word in range(quantity.bound_first, quantity.bound_end):
                    roles[word] &= ~(NEGATOR | NEGATED)
