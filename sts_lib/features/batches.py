"""Runs a feature set over any number of pairs, in blocks, on any number of threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.text.pairs import Pairs
from sts_lib.text.vocabulary import Vocabulary

SLICE_ROWS = 4096
"""Pairs that a thread takes at a time."""


class _HasVocabulary(Protocol):
    vocabulary: Vocabulary


Worker = TypeVar("Worker", bound=_HasVocabulary)
Result = TypeVar("Result")


class Pool(Generic[Worker]):
    """Lends each thread an extractor of its own, and retires one whose vocabulary is full."""

    def __init__(self, make: Callable[[], Worker]) -> None:
        self._make = make
        self._idle: list[Worker] = []

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._make()
        yield worker  # One that raises may be half updated, and is not lent again.
        if not worker.vocabulary.is_full:
            self._idle.append(worker)


def map_slices(
    function: Callable[[Pairs], Result], a: pa.ChunkedArray, b: pa.ChunkedArray, threads: int = 1
) -> list[Result]:
    """`function` of each slice of the pairs, in order. No pairs are one empty slice."""
    if threads < 1:
        raise StsError(f"threads must be at least 1, not {threads}.")

    def run(start: int) -> Result:
        return function(Pairs.of(a.slice(start, SLICE_ROWS), b.slice(start, SLICE_ROWS)))

    starts = range(0, max(len(a), 1), SLICE_ROWS)
    if threads == 1 or len(starts) == 1:
        return [run(start) for start in starts]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, starts))
