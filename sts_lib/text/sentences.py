"""Each text as its words in order, stop words kept, each marked with the part that it plays."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import int64, kernel, step
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.text import english
from sts_lib.text.numbers import NumberRows, joined_number
from sts_lib.text.vocabulary import Tokens, Vocabulary

# What a word is, wherever it stands:
STOP, NEGATOR, IMPLIED_NEGATOR, ARTICLE, COORDINATOR, CLAUSE_BREAK = (1 << n for n in range(6))
QUESTION_WORD, MODAL, SYMMETRIC, BE, BY, PRONOUN, POSSESSIVE = (1 << n for n in range(6, 13))
_AND, _ONLY, _OR, _WHY, _NO, _COMMA, _QUESTION_MARK, _SPELLED = (1 << n for n in range(13, 21))
# What its place makes of it:
NUMBER, NEGATED, IN_LIST, STARTS_CLAUSE, IN_QUESTION = (1 << n for n in range(21, 26))
"""NEGATED: from a negator to its clause's end. IN_LIST: after a comma or a coordinator."""


class Sentences(NamedTuple):
    tokens: Tokens
    roles: np.ndarray  # by token: the flags above
    values: np.ndarray  # by token: the whole number that it is part of, where it is a NUMBER


def word_classes(lists: WordLists) -> dict[int, list[str]]:
    negators = [word for word in [*lists.negation, *english.NEGATORS] if word != "null"]
    return {
        STOP: [*lists.stop, *english.MODALS, *negators],
        NEGATOR: negators,
        IMPLIED_NEGATOR: english.IMPLIED_NEGATORS,
        ARTICLE: english.ARTICLES,
        COORDINATOR: english.COORDINATORS,
        CLAUSE_BREAK: english.CLAUSE_BREAKS,
        QUESTION_WORD: english.QUESTION_WORDS,
        MODAL: english.MODALS,
        SYMMETRIC: english.SYMMETRIC_RELATIONS,
        PRONOUN: english.PRONOUNS,
        BE: english.FORMS_OF_BE,
        BY: ["by"],
        POSSESSIVE: ["'s"],
        _AND: ["and"],
        _ONLY: ["only", "just", "merely", "matter", "wonder"],
        _OR: ["or"],
        _WHY: ["why"],
        _NO: ["no"],
        _COMMA: [",", ".", "!"],
        _QUESTION_MARK: ["?"],
        _SPELLED: [*english.CARDINALS, *english.ORDINALS],
    }


class SentenceReader:
    def __init__(self, vocabulary: Vocabulary, lists: WordLists) -> None:
        self._vocabulary = vocabulary
        self._numbers = NumberRows(vocabulary)
        self.classes = vocabulary.classes(word_classes(lists))

    def read(self, tokens: Tokens) -> Sentences:
        offsets, kept = np.zeros_like(tokens.offsets), np.empty_like(tokens.words)
        roles, values = np.empty_like(kept), np.empty(len(kept))
        _read(
            tokens,
            self._vocabulary.is_word,
            self.classes.flags,
            self._numbers.update(),
            np.empty_like(kept),
            offsets,
            kept,
            roles,
            values,
        )
        return Sentences(tokens.select(offsets, kept), roles[: offsets[-1]], values)


@step
def _negates(classes: np.ndarray, at: int, start: int, end: int) -> bool:
    """Not in: not only, no matter, or not, why not, no 6, `No, ...` and `..., isn't it?`."""
    before, after = classes[at - 1] if at > start else 0, classes[at + 1] if at + 1 < end else 0
    if after & _ONLY or before & _WHY:
        return False
    if classes[at] & _NO:
        return not (after & _COMMA or after & (NUMBER | _SPELLED) == NUMBER)
    is_tag = (
        at - 2 > start
        and at + 2 < end
        and classes[at - 2] & _COMMA
        and classes[at + 2] & _QUESTION_MARK
    )
    return not (before & _OR or is_tag)


@step
def _read_numbers(
    numbers: np.ndarray,
    words: np.ndarray,
    kept: np.ndarray,
    start: int,
    end: int,
    roles: np.ndarray,
    values: np.ndarray,
) -> None:
    first, total, last = start, np.nan, np.nan
    for at in range(start, end):
        value = numbers[words[kept[at]]]
        if not roles[at] & NUMBER:
            if not (roles[at] & _AND and last >= 100):  # two hundred and five
                total = last = np.nan
            continue
        goes_on = roles[at] & _SPELLED and (not roles[at] & STARTS_CLAUSE or last >= 100)
        total = joined_number(total, last, value) if goes_on else np.nan
        if np.isnan(total):
            first, total = at, value
        values[first : at + 1] = total
        last = value


@kernel
def _read(
    tokens: Tokens,
    is_word: np.ndarray,
    word_classes: np.ndarray,
    numbers: np.ndarray,
    classes: np.ndarray,
    offsets: np.ndarray,
    kept: np.ndarray,
    roles: np.ndarray,
    values: np.ndarray,
) -> None:
    for token in range(len(classes)):
        word = tokens.words[token]
        classes[token] = word_classes[min(word, len(word_classes) - 1)] | NUMBER * (
            numbers[word] == numbers[word]
        )
    count = 0
    for text in range(len(offsets) - 1):
        first, start, end = (
            count,
            int64(tokens.offsets[text]),
            int64(tokens.offsets[text + 1]),
        )
        place, seen = STARTS_CLAUSE, 0
        if end > start and classes[end - 1] & _QUESTION_MARK:
            place |= IN_QUESTION
        for token in range(start, end):
            own = int64(classes[token])
            place = place & ~NEGATED | STARTS_CLAUSE if own & CLAUSE_BREAK else place
            if own & NEGATOR:
                if _negates(classes, token, start, end):
                    place |= NEGATED
                else:
                    own &= ~NEGATOR
            kept[count], roles[count] = token, own | place
            seen |= own
            keep = is_word[tokens.words[token]]
            count += keep
            place &= ~(keep * (STARTS_CLAUSE | IN_LIST * (own & ARTICLE == 0)))
            place |= IN_LIST * (own & COORDINATOR != 0)
        offsets[text + 1] = count
        if seen & NUMBER:
            _read_numbers(numbers, tokens.words, kept, first, count, roles, values)
