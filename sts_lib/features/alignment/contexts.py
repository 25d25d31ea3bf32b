"""Describes each word that differs or has moved, with its context, for softalign-3's comparer.

All that it says is whole numbers, so the comparer's integer sums are the same on any CPU.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.english.sentences import (
    CAPITALISED,
    IN_LIST,
    IN_QUESTION,
    IN_TITLE,
    NEGATED,
    NUMBER,
    STARTS_CLAUSE,
    STOP,
)
from sts_lib.features.alignment.columns import CONFLICTS
from sts_lib.features.alignment.equivalents import PHRASE
from sts_lib.features.alignment.evidence import Evidence, traits_at
from sts_lib.features.alignment.kin import KIN_COUNT
from sts_lib.features.alignment.links import NO_PARTNER, REASONS, SAME_WORD
from sts_lib.features.alignment.slots import is_anchor
from sts_lib.features.alignment.traits import ALPHABETIC, ENDINGS, FAMILIAR, KNOWN, PROPER
from sts_lib.text.vocabulary import pair_bounds

_BEFORE, _OWN, _AFTER, WINDOW = range(4)
"""A word is seen with the word before it and the word after it."""
EDGE, NO_WORD, NO_PIECE, FIRST_PIECE = range(4)
"""A window holds each word's first piece plus FIRST_PIECE, or else one of the other three."""
CLASSES = "none stop number letter code name unknown rare word".split()
_NONE, _STOP, _NUMBER, _LETTER, _CODE, _NAME, _UNKNOWN, _RARE, _WORD = range(len(CLASSES))
STEPS = ("in step", "fewer between", "more between", "far ahead", "back", "nowhere")
"""These say where a word's counterpart stands, from the partner of the last anchor."""
_IN_STEP, _FEWER, _MORE, _FAR, _BACK, _NOWHERE = range(len(STEPS))
_STRENGTHS, _WEIGHTS, _GAPS = 10, 8, 4
CASES = {
    "reason, whether mutual, whether the counterpart is equal to another": (
        len(REASONS) + PHRASE + 1,
        2,
        2,
    ),
    "strength, weight": (_STRENGTHS + 1, _WEIGHTS),
    "classes": (len(CLASSES), len(CLASSES)),
    "steps from the left and from the right, whether an anchor": (len(STEPS), len(STEPS), 2),
    "kin, anchors": (KIN_COUNT, 3),
    "endings": (len(ENDINGS), len(ENDINGS) + 1),
    "conflict, negations": (len(CONFLICTS) + 1, 2, 2),
    "words since the last row, clause, list, question": (_GAPS, 2, 2, 2),
}
"""A word falls in one case of each table. All cases are numbered in one row."""
*_FIRST_CASES, CASE_COUNT = np.cumsum([0, *map(prod, CASES.values())]).tolist()
_FIRST = tuple(_FIRST_CASES)
WORD_PAIRS, PAIR_BUCKETS = 3, 30_011
"""The word with its counterpart, and with each neighbour, is hashed to a case past CASE_COUNT."""
_CLASS_COUNT, _STEP_COUNT, _REASON_COUNT, _ENDING_COUNT = map(
    len, (CLASSES, STEPS, REASONS, ENDINGS)
)
_HIGHEST_BIT = np.array([mark.bit_length() for mark in range(1 << len(CONFLICTS))])


class Contexts(NamedTuple):
    """Text i has the rows `offsets[i]` to `offsets[i + 1] - 1`."""

    offsets: np.ndarray
    windows: np.ndarray  # the word's WINDOW, and then its counterpart's
    cases: np.ndarray  # CASES, and then WORD_PAIRS


class _Pair(NamedTuple):
    """Each array has an item for each token of one pair, from its first."""

    pieces: np.ndarray  # as in a window. Each text's stand between two of EDGE.
    classes: np.ndarray
    others: np.ndarray  # the token of its counterpart
    is_anchor: np.ndarray
    from_left: np.ndarray  # one of STEPS
    from_right: np.ndarray
    described: np.ndarray  # the tokens of one text that get a row


def describe_contexts(
    evidence: Evidence, marks: np.ndarray, weights: np.ndarray, gates: np.ndarray
) -> Contexts:
    """Describe the pairs whose gate is over 0. `weights` are by word."""
    tokens, windows = evidence.sentences.tokens, np.empty((len(marks), 2 * WINDOW), np.int32)
    cases = np.empty((len(marks), len(CASES) + WORD_PAIRS), np.int16)
    out = Contexts(np.zeros_like(tokens.offsets), windows, cases)
    scratch = _Pair(*np.empty((len(_Pair._fields), tokens.longest_pair() + 3), np.int32))
    _describe(evidence, marks, weights, gates, scratch, out)
    return Contexts(out.offsets, windows[: out.offsets[-1]], cases[: out.offsets[-1]])


def _word_class(facts: int) -> int:
    """Give the class of a word with these of the facts below."""
    if facts & _IS_NUMBER:
        return _NUMBER
    if facts & ALPHABETIC and facts & _IS_SINGLE and (facts & _HAS_CAPITAL or not facts & _IS_STOP):
        return _LETTER
    if facts & _IS_STOP:
        return _STOP
    if not facts & ALPHABETIC:
        return _CODE
    if facts & _HAS_CAPITAL or facts & (PROPER | FAMILIAR) == PROPER:
        return _NAME
    if facts & FAMILIAR:
        return _WORD
    return _RARE if facts & KNOWN else _UNKNOWN


_TRAITS = PROPER | FAMILIAR | KNOWN | ALPHABETIC
_IS_NUMBER, _IS_STOP, _HAS_CAPITAL, _IS_SINGLE = (_TRAITS + 1 << bit for bit in range(4))
_CLASS_BY_FACTS = np.array([_word_class(facts) for facts in range(2 * _IS_SINGLE)], np.uint8)
"""Looking a class up is faster than branches that the CPU cannot foresee."""
_STEP_BY_LEAD = np.array([_FEWER, _IN_STEP, _MORE, _MORE, _MORE, _FAR])
"""By how much farther the counterpart is from the anchor's partner than the word from the anchor,
starting at -1."""


@inline
def _gather(evidence: Evidence, start: int, middle: int, end: int, pair: _Pair) -> None:
    pair.pieces[0] = pair.pieces[middle - start + 1] = pair.pieces[end - start + 2] = EDGE
    for token in range(start, end):
        role, traits, k = evidence.sentences.roles[token], traits_at(evidence, token), token - start
        facts = traits.flags & _TRAITS | _IS_SINGLE * int(traits.length == 1)
        facts |= _IS_NUMBER * int(role & NUMBER != 0) | _IS_STOP * int(role & STOP != 0)
        facts |= _HAS_CAPITAL * int(role & (CAPITALISED | STARTS_CLAUSE | IN_TITLE) == CAPITALISED)
        pair.classes[k], pair.is_anchor[k] = (
            _CLASS_BY_FACTS[facts],
            is_anchor(evidence.links, token),
        )
        pair.pieces[k + (1 if token < middle else 2)] = FIRST_PIECE + traits.first_piece
        counterpart, partner = evidence.counterparts[token], evidence.links.partners[token]
        pair.others[k] = partner if counterpart == NO_PARTNER else counterpart


@inline
def _find_steps(
    pair: _Pair, start: int, edge: int, count: int, other_edge: int, direction: int, out: np.ndarray
) -> None:
    """Walk the `count` tokens past a text's `edge`. The two edges count as linked anchors."""
    anchor, partner, token = edge, other_edge, edge
    for _ in range(count):
        token += direction
        other = int64(pair.others[token - start])
        distance = direction * (other - partner)
        lead = min(max(distance - direction * (token - anchor), -1), len(_STEP_BY_LEAD) - 2)
        step = _STEP_BY_LEAD[lead + 1] if distance > 0 else _BACK
        out[token - start] = _NOWHERE if other == NO_PARTNER else step
        is_sure = pair.is_anchor[token - start] != 0
        anchor, partner = token if is_sure else anchor, other if is_sure else partner


@inline
def _cases(
    evidence: Evidence, pair: _Pair, start: int, token: int, weight: np.float32, mark: int, gap: int
) -> tuple[int, ...]:
    """Return the word's case in each table of CASES."""
    links, role, k = evidence.links, int64(evidence.sentences.roles[token]), token - start
    other, other_class, other_ending, other_negated, standing = (
        int64(pair.others[k]),
        _NONE,
        0,
        0,
        0,
    )
    if other != NO_PARTNER:
        other_class = int64(pair.classes[other - start])
        other_ending = 1 + traits_at(evidence, other).ending
        other_negated = int(evidence.sentences.roles[other] & NEGATED != 0)
        is_mutual = pair.others[other - start] == token
        standing = 2 * int(is_mutual) + int(links.reasons[other] == SAME_WORD)
    note = int64(evidence.notes[token])
    reason = _REASON_COUNT + note if note else int64(links.reasons[token])
    strength = min(int(links.strengths[token] * _STRENGTHS), _STRENGTHS)
    place = 4 * int(role & STARTS_CLAUSE != 0) + 2 * int(role & IN_LIST != 0)
    return (
        4 * reason + standing,
        strength * _WEIGHTS + min(int(4 * weight), _WEIGHTS - 1),
        int64(pair.classes[k]) * _CLASS_COUNT + other_class,
        2 * (int64(pair.from_left[k]) * _STEP_COUNT + pair.from_right[k]) + pair.is_anchor[k],
        3 * int64(evidence.kin[token]) + evidence.anchors[token],
        int64(traits_at(evidence, token).ending) * (_ENDING_COUNT + 1) + other_ending,
        4 * _HIGHEST_BIT[mark] + 2 * int(role & NEGATED != 0) + other_negated,
        8 * min(gap, _GAPS - 1) + place + int(role & IN_QUESTION != 0),
    )


@inline
def _hash_word_pairs(window: np.ndarray, out: np.ndarray) -> None:
    before, own, after = int64(window[_BEFORE]), int64(window[_OWN]), int64(window[_AFTER])
    other = int64(window[WINDOW + _OWN])
    keys = (
        40_503 * min(own, other) + 9_973 * max(own, other),
        50_021 * before + 7_919 * own + 1,
        50_021 * own + 7_919 * after + 1,
    )
    for k in range(WORD_PAIRS):
        out[k] = CASE_COUNT + uint64(keys[k]) % uint64(PAIR_BUCKETS)


@inline
def _choose_tokens(
    evidence: Evidence, marks: np.ndarray, start: int, first: int, end: int, pair: _Pair
) -> np.ndarray:
    """List the tokens of one text that differ, have moved or are in a conflict."""
    count = 0
    for token in range(first, end):
        differs = (evidence.links.reasons[token] != SAME_WORD) | (evidence.notes[token] != 0)
        has_moved = max(pair.from_left[token - start], pair.from_right[token - start]) >= _FAR
        is_chosen = differs | has_moved | (marks[token] != 0)
        pair.described[count] = token
        count += is_chosen  # A branch here would be mispredicted on every third word.
    return pair.described[:count]


@kernel
def _describe(
    evidence: Evidence,
    marks: np.ndarray,
    weights: np.ndarray,
    gates: np.ndarray,
    pair: _Pair,
    out: Contexts,
) -> None:
    offsets, words = evidence.sentences.tokens.offsets, evidence.sentences.tokens.words
    for text in range(len(offsets) - 1):
        row = int64(out.offsets[text])
        out.offsets[text + 1] = row
        if gates[text >> 1] <= 0:
            continue
        (start, middle, end), side = pair_bounds(offsets, text >> 1), text & 1
        if side == 0:
            _gather(evidence, start, middle, end, pair)
        first, count = int64(offsets[text]), int64(offsets[text + 1] - offsets[text])
        other_first, other_end = int64(offsets[text ^ 1]), int64(offsets[(text ^ 1) + 1])
        _find_steps(pair, start, first - 1, count, other_first - 1, 1, pair.from_left)
        _find_steps(pair, start, first + count, count, other_end, -1, pair.from_right)
        previous = first - 1
        for chosen in _choose_tokens(evidence, marks, start, first, first + count, pair):
            token, window = int64(chosen), out.windows[row]
            other = pair.others[token - start]
            for k in range(WINDOW):
                window[k] = pair.pieces[token - start + side + k]
                theirs = pair.pieces[max(other - start, 0) + 1 - side + k]
                window[WINDOW + k] = NO_WORD if other == NO_PARTNER else theirs
            weight, gap = weights[words[token]], token - previous - 1
            cases = _cases(evidence, pair, start, token, weight, marks[token], gap)
            for table in range(len(cases)):
                out.cases[row, table] = _FIRST[table] + cases[table]
            _hash_word_pairs(window, out.cases[row][len(cases) :])
            previous, row = token, row + 1
        out.offsets[text + 1] = row
