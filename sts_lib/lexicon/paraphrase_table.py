"""Holds paraphrase rules over words and phrases, with the phrases in a trie."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.compiled.arrays import Ragged
from sts_lib.compiled.simd import prefetch
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import ABSENT, Strings

KIND = "paraphrases"
LONGEST_PHRASE = 6
"""A phrase has at most this many words, as in PPDB."""

Phrase = tuple[str, ...]


class ParaphraseTable(NamedTuple):
    """Phrases are numbered by length, then in alphabetical order; a word is its own phrase.

    `extensions` lists for each phrase, in order, the words that can follow it. The phrase that
    entry k of all those lists ends has the number k + the number of words.
    """

    words: Strings
    extensions: Ragged
    replacements: Ragged  # by phrase: the phrases that may replace it

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.require_kind(KIND)
        words = part.strings("words")
        word_count = len(words.offsets) - 1
        phrases = word_count + len(part.array("extensions.values", np.int32, None))
        extensions = part.ragged("extensions", phrases, word_count)
        return cls(words, extensions, part.ragged("replacements", phrases, phrases))


def paraphrases_part(rules: Iterable[tuple[Phrase, Phrase]], credit: Credit) -> Part:
    """Build the part. Each rule is a phrase and the one that replaces it, in plain form."""
    phrases = [phrase for rule in rules for phrase in rule]
    words = sorted({word for phrase in phrases for word in phrase})
    ids = {word: number for number, word in enumerate(words)}
    spelled = np.full((len(phrases), LONGEST_PHRASE), ABSENT, np.int32)
    for row, phrase in zip(spelled, phrases, strict=True):
        row[: len(phrase)] = [ids[word] for word in phrase]
    return compile_rules(words, spelled, credit)


def compile_rules(words: list[str], spelled: np.ndarray, credit: Credit) -> Part:
    """Build the part. Rows 2i and 2i + 1 of `spelled` are rule i: ids of sorted `words`, padded."""
    numbers = spelled[:, 0].astype(np.int64)
    count, edges = len(words), []
    for column in spelled.T[1:]:
        longer = column != ABSENT
        level, inverse = np.unique(numbers[longer] << 32 | column[longer], return_inverse=True)
        numbers[longer] = count + inverse
        count += len(level)
        edges.append(level)
    rules = np.unique(numbers[0::2] << 32 | numbers[1::2])
    arrays = {
        **Strings.of(words).stored_as("words"),
        **_grouped(np.concatenate(edges), count).stored_as("extensions"),
        **_grouped(rules, count).stored_as("replacements"),
    }
    return Part.build(KIND, arrays, credit)


def _grouped(pairs: np.ndarray, rows: int) -> Ragged:
    """Turn sorted numbers of the form `row << 32 | value` into one list a row."""
    offsets = np.searchsorted(pairs >> 32, np.arange(rows + 1))
    return Ragged(offsets.astype(np.int32), pairs.astype(np.int32))


def find_phrases(table: ParaphraseTable, offsets: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Return a table whose `[n, i]` is the phrase of n + 1 words from token i on, or ABSENT."""
    phrases = np.full((LONGEST_PHRASE, len(words)), ABSENT, np.int32)
    phrases[0] = words
    _find_phrases(table, offsets, phrases, _Searches(*np.empty((3, len(words)), np.int32)))
    return phrases


class _Searches(NamedTuple):
    """Each is a binary search for a token's next word, among `sizes` extensions from `lows` on."""

    tokens: np.ndarray
    lows: np.ndarray
    sizes: np.ndarray


@kernel
def _find_phrases(
    table: ParaphraseTable, offsets: np.ndarray, phrases: np.ndarray, searches: _Searches
) -> None:
    """Let all searches take a step in turn, so that their cache misses overlap."""
    (starts, followers), (tokens, lows, sizes) = table.extensions, searches
    for length in range(1, LONGEST_PHRASE):
        count = 0
        for text in range(len(offsets) - 1):
            for token in range(offsets[text], offsets[text + 1] - length):
                phrase, word = phrases[length - 1, token], phrases[0, token + length]
                if phrase != ABSENT and word != ABSENT:
                    prefetch(starts, phrase)
                    tokens[count] = token
                    count += 1
        found, count = count, 0
        for token in tokens[:found]:
            phrase = phrases[length - 1, token]
            tokens[count], lows[count] = token, starts[phrase]
            sizes[count] = starts[phrase + 1] - starts[phrase]
            prefetch(followers, lows[count] + (sizes[count] >> 1))
            if sizes[count] > 0:
                count += 1
        if count == 0:
            return
        while count:
            going_on = 0
            for search in range(count):
                token, low, size = tokens[search], lows[search], sizes[search]
                half, word = size >> 1, phrases[0, token + length]
                follower = followers[low + half]
                phrase = low + half + len(table.words.offsets) - 1
                phrases[length, token] = phrase if follower == word else ABSENT
                low, size = (low + half + 1, size - half - 1) if follower < word else (low, half)
                prefetch(followers, low + (size >> 1))
                tokens[going_on], lows[going_on], sizes[going_on] = token, low, size
                if follower != word and size > 0:
                    going_on += 1
            count = going_on
