"""Pairs counted by every combination of their levels. Only the cells that hold some are stored."""

import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, ...]
    cells: np.ndarray
    """Indices into an array of that shape, rising."""
    counts: np.ndarray

    @classmethod
    def of(cls, shape: tuple[int, ...], levels: np.ndarray) -> Self:
        """`levels` has a row for each axis, and a column for each pair."""
        return cls(shape, *np.unique(np.ravel_multi_index(levels, shape), return_counts=True))

    def __add__(self, other: Self) -> "Grid":
        at = np.searchsorted(self.cells, other.cells)
        is_new = at == np.searchsorted(self.cells, other.cells, "right")
        counts = self.counts.copy()
        counts[at[~is_new]] += other.counts[~is_new]
        return Grid(
            self.shape,
            np.insert(self.cells, at[is_new], other.cells[is_new]),
            np.insert(counts, at[is_new], other.counts[is_new]),
        )

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def levels(self, axis: int) -> np.ndarray:
        """Each cell's level along one axis."""
        axis %= len(self.shape)
        return self.cells // np.prod(self.shape[axis + 1 :], dtype=np.int64) % self.shape[axis]

    def sums(self, groups: np.ndarray, count: int) -> np.ndarray:
        """The pairs in each of `count` groups, given each cell's group."""
        return np.bincount(groups, self.counts, count).astype(np.int64)

    def packed(self) -> bytes:
        """The gaps between the cells and then their counts, in one or two bytes a cell.

        All the lowest bytes come first, then all the second bytes, and so on to the eighth.
        """
        numbers = np.concatenate([np.diff(self.cells, prepend=0), self.counts]).astype("<u8")
        return zlib.compress(numbers.view(np.uint8).reshape(-1, 8).T.tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        """A Spark driver holds the grids of thousands of splits at once."""
        return _unpacked, (self.shape, self.packed())


def _unpacked(shape: tuple[int, ...], packed: bytes) -> Grid:
    planes = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(8, -1)
    gaps, counts = np.frombuffer(planes.T.tobytes(), "<i8").reshape(2, -1)
    return Grid(shape, np.cumsum(gaps), counts)
