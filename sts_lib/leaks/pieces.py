"""Cutting documents into pieces, so that the kernels need little memory for one of any length."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sts_lib.leaks.matches import Matches
from sts_lib.leaks.seeds import GRAM
from sts_lib.text.tokenizer import Texts

BLOCK_BYTES = 1 << 18
"""So much text goes through the kernels at once. Their arrays then stay in the cache."""


class Pieces(NamedTuple):
    """A piece is a core with a margin on each side. It owns the matches that start in its core."""

    texts: Texts
    documents: np.ndarray
    firsts: np.ndarray  # the byte of its document at which it starts
    cores: np.ndarray  # the bytes of its document at which its core starts and ends

    def in_documents(self, found: Matches) -> Matches:
        """From matches in the pieces, give those that they own, as matches in the documents."""
        piece = found.documents
        starts, ends = found.starts + self.firsts[piece], found.ends + self.firsts[piece]
        core_starts, core_ends = self.cores[piece].T
        found = found._replace(documents=self.documents[piece], starts=starts, ends=ends)
        return found.take((core_starts <= starts) & (starts < core_ends))


def blocks_of(documents: Texts, margin: int) -> Iterator[Pieces]:
    """Give about `BLOCK_BYTES` at a time. A document too short to hold a match has no piece."""
    sizes, core = documents.ends - documents.starts, max(BLOCK_BYTES, 4 * margin)
    counts = np.where(sizes < GRAM, 0, -(-sizes // core))
    owners = np.repeat(np.arange(len(sizes)), counts)
    cores = (ranges(counts)[:, None] + np.arange(2)) * core
    firsts = np.maximum(cores[:, 0] - margin, 0)
    starts = documents.starts[owners] + firsts
    ends = documents.starts[owners] + np.minimum(cores[:, 1] + margin, sizes[owners])
    cuts = np.flatnonzero(np.diff((ends - starts).cumsum() // BLOCK_BYTES)) + 1
    for a, b in pairwise([0, *cuts, len(owners)]):
        texts = Texts(documents.data, starts[a:b], ends[a:b])
        yield Pieces(texts, owners[a:b], firsts[a:b], cores[a:b])


def ranges(counts: np.ndarray) -> np.ndarray:
    """Count from 0 up to each of the counts, one after another."""
    return np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
