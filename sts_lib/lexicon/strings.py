"""Keeps a set of UTF-8 strings as three flat arrays, in which a string's id is its position."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.compiled.arrays import grown

ABSENT = -1
MIXER = uint64(0x2545F4914F6CDD1D)
"""This odd multiplier spreads a number's low bits over the high ones."""


class Strings(NamedTuple):
    """String i is `data[offsets[i]:offsets[i + 1]]`.

    `slots` is a hash table with linear probing, a power of two long and at most half full. A slot
    is 0, or holds id + 1 in the bits that number the slots and the string's hash in the bits above,
    so that most misses never touch `data`. Stored lexicons depend on this layout and on `hash_of`.
    """

    slots: np.ndarray
    offsets: np.ndarray
    data: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[str] | pa.Array = ()) -> Self:
        """Make a table of these strings. Of those that repeat, the first is the one found."""
        array = pa.array(strings, pa.string())
        _, offsets, data = array.buffers()
        offsets = np.frombuffer(offsets, np.int32)[array.offset :][: len(array) + 1]
        data = np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]]
        table = cls(_empty_slots(len(array)), offsets - offsets[0], data.copy())
        _fill_slots(table, len(array))
        return table

    def with_room(self, count: int, more_strings: int, more_bytes: int) -> "Strings":
        """Return this table of `count` strings, with room to `add` more."""
        used = int(self.offsets[count])
        offsets = grown(self.offsets, count + more_strings + 1)
        table = Strings(self.slots, offsets, grown(self.data, used + more_bytes, keep=used))
        if 2 * (count + more_strings) >= len(self.slots):
            table = table._replace(slots=_empty_slots(2 * (count + more_strings)))
            _fill_slots(table, count)
        return table

    def text(self, string: int) -> str:
        return self.data[self.offsets[string] : self.offsets[string + 1]].tobytes().decode()

    def texts(self) -> list[str]:
        return [self.text(string) for string in range(len(self.offsets) - 1)]

    def stored_as(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.{field}": array for field, array in zip(self._fields, self, strict=True)}


def _empty_slots(count: int) -> np.ndarray:
    return np.zeros(2 << count.bit_length(), np.uint32)


@inline
def bytes_of(table: Strings, string: int) -> np.ndarray:
    return table.data[table.offsets[string] : table.offsets[string + 1]]


@inline
def common_start(x: np.ndarray, y: np.ndarray) -> int:
    """Count the items that two arrays share before they first differ."""
    count, most = 0, min(len(x), len(y))
    while count < most and x[count] == y[count]:
        count += 1
    return count


@inline
def are_same(x: np.ndarray, y: np.ndarray) -> bool:
    return len(x) == len(y) and common_start(x, y) == len(x)


@inline
def hash_of(text: np.ndarray) -> int:
    """Return 32 bits of a polynomial over the bytes, mixed by a multiplication."""
    state = uint64(0)
    for position in range(len(text)):
        state = state * uint64(257) + uint64(text[position])
    return int64((state ^ state >> uint64(29)) * MIXER >> uint64(32))


@inline
def _claim_slot(table: Strings, text: np.ndarray, new_id: int) -> int:
    """Return the text's id. If it has none, enter it in `slots` under `new_id`."""
    code = hash_of(text)
    string, slot = _probe(table, code, text)
    if string != ABSENT:
        return string
    table.slots[slot] = code & -len(table.slots) | (new_id + 1)
    return new_id


@inline
def copy_items(text: np.ndarray, out: np.ndarray, at: int) -> int:
    """Write the text to `out` from `at` on, and return where it ends."""
    for position in range(len(text)):
        out[at + position] = text[position]
    return at + len(text)


@inline
def _probe(table: Strings, code: int, text: np.ndarray) -> tuple[int, int]:
    """Return the text's id and slot, or else ABSENT and the free slot where it belongs."""
    mask = len(table.slots) - 1
    slot = code & mask
    while table.slots[slot] != 0:
        entry = int64(table.slots[slot])
        string = (entry & mask) - 1
        if (entry ^ code) <= mask and are_same(bytes_of(table, string), text):
            return string, slot
        slot = (slot + 1) & mask
    return ABSENT, slot


@inline
def find(table: Strings, text: np.ndarray) -> int:
    """Return the id of the string with these bytes, or ABSENT."""
    string, _ = _probe(table, hash_of(text), text)
    return string


@inline
def add(table: Strings, count: int, text: np.ndarray) -> int:
    """Add the text to a table of `count` strings, unless it is there, and return its id."""
    string = _claim_slot(table, text, count)
    if string == count:
        table.offsets[count + 1] = copy_items(text, table.data, table.offsets[count])
    return string


@kernel
def _fill_slots(table: Strings, count: int) -> None:
    for string in range(count):
        _claim_slot(table, bytes_of(table, string), string)
