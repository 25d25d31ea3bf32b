"""Links two ways to write one thing, after equal words are linked and before similar ones.

Such words count as the same word from then on, and `notes` keeps the true reason.
"""

from typing import Any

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
)
from sts_lib.english.spelling import LONGEST_SLIP, SLIP_SCRATCH, edit_distance
from sts_lib.english.units import FIRST_CURRENCY, PLAIN
from sts_lib.features.alignment.evidence import Evidence, text_at, traits_at
from sts_lib.features.alignment.links import (
    SAME_WORD,
    UNMATCHED,
    Leftovers,
    left_in,
    set_link,
)
from sts_lib.features.alignment.traits import ALPHABETIC, FAMILIAR, KNOWN
from sts_lib.lexicon.strings import are_same
from sts_lib.text.vocabulary import pair_bounds

NOTES = (
    *(None, "same quantity", "typing slip", "other spelling", "acronym", "phrase"),
    *("same in English", "same sound", "same start"),  # These are the multilingual feature set's.
)
SAME_QUANTITY, TYPING_SLIP, OTHER_SPELLING, ACRONYM, PHRASE, *_MORE = range(1, len(NOTES))
SAME_GLOSS, SAME_SOUND, SAME_START = _MORE
SHORTEST_SLIP, SHORTEST_NAME_SLIP, SHORTEST_DOUBLE_SLIP = 4, 6, 8
"""The longer word needs this many letters for one slip, for one in a name or between two unknown
words, and for two slips."""
LONGEST_ACRONYM = 8
FEW_WORDS, MOST_UNEQUAL = 12, 0.5
_STOP_BYTE, _S = b".s"


def link_equivalents(evidence: Evidence, quantities: Quantities) -> None:
    """Link equal quantities, joined words, slips and acronyms, and note the reason of each."""
    _link_equivalents(evidence, quantities, np.empty(SLIP_SCRATCH, np.uint8))


@inline
def is_worth_reading(offsets: np.ndarray, left: Leftovers, pair: int) -> bool:
    """Say no to long texts that share few words, where a slip or a phrase would change nothing."""
    unequal = left.offsets[2 * pair + 2] - left.offsets[2 * pair]
    return unequal <= max(FEW_WORDS, MOST_UNEQUAL * (offsets[2 * pair + 2] - offsets[2 * pair]))


@inline
def _link_spans(
    evidence: Evidence, first: int, end: int, other: int, other_end: int, note: int
) -> None:
    """Link the words of two spans that have no link yet, in order."""
    if first >= end or other >= other_end:
        return
    for own, own_end, target, target_end in (
        (first, end, other, other_end),
        (other, other_end, first, end),
    ):
        for token in range(own, own_end):
            if evidence.links.reasons[token] == UNMATCHED:
                set_link(
                    evidence.links, token, min(target + token - own, target_end - 1), SAME_WORD
                )
                evidence.notes[token] = note


@inline
def _words_to_link(quantity: Any, other: Any) -> tuple[int, int]:
    """Return the words to link of two equal quantities. A lone unit or bound stays a difference."""
    if other.dimension == PLAIN and quantity.dimension >= FIRST_CURRENCY:
        return int64(quantity.figure_first), int64(quantity.figure_end)
    if quantity.bound == other.bound:
        return int64(quantity.bound_first), int64(quantity.bound_end)
    return int64(quantity.first), int64(quantity.end)


@inline
def _link_quantities(evidence: Evidence, quantities: Quantities, pair: int) -> None:
    """Link them one to one. One that only repeats a value stays lone, and turns vague."""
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
                    _link_spans(evidence, first, last, other, other_last, SAME_QUANTITY)


@inline
def _shape_bit(length: int, initial: int) -> int:
    return 1 << (length + 5 * initial) % 63


@inline
def _link_joined_words(evidence: Evidence, own: np.ndarray, other: np.ndarray) -> None:
    """Link `website` to `web site`, and `F16` to `F-16`, but not `notable` to `not able`."""
    roles, shapes = evidence.sentences.roles, 0
    for token in own:
        shapes |= _shape_bit(traits_at(evidence, token).length, traits_at(evidence, token).initial)
    for k in range(len(other) - 1):
        first = int64(other[k])
        one, two = traits_at(evidence, first), traits_at(evidence, first + 1)
        is_possible = shapes & _shape_bit(one.length + two.length, one.initial) != 0
        if not is_possible or other[k + 1] != first + 1 or roles[first] & roles[first + 1] & NUMBER:
            continue
        head, tail = text_at(evidence, first), text_at(evidence, first + 1)
        for token in own:
            word, whole = int64(token), text_at(evidence, token)
            is_joined = are_same(whole[: len(head)], head) and are_same(whole[len(head) :], tail)
            fits = traits_at(evidence, word).length == one.length + two.length
            is_plain = one.length == 1 or not (roles[first] ^ roles[word]) & STOP
            if is_joined and fits and is_plain and evidence.links.reasons[word] == UNMATCHED:
                _link_spans(evidence, word, word + 1, first, first + 2, OTHER_SPELLING)


@inline
def _link_slip(evidence: Evidence, token: int, other: np.ndarray, scratch: np.ndarray) -> None:
    """Link a word that the lexicon lacks to the one that was meant. Two real words are no slip."""
    roles, slip = evidence.sentences.roles, traits_at(evidence, token)
    for k in range(len(other)):
        candidate = int64(other[k])
        meant = traits_at(evidence, candidate)
        length = int64(max(slip.length, meant.length))
        unshared = count_bits(int64(slip.letters ^ meant.letters))
        if unshared > 3 or length - min(slip.length, meant.length) > 2:
            continue
        if (
            evidence.links.reasons[candidate] != UNMATCHED
            or not meant.flags & ALPHABETIC
            or length > LONGEST_SLIP
            or roles[token] & roles[candidate] & CAPITALS
        ):
            continue
        is_name = roles[candidate] & CAPITALISED and not meant.flags & FAMILIAR
        shortest = SHORTEST_NAME_SLIP if is_name or not meant.flags & KNOWN else SHORTEST_SLIP
        allowed = 1 if length >= shortest or slip.letters == meant.letters else 0
        if length >= SHORTEST_DOUBLE_SLIP and meant.flags & KNOWN and slip.initial == meant.initial:
            allowed = 2
        x, y = text_at(evidence, token), text_at(evidence, candidate)
        if allowed and edit_distance(x, y, scratch) <= allowed:
            _link_spans(evidence, token, token + 1, candidate, candidate + 1, TYPING_SLIP)
            return


@inline
def _expansion_end(evidence: Evidence, token: int, first: int, end: int) -> int:
    """Return the end of the words from `first` whose initials spell the token, or else `first`."""
    roles, acronym = evidence.sentences.roles, text_at(evidence, token)
    at, last, place, spelled, unmatched, content = 0, len(acronym), first, 0, 0, 0
    while at < last and place < end:
        if acronym[at] == _STOP_BYTE:
            at += 1
        elif acronym[at] == traits_at(evidence, place).initial:
            if evidence.links.reasons[place] == UNMATCHED:
                unmatched += 1
            if not roles[place] & STOP:
                content += 1
            at, place, spelled = at + 1, place + 1, spelled + 1
        elif roles[place] & STOP and place - first < 2 * spelled:
            place += 1
        else:
            break
    is_whole = at == last or (at + 1 == last and acronym[at] == _S and spelled > 2)
    enough = 2 if roles[token] & CAPITALS else 3
    is_new = content >= 2 and unmatched >= max(2, spelled - 1)
    return place if is_whole and spelled >= enough and is_new else first


@inline
def _link_acronym(evidence: Evidence, token: int, other: np.ndarray, end: int) -> None:
    roles, initial = evidence.sentences.roles, traits_at(evidence, token).initial
    for first in other:
        if traits_at(evidence, first).initial == initial:
            last = _expansion_end(evidence, token, int64(first), end)
            if last > first:
                _link_spans(evidence, token, token + 1, int64(first), last, ACRONYM)
                roles[token] &= ~(STOP | QUESTION_WORD | PRONOUN)  # WHO, US
                return


@inline
def _link_spellings(evidence: Evidence, text: int, scratch: np.ndarray) -> None:
    """Link the joined words, slips and acronyms of one text to the words of the other."""
    roles, reasons = evidence.sentences.roles, evidence.links.reasons
    own, other = left_in(evidence.left, text), left_in(evidence.left, text ^ 1)
    other_end = int64(evidence.sentences.tokens.offsets[(text ^ 1) + 1])
    _link_joined_words(evidence, own, other)
    for token in own:
        word = traits_at(evidence, token)
        is_odd = not word.flags & FAMILIAR and not roles[token] & (STOP | NUMBER)
        if not (is_odd or roles[token] & CAPITALS) or reasons[token] != UNMATCHED:
            continue
        if word.flags & (KNOWN | ALPHABETIC) == ALPHABETIC:
            _link_slip(evidence, int64(token), other, scratch)
        if word.length <= LONGEST_ACRONYM and reasons[token] == UNMATCHED:
            _link_acronym(evidence, int64(token), other, other_end)


@kernel
def _link_equivalents(evidence: Evidence, quantities: Quantities, scratch: np.ndarray) -> None:
    for pair in range(len(evidence.closeness)):
        if is_worth_reading(evidence.sentences.tokens.offsets, evidence.left, pair):
            for text in range(2 * pair, 2 * pair + 2):
                _link_spellings(evidence, text, scratch)
        _link_quantities(evidence, quantities, pair)
