"""The index for rewordings: the items' words, their weights, and the couples that lead to each."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.compiled.arrays import Ragged
from sts_lib.leaks.letters import SYMBOL, UNSPACED, Letters
from sts_lib.leaks.lookup import Lookup, slot_of
from sts_lib.leaks.words import STEM, Couples, Words, couples_of, words_of
from sts_lib.text.characters import is_digit

_MOST_LETTERS = 7000
"""A model cannot read a much longer item, which is searched for only as a copy."""
_SHORT, _NOT_SHORT = 50, 95
"""In letters, which are about 12 and 22 words."""
_PROSE, _CODE = 0.04, 0.12
"""The share of the words that follow a symbol. Any two pieces of code look alike to a model."""
_MOST_ITEMS_PER_COUPLE = 24
"""A couple that more items have is no evidence. This bounds the work on a word of the text."""
_BIG = 100_000
"""Chance brings more to a bigger benchmark, so it needs more evidence, up to this many items."""
_SHARE_OF_COUPLES = 0.025
"""An item needs two couples, and in a big benchmark this share of its couples besides."""
_LEAST_SHARE, _LEAST_SHARE_IF_BIG, _LEAST_SHARE_IF_SHORT = 0.16, 0.22, 0.4
"""Of an item's weight, for a passage to be scored."""
_WORTH = np.array([0, 0.2, 0.25, 0.45, 0.75, 1], np.float32)
"""A word's, by its letters. In every language the short words are the common ones, and a small
benchmark cannot show which those are."""


class Terms(NamedTuple):
    numbers: np.ndarray  # for `words_of`
    weights: np.ndarray  # by term: its worth, times its inverse frequency among the items
    of_items: Ragged  # each ends with a 0
    couples: Lookup  # from a couple to the items that have it
    # The rest are by item.
    totals: np.ndarray  # the weight of its words
    couples_needed: np.ndarray  # for a closer look; a last entry stands for no item
    least_shares: np.ndarray
    shortness: np.ndarray  # from 1 for a short item to 0
    caution: np.ndarray  # the same, but also 1 for code
    is_readable: np.ndarray


def terms_of(letters: Letters, is_own: np.ndarray, is_telling: np.ndarray) -> Terms:
    """The couples are from the items' own wording, and an item too short to tell has none."""
    items, lengths = len(is_telling), np.diff(letters.offsets) - 1
    words, numbers, weights = _weighed_words(letters)
    is_readable = lengths <= _MOST_LETTERS
    owners = np.repeat(np.arange(items, dtype=np.int32), np.diff(words.offsets))
    is_used = is_own[words.firsts] & (is_telling & is_readable)[owners]
    couples = couples_of(words._replace(terms=words.terms * is_used), weights)
    kept = _keep_rare(couples, np.zeros(min(2 * len(couples.words) + 4096, 1 << 23), np.uint8))
    owners = owners[couples.words[:kept]]

    bigness, shortness = min(items / _BIG, 1), np.interp(lengths, (_SHORT, _NOT_SHORT), (1, 0))
    more = np.minimum(bigness * _SHARE_OF_COUPLES * np.bincount(owners, minlength=items), 6)
    least = _LEAST_SHARE + bigness * (_LEAST_SHARE_IF_BIG - _LEAST_SHARE)
    follows_symbol = letters.gaps[words.firsts] & SYMBOL != 0
    symbols = np.add.reduceat(follows_symbol, words.offsets[:-1], dtype=np.int32)
    is_code = np.interp(symbols / np.diff(words.offsets), (_PROSE, _CODE), (0, 1))
    return Terms(
        numbers,
        weights,
        Ragged(words.offsets.astype(np.int32), words.terms.copy()),
        Lookup.of(couples.hashes[:kept], owners),
        totals=np.add.reduceat(weights[words.terms], words.offsets[:-1]),
        couples_needed=np.append(2 + more, 255).astype(np.uint8),
        least_shares=least + shortness * (_LEAST_SHARE_IF_SHORT - least),
        shortness=shortness,
        caution=np.maximum(shortness, is_code),
        is_readable=is_readable,
    )


def _weighed_words(letters: Letters) -> tuple[Words, np.ndarray, np.ndarray]:
    """Give the items' words, and `numbers` and `weights` as `Terms` has them."""
    items, slots = len(letters.offsets) - 1, int(np.clip(letters.offsets[-1], 1 << 17, 1 << 20))
    words = words_of(letters, np.arange(slots, dtype=np.int32))
    numbers = np.zeros(slots, np.int32)
    holders, worths = np.zeros(slots + 1, np.int32), np.zeros(slots + 1, np.float32)
    count = _number_terms(letters, words, numbers, np.zeros_like(holders), holders, worths)
    # The 200 keeps a few items from making their words look common.
    weights = worths[:count] * np.log((items + 200) / (holders[:count] + 1))
    return words, numbers, weights.astype(np.float32)


@kernel
def _number_terms(
    letters: Letters,
    words: Words,
    numbers: np.ndarray,
    last_holders: np.ndarray,
    holders: np.ndarray,
    worths: np.ndarray,
) -> int:
    """Number the words' terms anew from 1, so that their rows are close together in memory."""
    count = 1
    for item in range(1, len(words.offsets)):
        for word in range(words.offsets[item - 1], words.offsets[item] - 1):
            if numbers[words.terms[word]] == 0:
                numbers[words.terms[word]], first = count, words.firsts[word]
                is_full = letters.gaps[first] & UNSPACED != 0 or is_digit(letters.codes[first])
                worths[count] = _WORTH[
                    STEM if is_full else min(words.firsts[word + 1] - first, STEM)
                ]
                count += 1
            term = words.terms[word] = numbers[words.terms[word]]
            holders[term] += last_holders[term] != item
            last_holders[term] = item
    return count


@kernel
def _keep_rare(couples: Couples, counts: np.ndarray) -> int:
    """Move the rare couples to the front, and give their count."""
    hashes, words = couples
    for hashed in hashes:
        slot = slot_of(hashed, len(counts))
        counts[slot] += counts[slot] < 255
    kept = 0
    for k in range(len(hashes)):
        hashes[kept], words[kept] = hashes[k], words[k]
        kept += counts[slot_of(hashes[k], len(counts))] <= _MOST_ITEMS_PER_COUPLE
    return kept
