"""A table from 64-bit hashes to numbers, for a reader whose hashes are mostly not in it."""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.compiled.simd import prefetch

_ENTRIES_PER_SLOT = 3
_FEWEST_SLOTS = 1 << 13
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93], np.uint64)
_AHEAD = 8
_PATTERNS = np.array(
    [
        1 << n % 64 | 1 << (n + 1 + n // 64) % 64 | 1 << (n * 29 + n // 64 * 11) % 64
        for n in range(1024)
    ],
    np.uint64,
)
"""Each has up to three bits. Looking one up takes less time than making it."""
CHECK, VALUE = range(2)


class Lookup(NamedTuple):
    """Slot i has the entries from `offsets[i]` up to `offsets[i + 1]`."""

    filter: np.ndarray  # by slot: three of 64 bits for each of its hashes
    offsets: np.ndarray
    entries: np.ndarray  # the lower half of a hash, and its value

    @classmethod
    def of(cls, hashes: np.ndarray, values: np.ndarray) -> Self:
        slots = len(hashes) // _ENTRIES_PER_SLOT + _FEWEST_SLOTS
        entries = np.empty((len(hashes), 2), np.int32)
        lookup = cls(np.zeros(slots, np.uint64), np.zeros(slots + 1, np.int32), entries)
        _fill(hashes, values, lookup)
        return lookup

    def sifted(self, hashes: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hashes that may be here, each with its place. Both arrays are written over."""
        count = _sift(self, hashes, places)
        return hashes[:count], places[:count]


@inline
def hash_of(first: int, second: int) -> np.uint64:
    mixed = uint64(first) * _MULTIPLIERS[0] + uint64(second)
    return (mixed ^ mixed >> uint64(32)) * _MULTIPLIERS[1]


@inline
def slot_of(hashed: np.uint64, slots: int) -> int:
    return int64((hashed >> uint64(32)) * uint64(slots) >> uint64(32))


@inline
def check_of(hashed: np.uint64) -> int:
    return int64(hashed & uint64(0x7FFFFFFF))


@inline
def _bits(hashed: np.uint64) -> np.uint64:
    return _PATTERNS[int64(hashed >> uint64(21) & uint64(len(_PATTERNS) - 1))]


@inline
def may_hold(lookup: Lookup, hashed: np.uint64) -> bool:
    """It is wrong for about one in a hundred of the hashes that are not there."""
    return _bits(hashed) & ~lookup.filter[slot_of(hashed, len(lookup.filter))] == 0


@inline
def entries_for(lookup: Lookup, hashes: np.ndarray, k: int) -> tuple[int, int]:
    """The range of entries in the slot of `hashes[k]`. The next hashes' are fetched meanwhile."""
    slots = len(lookup.filter)
    if k + 2 * _AHEAD < len(hashes):
        prefetch(lookup.offsets, slot_of(hashes[k + 2 * _AHEAD], slots))
        prefetch(lookup.entries, 2 * int64(lookup.offsets[slot_of(hashes[k + _AHEAD], slots)]))
    slot = slot_of(hashes[k], slots)
    return int64(lookup.offsets[slot]), int64(lookup.offsets[slot + 1])


@kernel
def _sift(lookup: Lookup, hashes: np.ndarray, places: np.ndarray) -> int:
    count = 0
    for k in range(len(hashes)):
        prefetch(lookup.filter, slot_of(hashes[min(k + 32, len(hashes) - 1)], len(lookup.filter)))
        hashes[count], places[count] = hashes[k], places[k]
        count += may_hold(lookup, hashes[k])
    return count


@kernel
def _fill(hashes: np.ndarray, values: np.ndarray, out: Lookup) -> None:
    slots = len(out.filter)
    for hashed in hashes:
        out.filter[slot_of(hashed, slots)] |= _bits(hashed)
        out.offsets[slot_of(hashed, slots)] += 1
    for slot in range(slots):
        out.offsets[slot + 1] += out.offsets[slot]
    for k in range(len(hashes)):
        slot = slot_of(hashes[k], slots)
        entry = out.offsets[slot] = out.offsets[slot] - 1
        out.entries[entry, CHECK], out.entries[entry, VALUE] = check_of(hashes[k]), values[k]
