"""Jimenez §2.1: where a pair's sides hold the two phrases of a rule, keep the likelier on both.

Longer phrases are replaced first, and by the longest replacement; ties go alphabetically, then by
position. A token takes part in one replacement at most. A phrase that both sides have is left
alone, as replacing it on one side would undo a match.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import grown, row_of
from sts_lib.compiled.multimap import END, Multimap, clear, first_entry, next_entry, put, value_at
from sts_lib.compiled.simd import prefetch
from sts_lib.lexicon.paraphrase_table import LONGEST_PHRASE, ParaphraseTable, find_phrases
from sts_lib.lexicon.strings import ABSENT, Strings, find_from
from sts_lib.text.vocabulary import Tokens, Vocabulary


class ParaphraseRows:
    """Each word's id in a paraphrase table, or ABSENT."""

    def __init__(self, vocabulary: Vocabulary, table: ParaphraseTable) -> None:
        self.table = table
        self._vocabulary = vocabulary
        self._ids = np.empty(0, np.int32)
        self._filled = 0

    def update(self) -> np.ndarray:
        count = self._vocabulary.word_count
        self._ids = grown(self._ids, count)
        _find_all(self.table.words, self._vocabulary.words, self._filled, count, self._ids)
        self._filled = count
        return self._ids


class _Scratch(NamedTuple):
    found: Multimap  # 2 * phrase + side -> occurrence
    sides_with: np.ndarray  # by a phrase's low bits: a bit for each side that may have it
    occurrences: np.ndarray  # phrase, first token, length, side
    sources: np.ndarray  # the occurrences that have a replacement on the other side, best first
    replaced_by: np.ndarray  # by token: _FREE, _USED, _GONE, or the occurrence that replaces it


_PHRASE, _START, _LENGTH, _SIDE = range(4)
_FREE, _USED, _GONE = -1, -2, -3
_FILTER_SIZE = 1 << 15


def simplify(tokens: Tokens, rows: ParaphraseRows) -> Tokens:
    most = LONGEST_PHRASE * tokens.longest_pair()
    scratch = _Scratch(
        Multimap.with_room(most),
        np.zeros(_FILTER_SIZE, np.uint8),
        np.empty((most, 4), np.int32),
        np.empty(most, np.int32),
        np.full(len(tokens.words), _FREE, np.int32),
    )
    offsets, positions = np.zeros_like(tokens.offsets), np.empty(2 * len(tokens.words), np.int32)
    phrases = find_phrases(rows.table, tokens.offsets, rows.update().take(tokens.words))
    _simplify(rows.table, tokens.offsets, phrases, scratch, offsets, positions)
    return tokens.select(offsets, positions)


@kernel
def _find_all(table: Strings, words: Strings, first: int, count: int, out: np.ndarray) -> None:
    for word in range(first, count):
        out[word] = find_from(table, words, word)


@inline
def _list_phrases(
    table: ParaphraseTable,
    phrases: np.ndarray,
    start: int,
    end: int,
    side: int,
    scratch: _Scratch,
    count: int,
) -> int:
    for first in range(start, end):
        for length in range(LONGEST_PHRASE):
            phrase = int64(phrases[length, first])
            if phrase == ABSENT:
                break
            prefetch(table.replacements.offsets, phrase)
            row = scratch.occurrences[count]
            row[_PHRASE], row[_START], row[_LENGTH], row[_SIDE] = phrase, first, length + 1, side
            put(scratch.found, 2 * phrase + side, count)
            scratch.sides_with[phrase & _FILTER_SIZE - 1] |= 1 << side
            count += 1
    return count


@inline
def _may_be_replaced(table: ParaphraseTable, scratch: _Scratch, source: int) -> bool:
    """A quick test with no branch inside, which few phrases pass."""
    sides = 0
    for replacement in row_of(table.replacements, scratch.occurrences[source, _PHRASE]):
        sides |= scratch.sides_with[replacement & _FILTER_SIZE - 1]
    return sides & 2 >> scratch.occurrences[source, _SIDE] != 0


@inline
def _comes_before(occurrences: np.ndarray, one: int, other: int) -> bool:
    x, y = occurrences[one], occurrences[other]
    if x[_LENGTH] != y[_LENGTH]:
        return x[_LENGTH] > y[_LENGTH]
    return x[_PHRASE] < y[_PHRASE] if x[_PHRASE] != y[_PHRASE] else x[_START] < y[_START]


@inline
def _is_free(scratch: _Scratch, occurrence: int) -> bool:
    start, length = (
        scratch.occurrences[occurrence, _START],
        scratch.occurrences[occurrence, _LENGTH],
    )
    free = True
    for token in range(start, start + length):
        free &= scratch.replaced_by[token] == _FREE
    return free


@inline
def _best_replacement(table: ParaphraseTable, scratch: _Scratch, source: int) -> int:
    phrase, other_side = (
        scratch.occurrences[source, _PHRASE],
        1 - scratch.occurrences[source, _SIDE],
    )
    best = ABSENT
    if first_entry(scratch.found, 2 * phrase + other_side) == END and _is_free(scratch, source):
        for replacement in row_of(table.replacements, phrase):
            entry = first_entry(scratch.found, 2 * replacement + other_side)
            while entry != END:
                target = value_at(scratch.found, entry)
                if _is_free(scratch, target) and (
                    best == ABSENT or _comes_before(scratch.occurrences, target, best)
                ):
                    best = target
                entry = next_entry(scratch.found, entry)
    return best


@inline
def _mark(scratch: _Scratch, occurrence: int, state: int) -> None:
    start = scratch.occurrences[occurrence, _START]
    for token in range(start, start + scratch.occurrences[occurrence, _LENGTH]):
        scratch.replaced_by[token] = state


@inline
def _choose_replacements(table: ParaphraseTable, scratch: _Scratch, occurrences: int) -> None:
    count, lists = 0, table.replacements
    for source in range(occurrences):
        prefetch(lists.values, lists.offsets[scratch.occurrences[source, _PHRASE]])
    for source in range(occurrences):
        if (
            _may_be_replaced(table, scratch, source)
            and _best_replacement(table, scratch, source) != ABSENT
        ):
            place = count
            while place > 0 and _comes_before(
                scratch.occurrences, source, scratch.sources[place - 1]
            ):
                scratch.sources[place] = scratch.sources[place - 1]
                place -= 1
            scratch.sources[place] = source
            count += 1
    for source in scratch.sources[:count]:
        target = _best_replacement(table, scratch, source)
        if target != ABSENT:
            _mark(scratch, target, _USED)
            _mark(scratch, source, _GONE)
            scratch.replaced_by[scratch.occurrences[source, _START]] = target


@kernel
def _simplify(
    table: ParaphraseTable,
    offsets: np.ndarray,
    phrases: np.ndarray,
    scratch: _Scratch,
    new_offsets: np.ndarray,
    positions: np.ndarray,
) -> None:
    count = 0
    for first in range(0, len(offsets) - 1, 2):
        occurrences = 0
        for side in range(2):
            start, end = offsets[first + side], offsets[first + side + 1]
            occurrences = _list_phrases(table, phrases, start, end, side, scratch, occurrences)
        _choose_replacements(table, scratch, occurrences)
        clear(scratch.found)
        for occurrence in range(occurrences):
            scratch.sides_with[scratch.occurrences[occurrence, _PHRASE] & _FILTER_SIZE - 1] = 0
        for text in (first, first + 1):
            for token in range(offsets[text], offsets[text + 1]):
                state = scratch.replaced_by[token]
                if state >= 0:
                    for k in range(scratch.occurrences[state, _LENGTH]):
                        positions[count] = scratch.occurrences[state, _START] + k
                        count += 1
                elif state != _GONE:
                    positions[count] = token
                    count += 1
            new_offsets[text + 1] = count
