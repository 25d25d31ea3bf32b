"""The index for copies: which of the items' letters are evidence, and a few seeds for each item.

A gram is 16 letters in a row, and a seed is a gram that leads to its item. A copy is long enough
to hold a seed, so a text's other grams need no look-up beyond one bit.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.simd import load_word
from sts_lib.leaks.letters import Letters
from sts_lib.leaks.lookup import Lookup, hash_of, slot_of

GRAM = 16
LONG = 80
"""So many letters are no coincidence, whatever they say."""
FEWEST_LETTERS, FEWEST_OWN_LETTERS = 24, 12
"""An item that is not long needs both."""
_SEEDS_PER_ITEM, _WIDEST_STRIDE = 5, 64
_COUNT, _LAST_ITEM = range(2)


class Seeds(NamedTuple):
    codes: np.ndarray  # the items' letters, as in `Letters`
    gaps: np.ndarray
    offsets: np.ndarray
    is_own: np.ndarray  # by letter: whether it is outside all wording that many items share
    own_letters: np.ndarray  # by item
    lookup: Lookup  # from a gram to its seeds
    items: np.ndarray  # by seed
    firsts: np.ndarray  # by seed: its first letter


@inline
def gram_hash(codes: np.ndarray, at: int) -> np.uint64:
    return hash_of(load_word(codes, at), load_word(codes, at + 8))


def seeds_of(letters: Letters, weights: np.ndarray, rows: np.ndarray) -> tuple[Seeds, np.ndarray]:
    """The index, and which items are long enough to tell.

    Item i stands for `weights[i]` items of the benchmark, and is from its row `rows[i]`.
    """
    size, lengths = int(letters.offsets[-1]), np.diff(letters.offsets) - 1
    many = max(5, int(np.sqrt(len(lengths)) / 4))
    counts = np.zeros((min(2 * size + 4096, 1 << 24), 2), np.uint8)
    # A long item that the benchmark repeats is still evidence, and a short one is a formula.
    _count_grams(letters, np.where(lengths < LONG, weights, 1), rows, counts)
    is_own, own_letters = np.ones(size, np.bool_), np.empty(len(lengths), np.int64)
    room = int((2 * _SEEDS_PER_ITEM + lengths // _WIDEST_STRIDE).sum())
    items, firsts = np.empty(room, np.int32), np.empty(room, np.int32)
    count = _choose_seeds(letters, counts, many, is_own, own_letters, items, firsts)
    items, firsts = items[:count].copy(), firsts[:count].copy()

    hashes = np.empty(count, np.uint64)
    _hash_grams(letters.codes, firsts, hashes)
    lookup = Lookup.of(hashes, np.arange(count, dtype=np.int32))
    arrays = (letters.codes, letters.gaps, letters.offsets, is_own, own_letters)
    return Seeds(*arrays, lookup, items, firsts), np.bincount(items, minlength=len(rows)) > 0


@kernel
def _count_grams(
    letters: Letters, weights: np.ndarray, rows: np.ndarray, counts: np.ndarray
) -> None:
    """How many rows have each gram, up to 255. A row that has one twice counts once."""
    for item in range(len(weights)):
        stamp = rows[item] % 255 + 1
        for at in range(letters.offsets[item], letters.offsets[item + 1] - GRAM):
            slot = slot_of(gram_hash(letters.codes, at), len(counts))
            added = weights[item] * (counts[slot, _LAST_ITEM] != stamp)
            counts[slot, _COUNT] = min(counts[slot, _COUNT] + added, 255)
            counts[slot, _LAST_ITEM] = stamp


@inline
def _rarest_gram(codes: np.ndarray, counts: np.ndarray, first: int, stop: int) -> tuple[int, int]:
    """Its first letter, and its count."""
    rarest, least = first, 256
    for at in range(first, stop):
        count = int64(counts[slot_of(gram_hash(codes, at), len(counts)), _COUNT])
        if count < least:
            rarest, least = at, count
    return rarest, least


@kernel
def _choose_seeds(
    letters: Letters,
    counts: np.ndarray,
    many: int,
    is_own: np.ndarray,
    own_letters: np.ndarray,
    items: np.ndarray,
    firsts: np.ndarray,
) -> int:
    codes, seeds = letters.codes, 0
    for item in range(len(own_letters)):
        first, end = letters.offsets[item], letters.offsets[item + 1] - 1
        stop, shared_until, own = end - GRAM + 1, first, 0
        for at in range(first, end):
            if at < stop and counts[slot_of(gram_hash(codes, at), len(counts)), _COUNT] >= many:
                shared_until = at + GRAM
            is_own[at] = at >= shared_until
            own += at >= shared_until
        own_letters[item] = own
        if end - first < FEWEST_LETTERS or (end - first < LONG and own < FEWEST_OWN_LETTERS):
            continue
        stride = min(max((stop - first) // _SEEDS_PER_ITEM, 1), _WIDEST_STRIDE)
        earlier, at = seeds, first
        while at < stop:
            rarest, count = _rarest_gram(codes, counts, at, min(at + stride, stop))
            if count < many:
                items[seeds], firsts[seeds] = item, rarest
                seeds += 1
            at += stride
        if seeds == earlier:
            items[seeds], firsts[seeds] = item, _rarest_gram(codes, counts, first, stop)[0]
            seeds += 1
    return seeds


@kernel
def _hash_grams(codes: np.ndarray, firsts: np.ndarray, out: np.ndarray) -> None:
    for seed in range(len(firsts)):
        out[seed] = gram_hash(codes, firsts[seed])
