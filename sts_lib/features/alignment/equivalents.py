"""Links between two ways to write one thing, made after equal words and before similar ones.

Such words count as the same word from then on, and `notes` keeps the true reason.
"""

from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.simd import count_bits
from sts_lib.english.quantities import Quantities, are_equal
from sts_lib.english.sentences import (
    CAPITALISED,
    CAPITALS,
    NUMBER,
    PRONOUN,
    QUESTION_WORD,
    STOP,
    Sentences,
)
from sts_lib.english.spelling import LONGEST_SLIP, SLIP_SCRATCH, edit_distance
from sts_lib.english.units import FIRST_CURRENCY, PLAIN
from sts_lib.features.alignment.links import SAME_WORD, UNMATCHED, Leftovers, Links, set_link
from sts_lib.features.alignment.traits import ALPHABETIC, FAMILIAR, KNOWN
from sts_lib.lexicon.strings import Strings
from sts_lib.text.vocabulary import pair_bounds

NOTES = (None, "same quantity", "typing slip", "other spelling", "acronym", "phrase")
SAME_QUANTITY, TYPING_SLIP, OTHER_SPELLING, ACRONYM, PHRASE = range(1, len(NOTES))
SHORTEST_SLIP, SHORTEST_NAME_SLIP, SHORTEST_DOUBLE_SLIP = 4, 6, 8
"""Letters of the longer word: for one slip, for one in a name or between two unknown words, and
for two slips."""
LONGEST_ACRONYM = 8
FEW_WORDS, MOST_UNEQUAL = 12, 0.5
_STOP_BYTE, _S = b".s"


class _Pairs(NamedTuple):
    sentences: Sentences
    spelled: Strings
    traits: np.ndarray
    links: Links
    notes: np.ndarray


def link_equivalents(
    sentences: Sentences,
    spelled: Strings,
    traits: np.ndarray,
    quantities: Quantities,
    links: Links,
    left: Leftovers,
) -> np.ndarray:
    """Add to `links`, and return the note of each token."""
    pairs = _Pairs(sentences, spelled, traits, links, np.zeros(len(links.reasons), np.uint8))
    _link_equivalents(pairs, quantities, left, np.empty(SLIP_SCRATCH, np.uint8))
    return pairs.notes


@inline
def is_worth_reading(offsets: np.ndarray, left: Leftovers, pair: int) -> bool:
    """Not where long texts share few words: a slip or a phrase would change nothing there."""
    unequal = left.offsets[2 * pair + 2] - left.offsets[2 * pair]
    return unequal <= max(FEW_WORDS, MOST_UNEQUAL * (offsets[2 * pair + 2] - offsets[2 * pair]))


@inline
def _link_spans(pairs: _Pairs, first: int, end: int, other: int, other_end: int, note: int) -> None:
    """Link the words of two spans that have no link yet, in order."""
    for own, own_end, target, target_end in (
        (first, end, other, other_end),
        (other, other_end, first, end),
    ):
        for token in range(own, own_end if target < target_end else own):
            if pairs.links.reasons[token] == UNMATCHED:
                set_link(pairs.links, token, min(target + token - own, target_end - 1), SAME_WORD)
                pairs.notes[token] = note


@inline
def _words_to_link(quantity: Any, other: Any) -> tuple[int, int]:
    """Of two equal quantities. A unit or a bound that only one has stays a difference."""
    if other.dimension == PLAIN and quantity.dimension >= FIRST_CURRENCY:
        return int64(quantity.figure_first), int64(quantity.figure_end)
    if quantity.bound == other.bound:
        return int64(quantity.bound_first), int64(quantity.bound_end)
    return int64(quantity.first), int64(quantity.end)


@inline
def _link_quantities(pairs: _Pairs, quantities: Quantities, pair: int) -> None:
    """One to one. One that only repeats a value of the other side stays lone, and turns vague."""
    start, middle, end = pair_bounds(quantities.offsets, pair)
    for lone in (2, 1):
        for i in range(start, middle):
            for j in range(middle, end):
                x, y = quantities.items[i], quantities.items[j]
                if x.is_lone + y.is_lone == lone and x.bound * y.bound >= 0 and are_equal(x, y):
                    if lone == 2:
                        x.is_lone = y.is_lone = False
                    x.is_vague, y.is_vague = x.is_lone, y.is_lone
                    first, last = _words_to_link(x, y)
                    other, other_last = _words_to_link(y, x)
                    _link_spans(pairs, first, last, other, other_last, SAME_QUANTITY)


@inline
def _is_joined(pairs: _Pairs, token: int, first: int) -> bool:
    """Whether a word is the word at `first` and the next, written as one."""
    data, offsets, words = pairs.spelled.data, pairs.spelled.offsets, pairs.sentences.tokens.words
    at, end, same = offsets[words[token]], offsets[words[token] + 1], True
    for part in (first, first + 1):
        for position in range(offsets[words[part]], offsets[words[part] + 1]):
            same &= at < end and data[at] == data[position]
            at += 1
    return same and at == end


@inline
def _link_joined_words(pairs: _Pairs, own: np.ndarray, other: np.ndarray) -> None:
    """`website` and `web site`; `F16` and `F-16`; but not `notable` and `not able`."""
    words, roles, reasons = pairs.sentences.tokens.words, pairs.sentences.roles, pairs.links.reasons
    shapes = 0  # a bit for the length and the initial of each word
    for token in own:
        shapes |= (
            1 << (pairs.traits[words[token]].length + 5 * pairs.traits[words[token]].initial) % 63
        )
    for k in range(len(other) - 1):
        first = int64(other[k])
        one, two = pairs.traits[words[first]], pairs.traits[words[first + 1]]
        is_possible = shapes >> (one.length + two.length + 5 * one.initial) % 63 & 1 != 0
        if (
            not (is_possible & (other[k + 1] == first + 1))
            or roles[first] & roles[first + 1] & NUMBER
        ):
            continue
        for token in own:
            whole = pairs.traits[words[token]]
            if (whole.length == one.length + two.length) & (whole.initial == one.initial):
                is_plain = one.length == 1 or not (roles[first] ^ roles[token]) & STOP
                if (
                    is_plain
                    and reasons[token] == UNMATCHED
                    and _is_joined(pairs, int64(token), first)
                ):
                    word = int64(token)
                    _link_spans(pairs, word, word + 1, first, first + 2, OTHER_SPELLING)


@inline
def _link_slip(pairs: _Pairs, token: int, other: np.ndarray, scratch: np.ndarray) -> None:
    """`token` is no word that the lexicon knows. Two real words are never a slip."""
    data, offsets, words = pairs.spelled.data, pairs.spelled.offsets, pairs.sentences.tokens.words
    roles, slip = pairs.sentences.roles, pairs.traits[words[token]]
    for k in range(len(other)):
        candidate = int64(other[k])
        meant = pairs.traits[words[candidate]]
        length = int64(max(slip.length, meant.length))
        if (count_bits(int64(slip.letters ^ meant.letters)) > 3) | (
            length - min(slip.length, meant.length) > 2
        ):
            continue
        if (
            pairs.links.reasons[candidate] != UNMATCHED
            or not meant.flags & ALPHABETIC
            or length > LONGEST_SLIP
            or roles[token] & roles[candidate] & CAPITALS
        ):
            continue
        is_name = roles[candidate] & CAPITALISED and not meant.flags & FAMILIAR
        shortest = SHORTEST_NAME_SLIP if is_name or not meant.flags & KNOWN else SHORTEST_SLIP
        allowed = int(length >= shortest or slip.letters == meant.letters)
        if length >= SHORTEST_DOUBLE_SLIP and meant.flags & KNOWN and slip.initial == meant.initial:
            allowed = 2
        x, y = words[token], words[candidate]
        x_text, y_text = data[offsets[x] : offsets[x + 1]], data[offsets[y] : offsets[y + 1]]
        if allowed and edit_distance(x_text, y_text, scratch) <= allowed:
            _link_spans(pairs, token, token + 1, candidate, candidate + 1, TYPING_SLIP)
            return


@inline
def _expansion_end(pairs: _Pairs, token: int, first: int, end: int) -> int:
    """Where the words from `first` end whose initials spell the token, or else `first`."""
    data, offsets, words = pairs.spelled.data, pairs.spelled.offsets, pairs.sentences.tokens.words
    roles, at, last = pairs.sentences.roles, offsets[words[token]], offsets[words[token] + 1]
    place, spelled, unmatched, content = first, 0, 0, 0
    while at < last and place < end:
        if data[at] == _STOP_BYTE:
            at += 1
        elif data[at] == pairs.traits[words[place]].initial:
            unmatched += pairs.links.reasons[place] == UNMATCHED
            content += not roles[place] & STOP
            at, place, spelled = at + 1, place + 1, spelled + 1
        elif roles[place] & STOP and place - first < 2 * spelled:
            place += 1
        else:
            break
    is_whole = at == last or (at + 1 == last and data[at] == _S and spelled > 2)
    enough = 2 if roles[token] & CAPITALS else 3
    is_new = content >= 2 and unmatched >= max(2, spelled - 1)
    return place if is_whole and spelled >= enough and is_new else first


@inline
def _link_acronym(pairs: _Pairs, token: int, other: np.ndarray, end: int) -> None:
    words, roles = pairs.sentences.tokens.words, pairs.sentences.roles
    initial = pairs.traits[words[token]].initial
    for first in other:
        if pairs.traits[words[first]].initial == initial:
            last = _expansion_end(pairs, token, int64(first), end)
            if last > first:
                _link_spans(pairs, token, token + 1, int64(first), last, ACRONYM)
                roles[token] &= ~(STOP | QUESTION_WORD | PRONOUN)  # WHO, US
                return


@kernel
def _link_equivalents(
    pairs: _Pairs, quantities: Quantities, left: Leftovers, scratch: np.ndarray
) -> None:
    tokens, roles, reasons = pairs.sentences.tokens, pairs.sentences.roles, pairs.links.reasons
    for pair in range(len(tokens.offsets) // 2):
        texts = 2 if is_worth_reading(tokens.offsets, left, pair) else 0
        for text in range(2 * pair, 2 * pair + texts):
            own = left.tokens[left.offsets[text] : left.offsets[text + 1]]
            other = left.tokens[left.offsets[text ^ 1] : left.offsets[(text ^ 1) + 1]]
            _link_joined_words(pairs, own, other)
            for token in own:
                word = pairs.traits[tokens.words[token]]
                is_odd = not word.flags & FAMILIAR and not roles[token] & (STOP | NUMBER)
                if not (is_odd or roles[token] & CAPITALS) or reasons[token] != UNMATCHED:
                    continue
                if word.flags & (KNOWN | ALPHABETIC) == ALPHABETIC:
                    _link_slip(pairs, int64(token), other, scratch)
                if word.length <= LONGEST_ACRONYM and reasons[token] == UNMATCHED:
                    _link_acronym(pairs, int64(token), other, int64(tokens.offsets[(text ^ 1) + 1]))
        _link_quantities(pairs, quantities, pair)
