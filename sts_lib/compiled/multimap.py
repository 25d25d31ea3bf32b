"""A small hash multimap from int keys to int values, filled and emptied once a pair.

It joins the words of a pair on their synsets or paraphrases in linear time, where comparing
every word with every other would be quadratic.
"""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline

BUCKETS = 2048
END = 0
"""Entries count from 1, so that zeros are an empty map."""
_KEY, _VALUE, _NEXT = range(3)
_HEADER, _COUNT = 0, 0
"""The unused entry 0 holds the number of entries."""


class Multimap(NamedTuple):
    heads: np.ndarray
    entries: np.ndarray

    @classmethod
    def with_room(cls, entries: int) -> Self:
        return cls(np.zeros(BUCKETS, np.int32), np.zeros((entries + 1, 3), np.int64))


@inline
def put(table: Multimap, key: int, value: int) -> None:
    entry = table.entries[_HEADER, _COUNT] + 1
    table.entries[_HEADER, _COUNT] = entry
    table.entries[entry, _KEY] = key
    table.entries[entry, _VALUE] = value
    table.entries[entry, _NEXT] = table.heads[key & (BUCKETS - 1)]
    table.heads[key & (BUCKETS - 1)] = entry


@inline
def _seek(table: Multimap, key: int, entry: int) -> int:
    while entry != END and table.entries[entry, _KEY] != key:
        entry = table.entries[entry, _NEXT]
    return entry


@inline
def first_entry(table: Multimap, key: int) -> int:
    """Find the newest entry under `key`, or END."""
    return _seek(table, key, table.heads[key & (BUCKETS - 1)])


@inline
def next_entry(table: Multimap, entry: int) -> int:
    return _seek(table, table.entries[entry, _KEY], table.entries[entry, _NEXT])


@inline
def value_at(table: Multimap, entry: int) -> int:
    return table.entries[entry, _VALUE]


@inline
def clear(table: Multimap) -> None:
    for entry in range(1, table.entries[_HEADER, _COUNT] + 1):
        table.heads[table.entries[entry, _KEY] & (BUCKETS - 1)] = END
    table.entries[_HEADER, _COUNT] = 0
