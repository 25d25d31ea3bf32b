"""A set of UTF-8 strings as three flat arrays, in which a string's id is its position."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.compiled.arrays import grown

ABSENT = -1
MIXER = uint64(0x2545F4914F6CDD1D)
"""An odd multiplier, which spreads a number's low bits over the high ones."""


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
        """Of strings that repeat, the first is the one found."""
        array = pa.array(strings, pa.string())
        _, offsets, data = array.buffers()
        offsets = np.frombuffer(offsets, np.int32)[array.offset :][: len(array) + 1]
        data = np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]]
        table = cls(_empty_slots(len(array)), offsets - offsets[0], data.copy())
        _fill_slots(table, len(array))
        return table

    def with_room(self, count: int, more_strings: int, more_bytes: int) -> "Strings":
        """This table of `count` strings, with room to `add` more."""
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
def hash_of(data: np.ndarray, start: int, end: int) -> int:
    """32 bits of a polynomial over the bytes, mixed by a multiplication."""
    state = uint64(0)
    for position in range(start, end):
        state = state * uint64(257) + uint64(data[position])
    return int64((state ^ state >> uint64(29)) * MIXER >> uint64(32))


@inline
def _probe(table: Strings, code: int, data: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """The string's id and slot; or ABSENT and the free slot where it belongs."""
    mask = len(table.slots) - 1
    slot = code & mask
    while table.slots[slot] != 0:
        entry = int64(table.slots[slot])
        if (entry ^ code) <= mask:
            string = (entry & mask) - 1
            stored = table.offsets[string]
            if table.offsets[string + 1] - stored == end - start:
                position = start
                while position < end and data[position] == table.data[stored + position - start]:
                    position += 1
                if position == end:
                    return string, slot
        slot = (slot + 1) & mask
    return ABSENT, slot


@inline
def find(table: Strings, data: np.ndarray, start: int, end: int) -> int:
    """The id of `data[start:end]`, or ABSENT."""
    return _probe(table, hash_of(data, start, end), data, start, end)[0]


@inline
def find_from(table: Strings, other: Strings, string: int) -> int:
    """The id in `table` of a string of `other`, or ABSENT."""
    return find(table, other.data, other.offsets[string], other.offsets[string + 1])


@inline
def add(table: Strings, count: int, data: np.ndarray, start: int, end: int) -> int:
    """The id of `data[start:end]`, which is `count` if the string is new."""
    code = hash_of(data, start, end)
    string, slot = _probe(table, code, data, start, end)
    if string != ABSENT:
        return string
    stored = table.offsets[count]
    for position in range(end - start):
        table.data[stored + position] = data[start + position]
    table.offsets[count + 1] = stored + end - start
    table.slots[slot] = code & -len(table.slots) | (count + 1)
    return count


@kernel
def _fill_slots(table: Strings, count: int) -> None:
    for string in range(count):
        start, end = table.offsets[string], table.offsets[string + 1]
        code = hash_of(table.data, start, end)
        found, slot = _probe(table, code, table.data, start, end)
        if found == ABSENT:
            table.slots[slot] = code & -len(table.slots) | (string + 1)
