"""The array shapes that kernels walk, and how they grow."""

import mmap
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from sts_lib.compiled import inline

CACHE_LINE = 64
_OWN_PAGES_FROM = 1 << 20
"""In pages of its own, an array's spare room costs no memory, and all of it goes back when it is
freed. malloc would keep it, and a long run would creep upward."""
Columns = TypeVar("Columns", bound=tuple[np.ndarray, ...])


class Ragged(NamedTuple):
    """This holds a list of int32 for each row. Row i is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Iterable[int]] = ()) -> Self:
        lists = [list(row) for row in rows]
        offsets = np.cumsum([0, *map(len, lists)], dtype=np.int32)
        return cls(offsets, np.fromiter(chain.from_iterable(lists), np.int32))

    def with_room(self, filled: int, rows: int, values_per_row: int) -> "Ragged":
        """Return these lists with room to go on from `filled` rows to `rows`."""
        used = int(self.offsets[filled])
        values = grown(self.values, used + (rows - filled) * values_per_row, keep=used)
        return Ragged(grown(self.offsets, rows + 1), values)

    def stored_as(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.offsets": self.offsets, f"{name}.values": self.values}


@inline
def row_of(lists: Ragged, row: int) -> np.ndarray:
    return lists.values[lists.offsets[row] : lists.offsets[row + 1]]


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Make zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    if size >= _OWN_PAGES_FROM:
        return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def grown(array: np.ndarray, rows: int, keep: int | None = None) -> np.ndarray:
    """Return `array` if it has that many rows, or else a larger copy of its first `keep` rows."""
    if len(array) >= rows:
        return array
    larger = aligned((max(rows, 4 * len(array)), *array.shape[1:]), array.dtype)
    kept = array[:keep]
    larger[: len(kept)] = kept
    return larger


def all_grown(columns: Columns, rows: int) -> Columns:
    """Give each array of a named tuple room for that many rows."""
    if len(columns[0]) >= rows:
        return columns
    return type(columns)(*(grown(column, rows) for column in columns))


def read_only(array: np.ndarray) -> np.ndarray:
    """numba compiles a kernel anew for a read-only array, so inputs of either kind become one."""
    view = array.view()
    view.flags.writeable = False
    return view
