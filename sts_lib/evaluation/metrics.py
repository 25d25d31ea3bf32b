"""Correlations with the gold labels, as SemEval combines them, with bootstrap intervals."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

BY_SET = ("pearson", "spearman")
OVERALL = ("ALL", "ALLnrm", "Mean", "Spearman")
"""Pearson over all pairs; the same after a least-squares line for each set; the mean of the sets'
Pearson, weighted by size; and Sagan's mean of their Spearman, weighted by size times difficulty."""
CONFIDENCE = 0.95


class Figures(NamedTuple):
    """The last axis is the figure. Before it come any number of models or resamples."""

    by_set: np.ndarray  # ..., set, BY_SET
    overall: np.ndarray  # ..., OVERALL


class _Set:
    """A resample is a count for each pair, so ranks need no second sort."""

    def __init__(self, gold: np.ndarray, scores: np.ndarray) -> None:
        self.columns = np.vstack([gold, scores.T], dtype=np.float64)
        self.ties = [np.unique(column, return_inverse=True)[1] for column in self.columns]

    def ranks(self, counts: np.ndarray) -> np.ndarray:
        sizes = [np.bincount(ties, counts) for ties in self.ties]
        return np.array([(n.cumsum() - n / 2)[t] for n, t in zip(sizes, self.ties, strict=True)])


class _Moments(NamedTuple):
    """By column, of which the first is the gold."""

    means: np.ndarray
    variances: np.ndarray
    covariances: np.ndarray  # with the gold

    @property
    def correlations(self) -> np.ndarray:
        spread = self.variances[..., 1:] * self.variances[..., :1]
        return self.covariances[..., 1:] / np.sqrt(np.where(spread > 1e-20, spread, np.nan))


def _moments(columns: np.ndarray, counts: np.ndarray) -> _Moments:
    shares = counts / counts.sum()
    means = columns @ shares
    centred = columns - means[:, None]
    weighted = centred * shares
    return _Moments(means, np.einsum("ij,ij->i", weighted, centred), weighted @ centred[0])


def _figures(sets: Sequence[_Set], counts: Sequence[np.ndarray], difficulty: np.ndarray) -> Figures:
    drawn = list(zip(sets, counts, strict=True))
    sizes = np.array([len(each) for each in counts], np.float64)
    within = _Moments(*np.stack([_moments(each.columns, n) for each, n in drawn], axis=1))
    pearson = within.correlations
    spearman = np.array([_moments(each.ranks(n), n).correlations for each, n in drawn])
    shares, between = sizes / sizes.sum(), _moments(within.means.T, sizes)
    pooled = _Moments(
        between.means,
        between.variances + shares @ within.variances,
        between.covariances + shares @ within.covariances,
    )
    # Fitted values correlate with the gold as the root of the share of its variance they explain.
    fitted = between.variances[0] + shares @ (np.nan_to_num(pearson) ** 2 * within.variances[:, :1])
    overall = [
        pooled.correlations,
        np.sqrt(fitted / (pooled.variances[0] if pooled.variances[0] > 1e-20 else np.nan)),
        shares @ pearson,
        np.average(spearman, axis=0, weights=sizes * difficulty),
    ]
    return Figures(np.stack([pearson.T, spearman.T], axis=-1), np.stack(overall, axis=-1))


def figures(
    sets: Sequence[tuple[np.ndarray, np.ndarray]],
    difficulty: Sequence[float] | None = None,
    resamples: int = 0,
) -> Figures:
    """Each set is its gold, and a column of scores for each model. NaN where there is no spread.

    The first axis has the figures themselves, then those of each resample, and the second has the
    models. Pairs are drawn within their set, and every model meets the same draw.
    """
    prepared, random = [_Set(*each) for each in sets], np.random.default_rng(0)
    weights = np.ones(len(sets)) if difficulty is None else np.array(difficulty)
    sizes = [len(gold) for gold, _ in sets]
    found = [_figures(prepared, [np.ones(size) for size in sizes], weights)]
    for _ in range(resamples):
        counts = [np.bincount(random.integers(size, size=size), minlength=size) for size in sizes]
        found.append(_figures(prepared, counts, weights))
    return Figures(*map(np.array, zip(*found, strict=True)))


def interval(resampled: np.ndarray) -> tuple[float, float]:
    """By percentiles, over the resamples in which the figure is defined."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        ends = np.nanquantile([np.nan, *resampled], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(ends[0]), float(ends[1])


def p_value(differences: np.ndarray) -> float:
    """Two-sided: how often a resampled difference falls on the rarer side of 0."""
    differences = differences[~np.isnan(differences)]
    rarer = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
    return min(2 * (rarer + 1) / (len(differences) + 1), 1) if len(differences) else np.nan
