"""A few pairs out of any number, the same on every engine."""

import heapq
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa

from sts_lib.engine.collecting import SetAside, summarise
from sts_lib.engine.protocol import Engine, Step
from sts_lib.tables.columns import texts_of
from sts_lib.tables.sources import InputTable
from sts_lib.text.duplicate_keys import mixed
from sts_lib.text.pairs import Pairs, text_columns


@dataclass(frozen=True)
class _Sample:
    """This holds the `size` rows of lowest key, in that order. A row is a key and two texts."""

    size: int
    rows: tuple[tuple[int, bytes, bytes], ...] = ()

    def __add__(self, other: Self) -> "_Sample":
        return _Sample(self.size, tuple(heapq.nsmallest(self.size, self.rows + other.rows)))


def random_keys(position: int, count: int, seed: int) -> np.ndarray:
    """Give each of `count` rows, from that position on, a random number that no other row has."""
    salt = mixed(np.array([seed + 1], np.uint64))
    return mixed((position + np.arange(count)).astype(np.uint64) ^ salt)


def draw(
    engine: Engine, pairs: InputTable, size: int, seed: int, set_aside: SetAside
) -> tuple[list[str], list[str]]:
    """Draw a uniform sample of the pairs that can be scored, and give its two sides."""
    step = Step(None, partial(_draw, pairs.columns, size, seed))
    rows = summarise(engine, pairs, step, set_aside, _Sample(size)).rows
    return [a.decode() for _, a, _ in rows], [b.decode() for _, _, b in rows]


def _draw(
    columns: tuple[str, ...],
    size: int,
    seed: int,
    _model: None,
    rows: pa.Table,
    position: int,
    _counts: Counter[str],
) -> _Sample:
    a, b = text_columns(*texts_of(rows, columns))
    keys, usable = random_keys(position, len(a), seed), np.flatnonzero(Pairs.of(a, b).problems == 0)
    chosen = usable[np.argsort(keys[usable])[:size]]
    texts = (side.take(chosen).to_pylist() for side in (a, b))
    return _Sample(size, tuple(zip(keys[chosen].tolist(), *texts, strict=True)))
