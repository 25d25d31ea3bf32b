"""Finds each text's language, and then each word's gloss, role and value in that language."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.english.numbers import joined_number
from sts_lib.english.sentences import (
    IMPLIED_NEGATOR,
    IN_LIST,
    IN_QUESTION,
    NEGATED,
    NEGATOR,
    NUMBER,
    STOP,
    Sentences,
)
from sts_lib.features.multilingual.glossary import NAME, Glossary
from sts_lib.lexicon.multilingual import NEGATION_STEPS, NO_GLOSS, Uses
from sts_lib.lexicon.strings import Strings, bytes_of
from sts_lib.text.characters import decode
from sts_lib.text.scripts import DIGIT, KATAKANA, LETTER, SYMBOL
from sts_lib.text.vocabulary import Tokens

ONE_LANGUAGE = 0.8
"""Two texts whose votes for the languages have this cosine are read in one language."""
DENIES, MAY_DENY = 0.0, -2.0
"""These are log odds. Between them a text neither raises a conflict of negation nor meets one."""
CONTRAST = 3.0
"""In one language, where shared words cancel out, this gap in the log odds decides such a text."""
LIGHT_WORD = 0.3
"""A word with no gloss and a shorter vector is taken for a stop word."""
LEAST_SCALE = 1000
"""Across languages such a gloss is no number: 万 is ten thousand, and its gloss may be million."""
_ENGLISH = 0
NO_USE = NO_NEGATOR = -1
_QUESTION_MARK, _COMMA, _HYPHEN, _SLASH = b"?,-/"
_SENTENCE_ENDS = tuple(map(ord, '.!?:"¿¡'))


class Known(NamedTuple):
    """This is what a vocabulary knows of its words. The last four are by word."""

    spellings: Strings
    words: Strings
    kinds: np.ndarray
    pieces: Ragged
    numbers: np.ndarray
    weights: np.ndarray


class Tagged(NamedTuple):
    sentences: Sentences
    glosses: np.ndarray  # by token
    denials: np.ndarray  # by text: the log odds that it denies something
    same_language: np.ndarray  # by pair: from 0 to 1


def tag(tokens: Tokens, known: Known, glossary: Glossary) -> Tagged:
    count, texts = len(tokens.words), len(tokens.offsets) - 1
    roles, kept, glosses = (np.empty(count, np.int32) for _ in range(3))
    offsets, by_pair = np.zeros_like(tokens.offsets), np.empty(tokens.pair_count, np.float32)
    sentences = Sentences(tokens._replace(offsets=offsets), roles, np.empty(count), kept)
    out = Tagged(sentences, glosses, np.empty(texts, np.float32), by_pair)
    _tag(tokens, known, glossary, np.empty((2, len(glossary.negation_priors)), np.int64), out)
    sentences = sentences._replace(tokens=tokens.select(offsets, kept), roles=roles[: offsets[-1]])
    return out._replace(sentences=sentences, glosses=glosses[: offsets[-1]])


@inline
def _vote(words: np.ndarray, known: Known, uses: Uses, votes: np.ndarray) -> None:
    """Each piece of each word gives each language the chance that it is in that language."""
    for word in words:
        if known.kinds[word] >= LETTER:
            for piece in row_of(known.pieces, word):
                for use in range(uses.offsets[piece], uses.offsets[piece + 1]):
                    votes[uses.languages[use]] += uses.shares[use]


@inline
def _likeness(x: np.ndarray, y: np.ndarray) -> float:
    """Return the cosine of two texts' votes, or 1 if one has none."""
    product = square_x = square_y = 0.0
    for k in range(len(x)):
        product += x[k] * y[k]
        square_x, square_y = square_x + x[k] * x[k], square_y + y[k] * y[k]
    return product / np.sqrt(square_x * square_y) if square_x * square_y > 0 else 1.0


@inline
def _winner(votes: np.ndarray) -> int:
    best = 0
    for language in range(len(votes)):
        if votes[language] > votes[best]:
            best = language
    return best


@inline
def _use_in(uses: Uses, piece: int, language: int) -> int:
    """Find the piece's use in this language, or else its commonest use."""
    first, end = int64(uses.offsets[piece]), int64(uses.offsets[piece + 1])
    for use in range(first, end):
        if uses.languages[use] == language:
            return use
    return first if first < end else NO_USE


@inline
def _read_word(word: int, language: int, known: Known, uses: Uses) -> tuple[int, int]:
    """Return a word's gloss, and what it adds to the log odds of a denial, in steps."""
    pieces, gloss, negation = row_of(known.pieces, word), NO_GLOSS, 0
    for piece in pieces:
        use = _use_in(uses, piece, language)
        if use != NO_USE and known.kinds[word] >= LETTER:
            negation += uses.negations[use]
            if len(pieces) == 1:
                gloss = int64(uses.glosses[use])
    return gloss, negation


@inline
def _first_character(table: Strings, string: int) -> int:
    return decode(bytes_of(table, string), 0)[0]


@inline
def _is_operator(words: np.ndarray, token: int, start: int, end: int, known: Known) -> bool:
    """A hyphen or a slash between two numbers is a symbol, and any other is punctuation."""
    if not start < token < end - 1:
        return False
    before, after = known.kinds[words[token - 1]], known.kinds[words[token + 1]]
    is_sign = _first_character(known.words, words[token]) in (_HYPHEN, _SLASH)
    return is_sign and before == DIGIT and after == DIGIT


@inline
def _role_without_gloss(tokens: Tokens, token: int, starts_sentence: bool, known: Known) -> int:
    word = tokens.words[token]
    if known.kinds[word] == DIGIT:
        return NUMBER
    if known.kinds[word] < LETTER:
        return 0
    written = _first_character(known.spellings, tokens.spellings[token])
    has_capital = written != _first_character(known.words, word) and written < 0x590
    if (has_capital and not starts_sentence) or known.kinds[word] == KATAKANA:
        return NAME
    return STOP if known.weights[word] < LIGHT_WORD else 0


@inline
def _joined(total: float, last: float, value: float) -> float:
    """Join numbers as English does, and also as languages that say `ten two` and `two ten`."""
    if last == 10 and 0 < value < 10:
        return total + value
    if value == 10 and 1 < last < 10:
        return total + 9 * last
    return joined_number(total, last, value)


@inline
def _join_numbers(first: int, end: int, out: Tagged) -> None:
    """Give the words of `two hundred` or `1.5 million` their value together."""
    roles, values = out.sentences.roles, out.sentences.values
    start, total, last = first, np.nan, np.nan
    for token in range(first, end):
        if not roles[token] & NUMBER:
            total = last = np.nan
            continue
        value, goes_on = values[token], out.glosses[token] != NO_GLOSS
        total = _joined(total, last, value) if goes_on else np.nan
        if np.isnan(total):
            start, total = token, value
        values[start : token + 1] = total
        last = value


@inline
def _tag_text(
    tokens: Tokens, text: int, language: int, known: Known, glossary: Glossary, out: Tagged
) -> int:
    """Add a text's words to `out`, and return the one that is likeliest to deny."""
    offsets, roles = out.sentences.tokens.offsets, out.sentences.roles
    start, end = int64(tokens.offsets[text]), int64(tokens.offsets[text + 1])
    first = count = int64(offsets[text])
    negator = NO_NEGATOR
    is_foreign = language != _ENGLISH and out.same_language[text // 2] < ONE_LANGUAGE
    negations, strongest, mark, of_all = 0, 0, _QUESTION_MARK, 0
    for token in range(start, end):
        word = tokens.words[token]
        if known.kinds[word] < SYMBOL and not _is_operator(tokens.words, token, start, end, known):
            mark = _first_character(known.words, word)
            if mark == _QUESTION_MARK and token == end - 1:
                of_all = IN_QUESTION
            continue
        gloss, negation = _read_word(word, language, known, glossary.uses)
        if gloss == NO_GLOSS:
            roles[count] = _role_without_gloss(tokens, token, mark in _SENTENCE_ENDS, known)
            out.sentences.values[count] = known.numbers[word]
        else:
            roles[count] = glossary.glosses.roles[gloss]
            out.sentences.values[count] = glossary.glosses.values[gloss]
            if is_foreign and glossary.glosses.values[gloss] >= LEAST_SCALE:
                roles[count] &= ~NUMBER
        if mark == _COMMA:
            roles[count] |= IN_LIST
        if negation > strongest:
            negator, strongest = count, negation
        out.sentences.positions[count], out.glosses[count] = token, gloss
        count, negations, mark = count + 1, negations + negation, 0
    offsets[text + 1] = count
    _join_numbers(first, count, out)
    out.denials[text] = glossary.negation_priors[language] + negations / NEGATION_STEPS
    for token in range(first, count):
        roles[token] |= of_all
    return negator


@inline
def _mark_denial(text: int, negator: int, in_one_language: bool, out: Tagged) -> None:
    """Languages differ in where a negator stands, so its scope is the whole text."""
    odds, other = out.denials[text], out.denials[text ^ 1]
    is_contrast = in_one_language and abs(odds - other) >= CONTRAST and min(odds, other) < DENIES
    if negator == NO_NEGATOR or odds <= MAY_DENY or (is_contrast and odds < other):
        return
    offsets, roles = out.sentences.tokens.offsets, out.sentences.roles
    roles[negator] |= NEGATOR if is_contrast or odds >= DENIES else IMPLIED_NEGATOR
    for token in range(offsets[text], offsets[text + 1]):
        roles[token] |= NEGATED


@kernel
def _tag(tokens: Tokens, known: Known, glossary: Glossary, votes: np.ndarray, out: Tagged) -> None:
    for pair in range(len(out.same_language)):
        for side in range(2):
            start, end = tokens.offsets[2 * pair + side], tokens.offsets[2 * pair + side + 1]
            votes[side][:] = 0
            _vote(tokens.words[start:end], known, glossary.uses, votes[side])
        out.same_language[pair] = _likeness(votes[0], votes[1])
        in_one_language = out.same_language[pair] >= ONE_LANGUAGE
        if in_one_language:
            for language in range(votes.shape[1]):
                votes[0, language] = votes[1, language] = votes[0, language] + votes[1, language]
        of_a = _tag_text(tokens, 2 * pair, _winner(votes[0]), known, glossary, out)
        of_b = _tag_text(tokens, 2 * pair + 1, _winner(votes[1]), known, glossary, out)
        _mark_denial(2 * pair, of_a, in_one_language, out)
        _mark_denial(2 * pair + 1, of_b, in_one_language, out)
