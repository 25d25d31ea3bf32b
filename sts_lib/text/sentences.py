"""Each text as its words in order, stop words kept, each marked with the part that it plays."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import kernel, step
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.text import english
from sts_lib.text.numbers import NumberRows, joined_number
from sts_lib.text.vocabulary import Tokens, Vocabulary

# What a word is, wherever it stands:
(
    STOP,
    NEGATOR,
    IMPLIED_NEGATOR,
    ARTICLE,
    COORDINATOR,
    CLAUSE_BREAK,
    QUESTION_WORD,
    MODAL,
    SYMMETRIC,
    BE,
    BY,
    PRONOUN,
) = (1 << bit for bit in range(12))
_AND, _ONLY, _OR, _WHY, _NO, _COMMA, _QUESTION_MARK, _SPELLED = (1 << bit for bit in range(12, 20))
# What its place makes of it:
NUMBER, NEGATED, IN_LIST, STARTS_CLAUSE, IN_QUESTION = (1 << bit for bit in range(20, 25))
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
        _AND: ["and"],
        _ONLY: ["only", "just", "matter", "wonder"],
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
            offsets,
            kept,
            roles,
            values,
        )
        return Sentences(tokens.select(offsets, kept), roles[: offsets[-1]], values)


@step
def _negates(own: int, before: int, after: int) -> bool:
    """Not in: not only, no matter, or not, why not, and the answer `No, ...`."""
    idiom = after & _ONLY or before & _WHY or (before & _OR and not own & _NO)
    return not (idiom or (own & _NO and after & _COMMA))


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
    classes: np.ndarray,
    numbers: np.ndarray,
    offsets: np.ndarray,
    kept: np.ndarray,
    roles: np.ndarray,
    values: np.ndarray,
) -> None:
    count, unlisted = 0, len(classes) - 1
    for text in range(len(offsets) - 1):
        start, end = count, tokens.offsets[text + 1]
        question = IN_QUESTION * (
            end > tokens.offsets[text]
            and classes[min(tokens.words[end - 1], unlisted)] & _QUESTION_MARK != 0
        )
        before, place, seen = 0, STARTS_CLAUSE, 0
        for token in range(tokens.offsets[text], end):
            word = tokens.words[token]
            own = np.int64(classes[min(word, unlisted)])
            if own & CLAUSE_BREAK:
                place = place & ~NEGATED | STARTS_CLAUSE
            if own & NEGATOR:
                after = classes[min(tokens.words[token + 1], unlisted)] if token + 1 < end else 0
                if _negates(own, before, after):
                    place |= NEGATED
                else:
                    own &= ~NEGATOR
            kept[count], roles[count] = (
                token,
                own | place | question | NUMBER * (numbers[word] == numbers[word]),
            )
            seen |= roles[count]
            count += is_word[word]
            place &= ~(IN_LIST * (own & ARTICLE == 0) | STARTS_CLAUSE) if is_word[word] else -1
            place |= IN_LIST * (own & COORDINATOR != 0)
            before = own
        offsets[text + 1] = count
        if seen & NUMBER:
            _read_numbers(numbers, tokens.words, kept, start, count, roles, values)
