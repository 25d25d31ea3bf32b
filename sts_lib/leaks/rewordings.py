"""Finding the passages that share enough words with an item to be worth scoring.

Each couple of a text votes for the items that have it. Once an item has enough votes close
together, the stretch of words that best covers the whole item is found.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import row_of
from sts_lib.compiled.simd import count_bits
from sts_lib.leaks.letters import Letters, ends_sentence
from sts_lib.leaks.lookup import CHECK, VALUE, check_of, entries_for
from sts_lib.leaks.spans import Spans, add_span, collected
from sts_lib.leaks.terms import Terms
from sts_lib.leaks.words import Couples, Words, couples_of, words_of

_CLOSE = 30
"""An item's votes are forgotten after so many words without one."""
_LAST_VOTE, _VOTES = range(2)
# A passage gains the share of the item's weight that it has. These are such shares too.
_BROKEN_SENTENCE = 0.15
"""What it loses for an end that is inside a sentence. A short item needs whole sentences."""
_LENGTH, _MORE_LENGTH = 0.08, 0.25
"""What it loses for as many words as the item has, and for as many again."""
_LEAST_LENGTH = 0.55
"""As a share of the item's. One sentence of a long item is no rewording of it."""


class _Search(NamedTuple):
    gaps: np.ndarray
    words: Words
    terms: Terms
    wanted: np.ndarray  # by term: how many more of it the item has than the passage so far


def find_rewordings(letters: Letters, terms: Terms) -> Spans:
    words = words_of(letters, terms.numbers)
    search = _Search(letters.gaps, words, terms, np.zeros(len(terms.weights), np.int16))
    couples = Couples(*terms.couples.sifted(*couples_of(words, terms.weights)))
    shape = (len(terms.totals) + 1, 2)
    return collected(lambda out: _find(search, couples, np.zeros(shape, np.int32), out))


@inline
def _covered(search: _Search, first: int, stop: int) -> float:
    """The weight of the item's words that lie between two words. It is quick, having no branch."""
    weight, terms = 0.0, search.words.terms[first:stop]
    for term in terms:
        weight += search.terms.weights[term] * (search.wanted[term] > 0)
        search.wanted[term] -= 1
    for term in terms:
        search.wanted[term] += 1
    return weight


@inline
def _far_end(search: _Search, item: int, start: int, limit: int, step: int) -> tuple[int, float]:
    """The best last word of a passage that starts at a word, either way, and its share."""
    terms, words, wanted = search.terms, search.words, search.wanted
    total, size = terms.totals[item], len(row_of(terms.of_items, item))
    broken = (_BROKEN_SENTENCE + terms.shortness[item]) * total
    best, most, worth, word = start, -np.inf, 0.0, start
    while word != limit:
        term = words.terms[word]
        price = _LENGTH if abs(word - start) < size else _MORE_LENGTH
        worth += terms.weights[term] * (wanted[term] > 0) - price * (total / size)
        wanted[term] -= 1
        gap = search.gaps[words.firsts[word + 1 if step > 0 else word]]
        ending_here = worth - broken * (not ends_sentence(gap))
        if ending_here > most:
            best, most = word, ending_here
        word += step
    for term in words.terms[min(start, limit + 1) : max(start + 1, limit)]:
        wanted[term] += 1
    return best, most / total


@inline
def _best_passage(
    search: _Search, item: int, word: int, first: int, end: int
) -> tuple[int, int, float]:
    """Near a word, in the text from `first` up to `end`. Its share is 0 unless it is enough."""
    own, total = row_of(search.terms.of_items, item), search.terms.totals[item]
    reach = len(own) * 3 // 2 + 8
    least = search.terms.least_shares[item]
    for term in own:
        search.wanted[term] += 1
    left, right, share = word, word, 0.0
    near = _covered(search, max(word - len(own), first), min(word + len(own), end))
    if near >= (least + _LENGTH) * total:
        left, _ = _far_end(search, item, word, max(word - reach, first - 1), -1)
        right, _ = _far_end(search, item, left, min(left + reach, end), 1)
        left, share = _far_end(search, item, right, max(right - reach, first - 1), -1)
        if not ends_sentence(search.gaps[search.words.firsts[right + 1]]):
            share -= search.terms.shortness[item]
    for term in own:
        search.wanted[term] = 0
    is_enough = share >= least and right + 1 - left >= _LEAST_LENGTH * len(own)
    return left, right + 1, share if is_enough else 0.0


@inline
def _vote(tally: np.ndarray, couple: int, word: int, first: int) -> int:
    """Count a couple for an item, in a text that starts at `first`. Gives the item's votes."""
    if tally[_LAST_VOTE] > word + 1:  # inside the passage that was last looked at
        return 0
    is_close = tally[_LAST_VOTE] > max(first, word - _CLOSE)
    # A bit stands for a couple, so that one which is repeated counts once.
    tally[_LAST_VOTE], tally[_VOTES] = word + 1, tally[_VOTES] * is_close | 1 << couple % 31
    return count_bits(tally[_VOTES])


@kernel
def _find(search: _Search, couples: Couples, tallies: np.ndarray, out: Spans) -> int:
    words, terms, entries = search.words, search.terms, search.terms.couples.entries
    count = text = 0
    for k in range(len(couples.hashes)):
        word, couple = int64(couples.words[k]), check_of(couples.hashes[k])
        while word >= words.offsets[text + 1]:
            text += 1
        first, end = words.offsets[text], words.offsets[text + 1] - 1
        first_entry, last_entry = entries_for(terms.couples, couples.hashes, k)
        for entry in range(first_entry, last_entry):
            # Another couple's entry votes for no item, which costs less than a branch.
            item = entries[entry, VALUE] if entries[entry, CHECK] == couple else len(terms.totals)
            if _vote(tallies[item], couple, word, first) >= terms.couples_needed[item]:
                left, stop, share = _best_passage(search, item, word, first, end)
                tallies[item, _LAST_VOTE] = max(stop, word + 1) if share > 0 else word + 1
                tallies[item, _VOTES] = 0
                if share > 0:
                    count = add_span(
                        out, count, item, words.firsts[left], words.firsts[stop], share
                    )
    return count
