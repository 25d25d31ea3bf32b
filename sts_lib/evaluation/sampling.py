"""A few rows out of any number, the same on every engine."""

import heapq
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from sts_lib.engine.collecting import SetAside, summarise
from sts_lib.engine.protocol import Engine, Step
from sts_lib.tables.columns import texts_of
from sts_lib.tables.sources import InputTable
from sts_lib.text.duplicate_keys import mixed
from sts_lib.text.pairs import Pairs, text_columns


class Drawn(NamedTuple):
    priority: float
    position: int
    a: str
    b: str
    values: tuple[float, ...]


@dataclass(frozen=True)
class Sample:
    """The `size` rows of lowest priority, in that order."""

    size: int
    rows: tuple[Drawn, ...] = ()

    def __add__(self, other: Self) -> "Sample":
        return Sample(self.size, tuple(heapq.nsmallest(self.size, self.rows + other.rows)))


@dataclass(frozen=True)
class Candidates:
    """A batch to draw from. `values` has a row a pair, with numbers to keep beside its texts."""

    a: Any
    b: Any
    positions: np.ndarray
    values: np.ndarray

    def lowest(self, size: int, priorities: np.ndarray, among: np.ndarray) -> Sample:
        """`among` must leave out the rows whose texts have a problem."""
        rows = np.flatnonzero(among)
        rows = rows[np.lexsort([self.positions[rows], priorities[rows]])[:size]]
        a, b = (
            [text.decode() for text in side.take(rows).to_pylist()] for side in (self.a, self.b)
        )
        numbers = (array[rows].tolist() for array in (priorities, self.positions))
        return Sample(
            size, tuple(map(Drawn, *numbers, a, b, map(tuple, self.values[rows].tolist())))
        )

    def at_random(self, size: int, among: np.ndarray, seed: int = 0) -> Sample:
        salt = mixed(np.array([seed + 1], np.uint64))
        return self.lowest(size, mixed(self.positions.astype(np.uint64) ^ salt), among)


def draw(engine: Engine, pairs: InputTable, size: int, seed: int, set_aside: SetAside) -> Sample:
    """A uniform sample of the pairs that can be scored, in random order."""
    step = Step(None, partial(_draw, pairs.columns, size, seed))
    return summarise(engine, pairs, step, set_aside, Sample(size))


def _draw(
    columns: tuple[str, ...],
    size: int,
    seed: int,
    _model: None,
    rows: pa.Table,
    position: int,
    _counts: Counter[str],
) -> Sample:
    a, b = text_columns(*texts_of(rows, columns))
    candidates = Candidates(a, b, position + np.arange(len(a)), np.empty((len(a), 0)))
    return candidates.at_random(size, Pairs.of(a, b).problems == 0, seed)
