"""Cells of similar texts, of about one size however long the list is.

k-means fits √k regions to a sample, and then each region's share of the k centres. A text is
compared with the centres of its nearest regions alone.
"""

import warnings
from typing import NamedTuple, Self

import numpy as np

from sts_lib.mining.embeddings import NONE, Embeddings, Nearest, quantised

TEXTS_PER_CENTRE = 300
CELLS_PER_TEXT = 10
FEWEST_REGIONS_PER_TEXT = 8
FULLEST_CELL = 30_000
"""A centre that would have more texts divides them among several cells, by their hashes."""

SMALL_SCOPE = 2_000
"""A scope with up to about this many texts lies whole in one cell, whatever its vectors are."""

_SAMPLE_PER_CENTRE, _LEAST_SAMPLE_PER_CENTRE = 40, 10
_LARGEST_SAMPLE = 4_000_000
_SAMPLE_FOR_REGIONS = 100_000
_GROUP_BYTES, _FEWEST_GROUPS = 96 << 20, 8
_TEXTS_AT_ONCE = 16_384
_PLAIN_CELL = 1_000


def sample_size(texts: int) -> int:
    return min(texts * _SAMPLE_PER_CENTRE // TEXTS_PER_CENTRE, _LARGEST_SAMPLE)


class Centres(NamedTuple):
    regions: np.ndarray
    centres: np.ndarray
    first_centres: np.ndarray
    """This holds each region's first centre, and then the number of centres."""

    @classmethod
    def fit(cls, sample: np.ndarray, count: int) -> Self:
        regions = _k_means(sample[:_SAMPLE_FOR_REGIONS], round(count**0.5))
        one_level = cls(regions[:1], regions, np.array([0, len(regions)]))
        homes = one_level.nearest(sample, 1)[:, 0]
        used, sizes = np.unique(homes, return_counts=True)
        members = np.split(np.argsort(homes, kind="stable"), np.cumsum(sizes)[:-1])
        centres = [_k_means(sample[x], round(count * len(x) / len(sample))) for x in members]
        return cls(regions[used], np.concatenate(centres), np.cumsum([0, *map(len, centres)]))

    def nearest(self, vectors: np.ndarray, count: int) -> np.ndarray:
        lots = np.split(vectors, range(_TEXTS_AT_ONCE, len(vectors), _TEXTS_AT_ONCE))
        return np.concatenate([self._nearest(Embeddings.of(lot), count) for lot in lots])

    def _nearest(self, texts: Embeddings, count: int) -> np.ndarray:
        every = np.arange(len(texts.rows))
        # The smaller the regions, the more of them a text's nearest centres are spread over.
        looked_in = max(FEWEST_REGIONS_PER_TEXT, round((2 * len(self.regions)) ** 0.5))
        regions = Nearest.empty(len(every), looked_in)
        regions.search(texts, every, Embeddings.of(self.regions))
        centres = Nearest.empty(len(every), count)
        for region, which in rows_by_id(regions.ids):
            first, stop = self.first_centres[region : region + 2].tolist()
            centres.search(texts, which, Embeddings.of(self.centres[first:stop]), first)
        return centres.ids


class Cells(NamedTuple):
    centres: Centres
    first_cells: np.ndarray
    """This holds each centre's first cell, and then the number of cells."""
    groups: np.ndarray
    """This holds each cell's group, which is a run of cells that one task has in memory."""
    large_scopes: np.ndarray = np.zeros(1, np.int64)
    """Only these are searched by the centres. The cells after the centres' hold the others."""

    @classmethod
    def fit(
        cls,
        sample: np.ndarray,
        scopes: np.ndarray,
        texts: int,
        text_bytes: int,
        cells_per_text: int,
    ) -> Self:
        """Fit to a shuffled sample of a list that has this many `texts` and `text_bytes`."""
        scale, (found, drawn) = texts / len(sample), np.unique(scopes, return_counts=True)
        is_large = drawn * scale > SMALL_SCOPE
        is_spread = np.isin(scopes, found[is_large])
        if not is_spread.any():  # No text will look for a centre, so any one will do.
            sample = sample[:1]
        elif not is_spread.all():
            sample = sample[is_spread]
        spread = round(len(sample) * scale)
        count = min(spread // TEXTS_PER_CENTRE, len(sample) // _LEAST_SAMPLE_PER_CENTRE)
        centres = Centres.fit(sample, count)
        nearest = centres.nearest(sample, cells_per_text)
        sizes = np.bincount(nearest[nearest != NONE], minlength=len(centres.centres)) * scale
        fullest = max(FULLEST_CELL, 4 * cells_per_text * spread / max(count, 1))
        pieces = np.ceil(sizes / fullest).astype(np.int64).clip(1)
        plain = np.full(1 + (texts - spread) // _PLAIN_CELL, _PLAIN_CELL)
        ends = np.cumsum(np.repeat(sizes / pieces, pieces))
        total = ends[-1] + plain[1:].sum()
        group_size = min(_GROUP_BYTES * texts / text_bytes, total / _FEWEST_GROUPS)
        groups = np.append(ends, ends[-1] + np.cumsum(plain)) // group_size
        return cls(centres, np.cumsum([0, *pieces]), groups.astype(np.int64), found[is_large])

    def place(
        self, vectors: np.ndarray, keys: np.ndarray, scopes: np.ndarray, count: int
    ) -> np.ndarray:
        """Give each text's cells, with its home first, and NONE where there are too few."""
        placed, first_plain = np.full((len(keys), count), NONE, np.int32), self.first_cells[-1]
        is_large = np.isin(scopes, self.large_scopes)
        placed[~is_large, 0] = first_plain + scopes[~is_large] % (len(self.groups) - first_plain)
        if is_large.any():
            centres = self.centres.nearest(vectors[is_large], count)
            pieces = np.diff(self.first_cells)[centres]
            cells = self.first_cells[centres] + keys[is_large, None] % pieces
            placed[is_large] = np.where(centres == NONE, NONE, cells)
        return placed

    def is_divided(self, cells: np.ndarray) -> np.ndarray:
        centres = np.searchsorted(self.first_cells, cells, side="right") - 1
        return np.append(np.diff(self.first_cells) > 1, False)[centres]


def rows_by_id(ids: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """List each id in a matrix, apart from NONE, with the rows that hold it, in order."""
    order = np.argsort(ids, axis=None, kind="stable")
    found, starts = np.unique(ids.ravel()[order], return_index=True)
    rows = np.split(order // ids.shape[1], starts[1:])
    return [(key, held) for key, held in zip(found.tolist(), rows, strict=False) if key != NONE]


def _k_means(sample: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import KMeans  # which is slow to import
    from sklearn.exceptions import ConvergenceWarning

    means = KMeans(max(count, 1), init="random", n_init=1, max_iter=10, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of equal rows
        return quantised(means.fit(Embeddings.of(sample).units()).cluster_centers_)
