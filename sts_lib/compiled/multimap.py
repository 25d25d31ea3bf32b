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


class Multimap(NamedTuple):
    heads: np.ndarray
    entries: np.ndarray  # key, value, next; row 0 holds the number of entries

    @classmethod
    def with_room(cls, entries: int) -> Self:
        return cls(np.zeros(BUCKETS, np.int32), np.zeros((entries + 1, 3), np.int64))


@inline
def put(table: Multimap, key: int, value: int) -> None:
    entry = table.entries[0, 0] + 1
    table.entries[0, 0] = entry
    table.entries[entry, 0] = key
    table.entries[entry, 1] = value
    table.entries[entry, 2] = table.heads[key & (BUCKETS - 1)]
    table.heads[key & (BUCKETS - 1)] = entry


@inline
def _seek(table: Multimap, key: int, entry: int) -> int:
    while entry != END and table.entries[entry, 0] != key:
        entry = table.entries[entry, 2]
    return entry


@inline
def first_entry(table: Multimap, key: int) -> int:
    """The newest entry under `key`, or END."""
    return _seek(table, key, table.heads[key & (BUCKETS - 1)])


@inline
def next_entry(table: Multimap, entry: int) -> int:
    return _seek(table, table.entries[entry, 0], table.entries[entry, 2])


@inline
def value_at(table: Multimap, entry: int) -> int:
    return table.entries[entry, 1]


@inline
def clear(table: Multimap) -> None:
    for entry in range(1, table.entries[0, 0] + 1):
        table.heads[table.entries[entry, 0] & (BUCKETS - 1)] = END
    table.entries[0, 0] = 0
