"""Reads the pieces of a quantity from a text's tokens: its amount, its unit and its bound."""

from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64
from sts_lib.english import numerals as shapes
from sts_lib.english import units
from sts_lib.english.numbers import LARGEST, joined_number
from sts_lib.english.numerals import NO_UNIT, UNIT_TABLE, Numerals, cue

ARTICLE, AND, HYPHEN, POINT, MINUS, PER, CENT, SQUARE, CUBIC, FILLER = map(
    cue, "article and hyphen point minus per cent square cubic filler".split()
)
_OVER, _UNDER, _MORE, _LESS, _THAN, _UP, TO, _AT, _NO, _OR, _ABOUT, _EQUALS = map(
    cue, "over under more less than up to at no or about equals".split()
)
_AMONG = cue("among")
_PERCENT = 1 + list(units.UNITS).index("percent")
_SCALES = tuple(map(float, set(units.SCALES.values())))


class Line(NamedTuple):
    """Holds one text's tokens, punctuation and all. Looking past either end finds nothing."""

    words: np.ndarray
    start: int
    end: int
    numerals: Numerals
    version: int  # of the feature set


@inline
def cues_at(line: Line, at: int) -> int:
    return int64(line.numerals.cues[line.words[at]]) if line.start <= at < line.end else 0


@inline
def unit_at(line: Line, at: int) -> int:
    return int64(line.numerals.unit_of[line.words[at]]) if line.start <= at < line.end else NO_UNIT


@inline
def shape_at(line: Line, at: int) -> int:
    inside = line.start <= at < line.end
    return int64(line.numerals.shapes[line.words[at]]) if inside else shapes.NO_NUMERAL


@inline
def value_at(line: Line, at: int) -> float:
    """Return the number that the token at `at` spells. It must have a numeral's shape."""
    return line.numerals.parts[line.words[at]].first


@inline
def past(line: Line, at: int, skipped: int) -> int:
    """Step over the token at `at` if it has one of the `skipped` cues."""
    return at + 1 if cues_at(line, at) & skipped else at


@inline
def read_amount(line: Line, at: int, total: float, is_spelled: bool) -> tuple[float, int]:
    """Go on from a number `total` that ends before `at`; return the whole amount, and its end.

    As in two hundred and five, 1.5 million, two point five, one and a half, 1 1/2, two thirds.
    """
    last, place = total, 0.0
    while True:
        joint = past(line, at, HYPHEN) if cues_at(line, at + 1) & AND else at
        link = cues_at(line, joint) & (HYPHEN | AND | POINT | ARTICLE)
        word = (
            past(line, past(line, past(line, joint + 1, HYPHEN), ARTICLE), HYPHEN) if link else at
        )
        shape = shape_at(line, word)
        if shape == shapes.NO_NUMERAL:
            return total, at
        value, joined = value_at(line, word), np.nan
        may_divide = is_spelled or (line.version >= 3 and shape == shapes.FRACTION_WORD)
        if shape == shapes.SPELLED and value < 10 and (link == POINT or place > 0):
            place = 0.1 if link == POINT else place / 10
            joined = total + place * value
        elif link == POINT:
            return total, at
        elif shape == shapes.SPELLED and value in _SCALES and link != AND:
            joined = total * value
        elif shape == shapes.SPELLED and link != (AND if last < 100 else POINT):
            if value >= 100 or (link != ARTICLE and (is_spelled or last >= 1000)):
                joined = joined_number(total, last, value)
        elif shape == shapes.FRACTION and not link and total >= 1:
            joined = total + value / line.numerals.parts[line.words[word]].second
        elif shape == shapes.FRACTION_WORD and link == AND:
            joined = total + 1 / value
        elif shape in (shapes.FRACTION_WORD, shapes.ORDINAL) and may_divide and link in (0, HYPHEN):
            if total < value <= 10 and (shape == shapes.FRACTION_WORD or value > 2):
                joined = total / value
            elif shape == shapes.ORDINAL and (unit_at(line, word) == NO_UNIT or last == 20):
                joined = joined_number(total, last, value)  # but a thirty-second pause is a time
        elif shape == shapes.ORDINAL and link == AND and last >= 100:
            joined = joined_number(total, last, value)
        if np.isnan(joined):
            return total, at
        total, last, at = min(joined, LARGEST), value, word + 1


@inline
def set_unit(quantity: Any, unit: Any, power: int) -> None:
    quantity.dimension, quantity.size = unit.dimension, unit.size**power
    if power > 1:
        quantity.dimension = units.AREA if power == 2 else units.VOLUME
    quantity.value = (quantity.amount - unit.zero) * quantity.size
    quantity.other_dimension = unit.other_dimension
    quantity.other_value = quantity.amount * unit.other_size


@inline
def read_unit(line: Line, at: int, unit: int, currency: int, quantity: Any) -> int:
    """Give `quantity` its unit, and return where that ends. `unit` was written on to its digits."""
    table, power = UNIT_TABLE, 1
    for _ in range(2):  # a multiplier, as in 2bn, or degrees, comes before the unit itself
        word = past(line, at, HYPHEN)
        if quantity.amount < 1:  # a quarter of an hour
            word = past(line, past(line, word, FILLER), ARTICLE)
        if unit == NO_UNIT:
            cues = cues_at(line, word)
            if cues & PER and cues_at(line, word + 1) & CENT:
                unit, at = _PERCENT, word + 2
            elif (
                cues & (SQUARE | CUBIC) and table[unit_at(line, word + 1)].dimension == units.LENGTH
            ):
                unit, power, at = unit_at(line, word + 1), 2 if cues & SQUARE else 3, word + 2
            elif unit_at(line, word) != NO_UNIT:
                unit, at = unit_at(line, word), word + 1
        if unit == NO_UNIT:
            break
        is_money = units.FIRST_CURRENCY <= table[unit_at(line, at)].dimension < units.FIRST_MEASURE
        if table[unit].dimension == units.PLAIN:
            quantity.amount = quantity.value = quantity.amount * table[unit].size
        elif table[unit].other_dimension == units.PLAIN and (currency != NO_UNIT or is_money):
            quantity.amount = quantity.value = quantity.amount * table[unit].other_size
        else:
            break
        unit = NO_UNIT
    if currency != NO_UNIT or unit != NO_UNIT:
        set_unit(quantity, table[unit if currency == NO_UNIT else currency], power)
        divisor = table[unit_at(line, at + 1)]
        if cues_at(line, at) & PER and divisor.dimension >= units.FIRST_MEASURE:
            quantity.other_dimension, quantity.other_value = quantity.dimension, quantity.value
            quantity.dimension += units.PER * divisor.dimension
            quantity.value /= divisor.size
            quantity.size /= divisor.size
            at += 2
    return at


@inline
def read_rest(line: Line, at: int, quantity: Any) -> int:
    """Read on, as in `an hour and a half`, `below zero` or `nine out of ten`; return the end."""
    cues = cues_at(line, at)
    adds = cues & AND and cues_at(line, at + 1) & ARTICLE
    is_measure = quantity.dimension >= units.FIRST_MEASURE
    if adds and is_measure and shape_at(line, at + 2) == shapes.FRACTION_WORD:
        quantity.amount += 1 / value_at(line, at + 2)
        quantity.value += quantity.size / value_at(line, at + 2)
        quantity.is_vague = False
        return at + 3
    if cues & _UNDER and shape_at(line, at + 1) == shapes.SPELLED and value_at(line, at + 1) == 0:
        quantity.value -= 2 * quantity.amount * quantity.size
        quantity.amount = -quantity.amount
        return at + 2
    whole = past(line, at + 1, FILLER)
    if cues & _AMONG and shape_at(line, whole) in (shapes.DIGITS, shapes.SPELLED):
        is_bare = quantity.dimension == units.PLAIN and unit_at(line, whole + 1) == NO_UNIT
        if is_bare and 0 < quantity.amount < value_at(line, whole) <= 100:
            quantity.dimension, quantity.is_vague = units.SHARE, False
            quantity.value = quantity.amount / value_at(line, whole)
            return whole + 1
    return at


@inline
def read_bound(line: Line, first: int, end: int, quantity: Any) -> tuple[int, int]:
    """Read `more than`, `at most`, `or less` and `about` around a quantity; return their span."""
    at = first - 2 if cues_at(line, first - 1) & (_EQUALS | FILLER) else first - 1
    last, before = cues_at(line, at), cues_at(line, at - 1)
    quantity.is_rough = cues_at(line, first - 1) & _ABOUT != 0
    if last & (_OVER | _UNDER):
        quantity.bound = 1 if last & _OVER else -1
        first = at - 1 if before & _AT else at
    elif last & _THAN and before & (_MORE | _LESS):
        quantity.bound, first = 1 if before & _MORE else -1, at - 1
    elif last & TO and before & _UP:
        quantity.bound, first = -1, at - 1
    elif cues_at(line, end) & _OR and cues_at(line, end + 1) & (_MORE | _LESS):
        quantity.bound, end = 1 if cues_at(line, end + 1) & _MORE else -1, end + 2
    if last & _THAN and quantity.bound and cues_at(line, first - 1) & _NO:
        quantity.bound, first = -quantity.bound, first - 1
    return first, end
