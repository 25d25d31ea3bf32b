"""Describes each word that has no equal on the other side, for softalign-2's reader."""

from math import prod
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.simd import prefetch
from sts_lib.english.sentences import IN_QUESTION, NEGATED, NEGATOR, NUMBER, STARTS_CLAUSE, STOP
from sts_lib.features.alignment.details import NAME, PERHAPS_NAME, name_grade
from sts_lib.features.alignment.equivalents import PHRASE
from sts_lib.features.alignment.evidence import Evidence, traits_at
from sts_lib.features.alignment.kin import KIN_COUNT
from sts_lib.features.alignment.links import NO_PARTNER, REASONS, SAME_WORD
from sts_lib.features.alignment.phrases import OTHER_PHRASE
from sts_lib.features.alignment.slots import LEAST_CLOSENESS
from sts_lib.features.alignment.traits import ENDINGS, KNOWN, SYMBOL
from sts_lib.features.word_vectors import WordVectors, cosine, prefetch_vector

NO_WORD = -1
VECTOR_COLUMNS = 8
"""The reader sees this much of a word's unit vector. It would learn more of it by heart."""
WORDS = ("own", "counterpart", "before", "after")
_OWN, _COUNTERPART, _BEFORE, _AFTER = range(len(WORDS))
SORTS = "none stop closed negator number word unknown perhaps_name name phrase".split()
_NONE, _STOP, _CLOSED, _NEGATOR, _NUMBER, _WORD, _UNKNOWN, _PERHAPS_NAME, _NAME, _PHRASE = range(10)
_WIDTHS, _ANCHORS = 5, 3
CASES = {
    "reason by anchors": (len(REASONS) + 1, _ANCHORS),
    "kin by anchors": (KIN_COUNT, _ANCHORS),
    "sorts": (len(SORTS), len(SORTS)),
    "endings": (len(ENDINGS), len(ENDINGS) + 1),
    "widths, and whether mutual": (_WIDTHS, _WIDTHS, 2),
    "conflict, negations, question, clause": (2, 2, 2, 2, 2),
}
"""A difference falls in one case of each table. All cases are numbered in one row."""
*_FIRST_CASES, CASE_COUNT = np.cumsum([0, *map(prod, CASES.values())]).tolist()
_FIRST = tuple(_FIRST_CASES)
AMOUNTS = (
    "strength",
    "cosine",
    "weight",
    "counterpart's weight",
    "share of its side",
    "closeness",
    "shortness",
    "place",
    *(f"{word} vector {k}" for word in WORDS[:2] for k in range(VECTOR_COLUMNS)),
)
_STRENGTH, _COSINE, _WEIGHT, _OTHER_WEIGHT, _SHARE_OF_SIDE, _CLOSENESS, _SHORTNESS = range(7)
_PLACE, _OWN_VECTOR, _OTHER_VECTOR = 7, 8, 8 + VECTOR_COLUMNS
_SORT_COUNT, _REASON_COUNT, _ENDING_COUNT = len(SORTS), len(REASONS), len(ENDINGS)
_F = np.float32


class Differences(NamedTuple):
    """Text i has the rows `offsets[i]` to `offsets[i + 1] - 1`."""

    offsets: np.ndarray
    pieces: np.ndarray  # for each of WORDS: its one piece, SEVERAL_PIECES or NO_WORD
    cases: np.ndarray  # CASES
    amounts: np.ndarray  # AMOUNTS


def describe_differences(
    evidence: Evidence, marks: np.ndarray, vectors: WordVectors
) -> Differences:
    left = evidence.left
    room = int(left.offsets[-1])
    out = Differences(
        np.zeros_like(left.offsets),
        np.empty((room, len(WORDS)), np.int32),
        np.empty((room, len(CASES)), np.int32),
        np.empty((room, len(AMOUNTS)), np.float32),
    )
    _describe(evidence, marks, vectors, out)
    return Differences(out.offsets, *(rows[: out.offsets[-1]] for rows in out[1:]))


@inline
def _word_class(evidence: Evidence, token: int) -> int:
    """Return the first of SORTS that fits the word, from the most telling down."""
    role, traits = evidence.sentences.roles[token], traits_at(evidence, token)
    if role & (NEGATOR | NUMBER):
        return _NEGATOR if role & NEGATOR else _NUMBER
    if traits.classes:
        return _CLOSED
    if evidence.phrase_senses[token] == OTHER_PHRASE:
        return _PHRASE
    if role & STOP:
        return _STOP
    grade = name_grade(role, traits.flags)
    if grade in (NAME, PERHAPS_NAME):
        return _NAME if grade == NAME else _PERHAPS_NAME
    return _WORD if traits.flags & (KNOWN | SYMBOL) == KNOWN else _UNKNOWN


@inline
def _cases(evidence: Evidence, token: int, other: int, in_conflict: bool) -> tuple[int, ...]:
    """Return the word's case in each table of CASES. With no counterpart, `other` is the word."""
    roles, widths, anchors = (
        evidence.sentences.roles,
        evidence.slots.widths,
        evidence.anchors[token],
    )
    other_class, other_ending, other_width = _NONE, 0, 0
    if other != token:
        other_class = _word_class(evidence, other)
        other_ending, other_width = 1 + traits_at(evidence, other).ending, widths[other]
    is_phrase = evidence.notes[token] == PHRASE
    reason = _REASON_COUNT if is_phrase else int64(evidence.links.reasons[token])
    both_widths = min(widths[token], _WIDTHS - 1) * _WIDTHS + min(other_width, _WIDTHS - 1)
    context = int(in_conflict) + 2 * int(roles[token] & NEGATED != 0)
    context += 4 * int(roles[other] & NEGATED != 0) + 8 * int(roles[token] & IN_QUESTION != 0)
    return (
        reason * _ANCHORS + anchors,
        int64(evidence.kin[token]) * _ANCHORS + anchors,
        _word_class(evidence, token) * _SORT_COUNT + other_class,
        int64(traits_at(evidence, token).ending) * (_ENDING_COUNT + 1) + other_ending,
        2 * both_widths + int(evidence.counterparts[other] == token),
        context + 16 * int(roles[token] & STARTS_CLAUSE != 0),
    )


@kernel
def _describe(
    evidence: Evidence, marks: np.ndarray, vectors: WordVectors, out: Differences
) -> None:
    offsets, words = evidence.sentences.tokens.offsets, evidence.sentences.tokens.words
    links, left, row = evidence.links, evidence.left, 0
    for text in range(len(offsets) - 1):
        out.offsets[text + 1] = row
        if evidence.closeness[text >> 1] <= LEAST_CLOSENESS:
            continue
        if text & 1 == 0:
            for token in left.tokens[left.offsets[text] : left.offsets[text + 2]]:
                prefetch_vector(vectors, words[token])
                prefetch(vectors.inverse_norms, words[token])
                prefetch(evidence.traits.words, words[token])
        start, end, total = int64(offsets[text]), int64(offsets[text + 1]), _F(0.01)
        for token in range(start, end):
            total += vectors.lengths[words[token]]
        per_weight, per_word = _F(1) / total, _F(1) / _F(max(end - start, 1))
        for k in range(left.offsets[text], left.offsets[text + 1]):
            token = int64(left.tokens[k])
            if links.reasons[token] == SAME_WORD:
                continue
            has_other = evidence.counterparts[token] != NO_PARTNER
            other = int64(evidence.counterparts[token]) if has_other else token
            pieces, amounts = out.pieces[row], out.amounts[row]
            pieces[_OWN] = traits_at(evidence, token).piece
            pieces[_COUNTERPART] = traits_at(evidence, other).piece if has_other else NO_WORD
            pieces[_BEFORE] = traits_at(evidence, token - 1).piece if token > start else NO_WORD
            pieces[_AFTER] = traits_at(evidence, token + 1).piece if token + 1 < end else NO_WORD

            cases = _cases(evidence, token, other, marks[token] != 0)
            for table in range(len(cases)):
                out.cases[row, table] = _FIRST[table] + cases[table]

            x, y = words[token], words[other]
            amounts[_STRENGTH] = links.strengths[token]
            amounts[_COSINE] = cosine(vectors, x, y) if has_other else _F(0)
            amounts[_WEIGHT] = min(vectors.lengths[x], _F(3))
            amounts[_OTHER_WEIGHT] = min(vectors.lengths[y], _F(3)) if has_other else _F(0)
            amounts[_SHARE_OF_SIDE] = vectors.lengths[x] * per_weight
            amounts[_CLOSENESS] = evidence.closeness[text >> 1]
            amounts[_SHORTNESS] = np.sqrt(per_word)
            amounts[_PLACE] = _F(token - start) * per_word
            own, theirs = vectors.inverse_norms[x], vectors.inverse_norms[y] if has_other else _F(0)
            for column in range(VECTOR_COLUMNS):
                amounts[_OWN_VECTOR + column] = own * _F(vectors.rows[x, column])
                amounts[_OTHER_VECTOR + column] = theirs * _F(vectors.rows[y, column])
            row += 1
        out.offsets[text + 1] = row
