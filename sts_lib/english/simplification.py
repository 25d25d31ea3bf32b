"""Where a pair's sides hold a rule's two phrases, both get the likelier one (Jimenez §2.1).

Longer phrases are replaced first, and by the longest replacement; ties go alphabetically, then by
position. A token takes part in one replacement at most. A phrase that both sides have is left
alone, as replacing it on one side would undo a match.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import row_of
from sts_lib.compiled.multimap import END, Multimap, clear, first_entry, next_entry, put, value_at
from sts_lib.compiled.simd import prefetch
from sts_lib.lexicon.paraphrase_table import LONGEST_PHRASE, ParaphraseTable, find_phrases
from sts_lib.lexicon.strings import ABSENT, Strings, bytes_of, find
from sts_lib.text.vocabulary import Tokens, Vocabulary, WordRows


class ParaphraseRows(WordRows[np.ndarray]):
    """Keeps each word's id in a paraphrase table, or ABSENT."""

    def __init__(self, vocabulary: Vocabulary, table: ParaphraseTable) -> None:
        super().__init__(vocabulary, partial(_find_all, table.words), np.empty(0, np.int32))
        self.table = table


class _Scratch(NamedTuple):
    found: Multimap  # 2 * phrase + side -> occurrence
    sides_with: np.ndarray  # by a phrase's low bits: a bit for each side that may have it
    occurrences: np.ndarray  # _OCCURRENCE
    sources: np.ndarray  # the occurrences that have a replacement on the other side, best first
    replaced_by: np.ndarray  # by token: _FREE, _USED, _GONE, or the occurrence that replaces it


_OCCURRENCE = np.dtype([(name, np.int32) for name in ("phrase", "start", "length", "side")])
_FREE, _USED, _GONE = -1, -2, -3
_FILTER_SIZE = 1 << 15


def simplify(tokens: Tokens, rows: ParaphraseRows) -> Tokens:
    most = LONGEST_PHRASE * tokens.longest_pair()
    scratch = _Scratch(
        Multimap.with_room(most),
        np.zeros(_FILTER_SIZE, np.uint8),
        np.empty(most, _OCCURRENCE),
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
        out[word] = find(table, bytes_of(words, word))


@inline
def _list_phrases(
    table: ParaphraseTable, offsets: np.ndarray, phrases: np.ndarray, pair: int, scratch: _Scratch
) -> int:
    """List where each of the table's phrases occurs in a pair, and return how many there are."""
    count = 0
    for side in range(2):
        for first in range(offsets[2 * pair + side], offsets[2 * pair + side + 1]):
            for length in range(LONGEST_PHRASE):
                phrase = int64(phrases[length, first])
                if phrase == ABSENT:
                    break
                prefetch(table.replacements.offsets, phrase)
                found = scratch.occurrences[count]
                found.phrase, found.start, found.length, found.side = (
                    phrase,
                    first,
                    length + 1,
                    side,
                )
                put(scratch.found, 2 * phrase + side, count)
                scratch.sides_with[phrase & _FILTER_SIZE - 1] |= 1 << side
                count += 1
    return count


@inline
def _states(scratch: _Scratch, occurrence: Any) -> np.ndarray:
    return scratch.replaced_by[occurrence.start : occurrence.start + occurrence.length]


@inline
def _may_be_replaced(table: ParaphraseTable, scratch: _Scratch, source: Any) -> bool:
    """Say whether the other side may have a replacement. This is quick, and few phrases pass."""
    sides = 0
    for replacement in row_of(table.replacements, source.phrase):
        sides |= scratch.sides_with[replacement & _FILTER_SIZE - 1]
    return sides & 2 >> source.side != 0


@inline
def _comes_before(occurrences: np.ndarray, one: int, other: int) -> bool:
    x, y = occurrences[one], occurrences[other]
    if x.length != y.length:
        return x.length > y.length
    return x.phrase < y.phrase if x.phrase != y.phrase else x.start < y.start


@inline
def _is_free(scratch: _Scratch, occurrence: Any) -> bool:
    free = True
    for state in _states(scratch, occurrence):
        free &= state == _FREE
    return free


@inline
def _best_replacement(table: ParaphraseTable, scratch: _Scratch, source: Any) -> int:
    best, other_side = ABSENT, 1 - source.side
    is_on_one_side = first_entry(scratch.found, 2 * source.phrase + other_side) == END
    if is_on_one_side and _is_free(scratch, source):
        for replacement in row_of(table.replacements, source.phrase):
            entry = first_entry(scratch.found, 2 * replacement + other_side)
            while entry != END:
                target = value_at(scratch.found, entry)
                is_better = best == ABSENT or _comes_before(scratch.occurrences, target, best)
                if is_better and _is_free(scratch, scratch.occurrences[target]):
                    best = target
                entry = next_entry(scratch.found, entry)
    return best


@inline
def _choose_replacements(table: ParaphraseTable, scratch: _Scratch, listed: int) -> None:
    count, lists, occurrences = 0, table.replacements, scratch.occurrences
    for k in range(listed):
        prefetch(lists.values, lists.offsets[occurrences[k].phrase])
    for k in range(listed):
        if not _may_be_replaced(table, scratch, occurrences[k]):
            continue
        if _best_replacement(table, scratch, occurrences[k]) != ABSENT:
            place = count
            while place > 0 and _comes_before(occurrences, k, scratch.sources[place - 1]):
                scratch.sources[place] = scratch.sources[place - 1]
                place -= 1
            scratch.sources[place] = k
            count += 1
    for k in scratch.sources[:count]:
        target = _best_replacement(table, scratch, occurrences[k])
        if target != ABSENT:
            _states(scratch, occurrences[target])[:] = _USED
            _states(scratch, occurrences[k])[:] = _GONE
            scratch.replaced_by[occurrences[k].start] = target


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
    for pair in range(len(offsets) // 2):
        listed = _list_phrases(table, offsets, phrases, pair, scratch)
        _choose_replacements(table, scratch, listed)
        clear(scratch.found)
        for k in range(listed):
            scratch.sides_with[scratch.occurrences[k].phrase & _FILTER_SIZE - 1] = 0
        for text in (2 * pair, 2 * pair + 1):
            for token in range(offsets[text], offsets[text + 1]):
                state = scratch.replaced_by[token]
                if state >= 0:
                    for k in range(scratch.occurrences[state].length):
                        positions[count] = scratch.occurrences[state].start + k
                        count += 1
                elif state != _GONE:
                    positions[count] = token
                    count += 1
            new_offsets[text + 1] = count
