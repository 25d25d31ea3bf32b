"""Gives each text as its words in order, stop words too, and tags the part that each plays."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import grown
from sts_lib.english import words as english
from sts_lib.english.numbers import joined_number, number_rows
from sts_lib.lexicon.strings import Strings, bytes_of
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.text.characters import decode, is_digit, is_symbol, without_line_break
from sts_lib.text.vocabulary import Tokens, Vocabulary

# What a word is, wherever it stands:
STOP, NEGATOR, IMPLIED_NEGATOR, ARTICLE, COORDINATOR, CLAUSE_BREAK = (1 << n for n in range(6))
QUESTION_WORD, MODAL, SYMMETRIC, BE, BY, PRONOUN, POSSESSIVE = (1 << n for n in range(6, 13))
_AND, _ONLY, _OR, _WHY, _NO, _COMMA, _QUESTION_MARK, _SPELLED = (1 << n for n in range(13, 21))
# What its place makes of it:
NUMBER, NEGATED, IN_LIST, STARTS_CLAUSE, IN_QUESTION = (1 << n for n in range(21, 26))
"""NEGATED runs from a negator to its clause's end. IN_LIST follows a comma or a coordinator."""
# How it is written, for a tagger that is told to look:
CAPITALISED, CAPITALS, IN_TITLE, _ENDS_SENTENCE, _SYMBOL = (1 << n for n in range(26, 31))
"""IN_TITLE marks a text with a capital on nearly every word, where capitals say nothing."""
_STOP_BYTE, _UPPER_A, _UPPER_Z, _A, _Z = b".AZaz"


class Sentences(NamedTuple):
    tokens: Tokens
    roles: np.ndarray  # by token: the flags above
    values: np.ndarray  # by token: the whole number that it is part of, where it is a NUMBER
    positions: np.ndarray  # by token: its place among the tokens that were tagged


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


class Tagger:
    """With `by_spelling`, it also tags capitals, symbols, and the full stops inside a paragraph."""

    def __init__(self, vocabulary: Vocabulary, lists: WordLists, by_spelling: bool = False) -> None:
        self._vocabulary = vocabulary
        self._by_spelling, self._looks, self._filled = by_spelling, np.zeros(1, np.int32), 0
        self._numbers = number_rows(vocabulary)
        self.classes = vocabulary.classes(word_classes(lists))

    def tag(self, tokens: Tokens) -> Sentences:
        if self._by_spelling:
            count = self._vocabulary.spelling_count
            self._looks = grown(self._looks, count)
            _describe_spellings(self._vocabulary.spellings, self._filled, count, self._looks)
            self._filled = count
        known = _Known(self._vocabulary.is_word, self.classes, self._numbers.update(), self._looks)
        classes, roles, kept = (np.empty_like(tokens.words) for _ in range(3))
        offsets = np.zeros_like(tokens.offsets)
        out = Sentences(tokens._replace(offsets=offsets), roles, np.empty(len(kept)), kept)
        _tag(tokens, known, classes, out)
        return out._replace(tokens=tokens.select(offsets, kept), roles=roles[: offsets[-1]])


class _Known(NamedTuple):
    is_word: np.ndarray  # by word, as the next two are
    classes: np.ndarray
    numbers: np.ndarray
    looks: np.ndarray  # by spelling


@kernel
def _describe_spellings(spellings: Strings, first: int, count: int, out: np.ndarray) -> None:
    for spelling in range(first, count):
        text, upper, lower = without_line_break(bytes_of(spellings, spelling)), 0, 0
        for byte in text:
            if _UPPER_A <= byte <= _UPPER_Z:
                upper += 1
            elif _A <= byte <= _Z:
                lower += 1
        code, _ = decode(text, 0)
        is_capital = _UPPER_A <= code <= _UPPER_Z or 0xC0 <= code <= 0xDE
        looks = CAPITALISED if is_capital else 0
        if upper >= 2 and lower <= upper // 3:
            looks |= CAPITALS
        # Dr. and Mrs. end no sentence.
        is_whole = lower >= (3 if is_capital else 2) or is_digit(text[max(len(text) - 2, 0)])
        if is_whole and text[len(text) - 1] == _STOP_BYTE:
            looks |= _ENDS_SENTENCE
        out[spelling] = looks | _SYMBOL if is_symbol(code) else looks


@inline
def _negates(classes: np.ndarray, at: int, start: int, end: int) -> bool:
    """Say whether a negator denies, unlike in not only, or not, why not, no 6 or `, isn't it?`."""
    before, after = classes[at - 1] if at > start else 0, classes[at + 1] if at + 1 < end else 0
    if after & _ONLY or before & _WHY:
        return False
    if classes[at] & _NO:
        return not (after & _COMMA or after & (NUMBER | _SPELLED) == NUMBER)
    has_room = at - 2 > start and at + 2 < end
    is_tag = has_room and classes[at - 2] & _COMMA and classes[at + 2] & _QUESTION_MARK
    return not (before & _OR or is_tag)


@inline
def _join_numbers(
    numbers: np.ndarray, words: np.ndarray, start: int, end: int, out: Sentences
) -> None:
    """Give each word of a number, such as `two hundred`, the value of the whole."""
    kept, roles, values = out.positions, out.roles, out.values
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
def _tag(tokens: Tokens, known: _Known, classes: np.ndarray, out: Sentences) -> None:
    """Fill `out`, but for its words and spellings. `classes` is scratch, by token."""
    for token in range(len(classes)):
        word, spelling = tokens.words[token], tokens.spellings[token]
        classes[token] = 0 if np.isnan(known.numbers[word]) else NUMBER
        classes[token] |= known.classes[min(word, len(known.classes) - 1)]
        classes[token] |= known.looks[min(spelling, len(known.looks) - 1)]
    count = 0
    for text in range(len(tokens.offsets) - 1):
        first, start, end = count, int64(tokens.offsets[text]), int64(tokens.offsets[text + 1])
        place, seen, capitalised, content = STARTS_CLAUSE, 0, 0, 0
        if end > start and classes[end - 1] & _QUESTION_MARK:
            place |= IN_QUESTION
        for token in range(start, end):
            own = int64(classes[token])
            if own & CLAUSE_BREAK:
                place = place & ~NEGATED | STARTS_CLAUSE
            if own & NEGATOR:
                if _negates(classes, token, start, end):
                    place |= NEGATED
                else:
                    own &= ~NEGATOR
            seen |= own
            if known.is_word[tokens.words[token]] or own & _SYMBOL:
                out.positions[count], out.roles[count] = token, own | place
                count += 1
                if not own & (STOP | NUMBER):
                    content += 1
                place &= ~STARTS_CLAUSE if own & ARTICLE else ~(STARTS_CLAUSE | IN_LIST)
            if own & (STOP | NUMBER | CAPITALISED) == CAPITALISED:
                capitalised += 1
            if own & COORDINATOR:
                place |= IN_LIST
            if own & _ENDS_SENTENCE:
                place = place & ~NEGATED | STARTS_CLAUSE
        out.tokens.offsets[text + 1] = count
        if content >= 4 and capitalised >= content - content // 8:
            for word in range(first, count):
                out.roles[word] |= IN_TITLE
        if seen & NUMBER:
            _join_numbers(known.numbers, tokens.words, first, count, out)
