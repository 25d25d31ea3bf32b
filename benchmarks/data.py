"""The public data that benchmarks run on, laid out as docs/training.md describes."""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

RESERVED = 60_000
"""The rows of pairs.parquet with a lower id fed no lexicon and no model."""
BLOCK = 1_000_000

data_argument = click.argument(
    "data", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


def recombined(data: Path, count: int) -> Iterator[pa.Table]:
    """Real pairs, a fifth of them with another pair's second text, in blocks of a million.

    Every second pair has a word added that is two real ones joined, so new words never stop coming.
    """
    real, random = pq.read_table(data / "pairs.parquet"), np.random.default_rng(0)
    a, b = (real[side].cast(pa.string()) for side in ("sentence1", "sentence2"))
    words = pc.list_flatten(pc.utf8_split_whitespace(a)).unique()
    words = words.filter(pc.utf8_is_alpha(words))
    for first in range(0, count, BLOCK):
        size = min(BLOCK, count - first)
        rows = random.integers(len(real), size=size)
        partners = np.where(random.random(size) < 0.8, rows, random.permutation(rows))
        halves = (words.take(random.integers(len(words), size=size)) for _ in range(2))
        new = pc.if_else(np.arange(size) % 2 == 0, pc.binary_join_element_wise(*halves, ""), None)
        second = pc.binary_join_element_wise(new, b.take(partners), " ", null_handling="skip")
        ids = np.arange(first, first + size)
        yield pa.table({"id": ids, "sentence1": a.take(rows), "sentence2": second})
