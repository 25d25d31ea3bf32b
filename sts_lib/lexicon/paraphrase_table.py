"""Paraphrase rules over words and phrases, with the phrases in a trie."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import step
from sts_lib.compiled.arrays import Ragged
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import ABSENT, Strings

KIND = "paraphrases"
LONGEST_PHRASE = 6
"""Words, as in PPDB."""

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
    """Each rule is a phrase and the one that replaces it, in plain form."""
    phrases = [phrase for rule in rules for phrase in rule]
    words = sorted({word for phrase in phrases for word in phrase})
    ids = {word: number for number, word in enumerate(words)}
    spelled = np.full((len(phrases), LONGEST_PHRASE), ABSENT, np.int32)
    for row, phrase in zip(spelled, phrases, strict=True):
        row[: len(phrase)] = [ids[word] for word in phrase]
    return compile_rules(words, spelled, credit)


def compile_rules(words: list[str], spelled: np.ndarray, credit: Credit) -> Part:
    """`words` is sorted. Rows 2i and 2i + 1 of `spelled` are rule i, as ids padded with ABSENT."""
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
    """Sorted `row << 32 | value` as one list a row."""
    offsets = np.searchsorted(pairs >> 32, np.arange(rows + 1))
    return Ragged(offsets.astype(np.int32), pairs.astype(np.int32))


@step
def extend(table: ParaphraseTable, phrase: int, word: int) -> int:
    """The phrase that is `phrase` followed by `word`, or ABSENT."""
    low, end = table.extensions.offsets[phrase], table.extensions.offsets[phrase + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if table.extensions.values[middle] < word:
            low = middle + 1
        else:
            high = middle
    if low < end and table.extensions.values[low] == word:
        return low + len(table.words.offsets) - 1
    return ABSENT
