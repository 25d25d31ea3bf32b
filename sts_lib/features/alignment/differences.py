"""Each word that has no equal on the other side, described for the reader of differences."""

from math import prod
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.simd import prefetch
from sts_lib.english.sentences import IN_QUESTION, NEGATED, NEGATOR, NUMBER, STARTS_CLAUSE, STOP
from sts_lib.features.alignment.details import NAME, PERHAPS_NAME, Evidence, name_grade
from sts_lib.features.alignment.equivalents import PHRASE
from sts_lib.features.alignment.kin import KIN
from sts_lib.features.alignment.links import NO_PARTNER, REASONS, SAME_WORD, Leftovers
from sts_lib.features.alignment.phrases import OTHER_PHRASE
from sts_lib.features.alignment.slots import LEAST_CLOSENESS
from sts_lib.features.alignment.traits import ENDINGS, KNOWN, SYMBOL
from sts_lib.features.word_vectors import WordVectors, cosine, prefetch_vector

NO_WORD = -1
VECTOR_COLUMNS = 8
"""The first of a word's unit vector. More of them were learned by heart, and did not carry over."""
WORDS = ("own", "counterpart", "before", "after")
SORTS = "none stop closed negator number word unknown perhaps_name name phrase".split()
_NONE, _STOP, _CLOSED, _NEGATOR, _NUMBER, _WORD, _UNKNOWN, _PERHAPS_NAME, _NAME, _PHRASE = range(10)
_WIDTHS, _ANCHORS = 5, 3
CASES = {
    "reason by anchors": (len(REASONS) + 1, _ANCHORS),
    "kin by anchors": (len(KIN), _ANCHORS),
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
_FIRST_VECTOR = len(AMOUNTS) - 2 * VECTOR_COLUMNS
_SORT_COUNT, _REASON_COUNT, _ENDING_COUNT = len(SORTS), len(REASONS), len(ENDINGS)
_F = np.float32


class Differences(NamedTuple):
    """Text i has the rows `offsets[i]` to `offsets[i + 1] - 1`."""

    offsets: np.ndarray
    pieces: np.ndarray  # for each of WORDS: its one piece, SEVERAL_PIECES or NO_WORD
    cases: np.ndarray  # CASES
    amounts: np.ndarray  # AMOUNTS


def describe_differences(
    evidence: Evidence, notes: np.ndarray, marks: np.ndarray, left: Leftovers, vectors: WordVectors
) -> Differences:
    room = int(left.offsets[-1])
    out = Differences(
        np.zeros_like(left.offsets),
        np.empty((room, len(WORDS)), np.int32),
        np.empty((room, len(CASES)), np.int32),
        np.empty((room, len(AMOUNTS)), np.float32),
    )
    _describe(evidence, notes, marks, left, vectors, out)
    return Differences(out.offsets, *(rows[: out.offsets[-1]] for rows in out[1:]))


@inline
def _sort(evidence: Evidence, token: int) -> int:
    role, word = evidence.sentences.roles[token], evidence.sentences.tokens.words[token]
    traits = evidence.traits[word]
    grade = name_grade(role, traits.flags)
    sort = _WORD if traits.flags & (KNOWN | SYMBOL) == KNOWN else _UNKNOWN
    sort = _PERHAPS_NAME if grade == PERHAPS_NAME else sort
    sort = _NAME if grade == NAME else sort
    sort = _STOP if role & STOP else sort
    sort = _PHRASE if evidence.counterparts.phrase_senses[token] == OTHER_PHRASE else sort
    sort = _CLOSED if traits.classes else sort
    sort = _NUMBER if role & NUMBER else sort
    return _NEGATOR if role & NEGATOR else sort


@kernel
def _describe(
    evidence: Evidence,
    notes: np.ndarray,
    marks: np.ndarray,
    left: Leftovers,
    vectors: WordVectors,
    out: Differences,
) -> None:
    offsets, words = evidence.sentences.tokens.offsets, evidence.sentences.tokens.words
    roles, links, found = evidence.sentences.roles, evidence.links, evidence.counterparts
    row = 0
    for text in range(len(offsets) - 1):
        out.offsets[text + 1] = row
        if found.closeness[text >> 1] <= LEAST_CLOSENESS:
            continue
        if text & 1 == 0:
            for k in range(left.offsets[text], left.offsets[text + 2]):
                prefetch_vector(vectors, words[left.tokens[k]])
                prefetch(vectors.inverse_norms, words[left.tokens[k]])
                prefetch(evidence.traits, words[left.tokens[k]])
        start, end, total = int64(offsets[text]), int64(offsets[text + 1]), _F(0.01)
        for token in range(start, end):
            total += vectors.lengths[words[token]]
        per_weight, per_word = _F(1) / total, _F(1) / _F(max(end - start, 1))
        for k in range(left.offsets[text], left.offsets[text + 1]):
            token = int64(left.tokens[k])
            if links.reasons[token] == SAME_WORD:
                continue
            has = found.tokens[token] != NO_PARTNER
            other = int64(found.tokens[token]) if has else token
            word, other_word = words[token], words[other]
            counterpart = evidence.traits[other_word].piece
            before = evidence.traits[words[max(token - 1, start)]].piece
            after = evidence.traits[words[min(token + 1, end - 1)]].piece
            out.pieces[row, 0] = evidence.traits[word].piece
            out.pieces[row, 1] = counterpart if has else NO_WORD
            out.pieces[row, 2] = before if token > start else NO_WORD
            out.pieces[row, 3] = after if token + 1 < end else NO_WORD

            reason = _REASON_COUNT if notes[token] == PHRASE else int64(links.reasons[token])
            ending = has * (1 + evidence.traits[other_word].ending)
            width, other_width = found.slots.widths[token], has * found.slots.widths[other]
            widths = min(width, _WIDTHS - 1) * _WIDTHS + min(other_width, _WIDTHS - 1)
            context = (marks[token] != 0) + 2 * (roles[token] & NEGATED != 0)
            context += 4 * (roles[other] & NEGATED != 0) + 8 * (roles[token] & IN_QUESTION != 0)
            cases = (
                reason * _ANCHORS + found.anchors[token],
                int64(found.kin[token]) * _ANCHORS + found.anchors[token],
                _sort(evidence, token) * _SORT_COUNT + has * _sort(evidence, other),
                int64(evidence.traits[word].ending) * (_ENDING_COUNT + 1) + ending,
                2 * widths + (found.tokens[other] == token),
                context + 16 * (roles[token] & STARTS_CLAUSE != 0),
            )
            for table in range(len(cases)):
                out.cases[row, table] = _FIRST[table] + cases[table]

            weight = vectors.lengths[word]
            out.amounts[row, 0] = links.strengths[token]
            out.amounts[row, 1] = _F(has) * cosine(vectors, word, other_word)
            out.amounts[row, 2] = min(weight, _F(3))
            out.amounts[row, 3] = _F(has) * min(vectors.lengths[other_word], _F(3))
            out.amounts[row, 4] = weight * per_weight
            out.amounts[row, 5] = found.closeness[text >> 1]
            out.amounts[row, 6] = np.sqrt(per_word)
            out.amounts[row, 7] = _F(token - start) * per_word
            own, theirs = vectors.inverse_norms[word], _F(has) * vectors.inverse_norms[other_word]
            for column in range(VECTOR_COLUMNS):
                at = _FIRST_VECTOR + column
                out.amounts[row, at] = own * _F(vectors.rows[word, column])
                out.amounts[row, at + VECTOR_COLUMNS] = theirs * _F(
                    vectors.rows[other_word, column]
                )
            row += 1
        out.offsets[text + 1] = row
