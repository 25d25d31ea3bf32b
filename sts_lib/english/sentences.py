"""Each text as its words in order, stop words kept, each marked with the part that it plays."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import grown
from sts_lib.english import words as english
from sts_lib.english.numbers import NumberRows, joined_number
from sts_lib.lexicon.strings import Strings
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.text.characters import decode, is_digit, is_symbol
from sts_lib.text.vocabulary import Tokens, Vocabulary

# What a word is, wherever it stands:
STOP, NEGATOR, IMPLIED_NEGATOR, ARTICLE, COORDINATOR, CLAUSE_BREAK = (1 << n for n in range(6))
QUESTION_WORD, MODAL, SYMMETRIC, BE, BY, PRONOUN, POSSESSIVE = (1 << n for n in range(6, 13))
_AND, _ONLY, _OR, _WHY, _NO, _COMMA, _QUESTION_MARK, _SPELLED = (1 << n for n in range(13, 21))
# What its place makes of it:
NUMBER, NEGATED, IN_LIST, STARTS_CLAUSE, IN_QUESTION = (1 << n for n in range(21, 26))
"""NEGATED: from a negator to its clause's end. IN_LIST: after a comma or a coordinator."""
# How it is written, for a reader that is told to look:
CAPITALISED, CAPITALS, IN_TITLE, _ENDS_SENTENCE, _SYMBOL = (1 << n for n in range(26, 31))
"""IN_TITLE: in a text with a capital on nearly every word, where capitals say nothing."""
_STOP_BYTE = ord(".")


class Sentences(NamedTuple):
    tokens: Tokens
    roles: np.ndarray  # by token: the flags above
    values: np.ndarray  # by token: the whole number that it is part of, where it is a NUMBER
    positions: np.ndarray  # by token: its place among the tokens that were read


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
    def __init__(self, vocabulary: Vocabulary, lists: WordLists, by_spelling: bool = False) -> None:
        """`by_spelling` also reads capitals, symbols, and the full stops inside a paragraph."""
        self._vocabulary = vocabulary
        self._by_spelling, self._looks, self._filled = by_spelling, np.zeros(1, np.int32), 0
        self._numbers = NumberRows(vocabulary)
        self.classes = vocabulary.classes(word_classes(lists))

    def read(self, tokens: Tokens) -> Sentences:
        if self._by_spelling:
            count = self._vocabulary.spelling_count
            self._looks = grown(self._looks, count)
            _read_spellings(self._vocabulary.spellings, self._filled, count, self._looks)
            self._filled = count
        offsets, kept = np.zeros_like(tokens.offsets), np.empty_like(tokens.words)
        roles, values = np.empty_like(kept), np.empty(len(kept))
        _read(
            tokens,
            self._vocabulary.is_word,
            self.classes.flags,
            self._looks,
            self._numbers.update(),
            np.empty_like(kept),
            offsets,
            kept,
            roles,
            values,
        )
        return Sentences(tokens.select(offsets, kept), roles[: offsets[-1]], values, kept)


@kernel
def _read_spellings(spellings: Strings, first: int, count: int, out: np.ndarray) -> None:
    data = spellings.data
    for spelling in range(first, count):
        start, end = int64(spellings.offsets[spelling]), int64(spellings.offsets[spelling + 1])
        code, upper, lower = decode(data, start)[0], 0, 0
        for at in range(start, end):
            upper += 65 <= data[at] <= 90
            lower += 97 <= data[at] <= 122
        is_capital = 65 <= code <= 90 or (0xC0 <= code <= 0xDE)
        looks = CAPITALISED * is_capital | CAPITALS * (upper >= 2 and lower <= upper // 3)
        # Dr. and Mrs. end no sentence.
        is_whole = lower >= (3 if is_capital else 2) or is_digit(data[max(end - 2, start)])
        looks |= _ENDS_SENTENCE * (data[end - 1] == _STOP_BYTE and is_whole)
        out[spelling] = looks | _SYMBOL * is_symbol(code)


@inline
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


@inline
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
    looks: np.ndarray,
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
        classes[token] |= looks[min(tokens.spellings[token], len(looks) - 1)]
    count = 0
    for text in range(len(offsets) - 1):
        first, start, end = (
            count,
            int64(tokens.offsets[text]),
            int64(tokens.offsets[text + 1]),
        )
        place, seen, capitalised, content = STARTS_CLAUSE, 0, 0, 0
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
            keep = is_word[tokens.words[token]] | (own & _SYMBOL != 0)
            count += keep
            content += keep & (own & (STOP | NUMBER) == 0)
            capitalised += own & (STOP | NUMBER | CAPITALISED) == CAPITALISED
            place &= ~(keep * (STARTS_CLAUSE | IN_LIST * (own & ARTICLE == 0)))
            place |= IN_LIST * (own & COORDINATOR != 0)
            place = place & ~NEGATED | STARTS_CLAUSE if own & _ENDS_SENTENCE else place
        offsets[text + 1] = count
        if content >= 4 and capitalised >= content - content // 8:
            for word in range(first, count):
                roles[word] |= IN_TITLE
        if seen & NUMBER:
            _read_numbers(numbers, tokens.words, kept, first, count, roles, values)
