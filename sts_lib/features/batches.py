"""Runs a feature set over any number of pairs, in blocks, on any number of threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Generic, Protocol, TypeVar
from weakref import WeakSet

import numpy as np
import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.text.pairs import Pairs
from sts_lib.text.vocabulary import Vocabulary

SLICE_ROWS = 4096
"""A thread takes at most this many pairs at a time."""
_LEAST_ROWS = 512
"""Fewer pairs than this are not worth a thread."""
_KEPT_BYTES = 60 << 20
"""malloc should keep this much freed memory, which is more than one block's arrays take."""


class _HasVocabulary(Protocol):
    vocabulary: Vocabulary


Worker = TypeVar("Worker", bound=_HasVocabulary)
Result = TypeVar("Result")


class Pool(Generic[Worker]):
    """Lends each thread an extractor of its own, and retires one whose vocabulary is full."""

    def __init__(self, make: Callable[[], Worker]) -> None:
        self._make = make
        self._idle: list[Worker] = []
        _POOLS.add(self)
        # glibc gives freed memory back at once, so each block would fault all its pages in again.
        # Once it has freed an allocation of some size, it keeps up to twice that.
        np.empty(_KEPT_BYTES // 2, np.uint8)

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._make()
        yield worker  # One that raises may be half updated, and is not lent again.
        if not worker.vocabulary.is_full:
            self._idle.append(worker)


_POOLS: WeakSet[Pool[Any]] = WeakSet()


def retire_idle_extractors() -> None:
    """Free the words that the extractors have met, once a job has done its scoring."""
    for pool in list(_POOLS):
        pool._idle.clear()


def map_slices(
    function: Callable[[Pairs], Result], a: pa.ChunkedArray, b: pa.ChunkedArray, threads: int = 1
) -> list[Result]:
    """Apply `function` to each slice of the pairs, in order. No pairs are one empty slice."""
    return map_rows(lambda rows: function(Pairs.of(a[rows], b[rows])), len(a), threads)


def map_rows(function: Callable[[slice], Result], count: int, threads: int) -> list[Result]:
    if threads < 1:
        raise StsError(f"threads must be at least 1, not {threads}.")
    slices = list(_slices(count, threads)) or [slice(0)]
    if threads == 1 or len(slices) == 1:
        return [function(rows) for rows in slices]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, slices))


def _slices(count: int, threads: int) -> Iterator[slice]:
    """Cut the rows into slices that shrink toward the end, so that threads finish together."""
    start = 0
    while start < count:
        size = min(SLICE_ROWS, max(_LEAST_ROWS, (count - start) // threads))
        yield slice(start, start + size)
        start += size
