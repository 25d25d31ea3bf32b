"""The comparer as it scores: int8 weights, and exact integer sums in compiled code.

For each word that differs or has moved:

    x = clip(before + own + after)      each term is a piece's row for that place in the window
    y = the same, for the word in its place on the other side
    h = clip(first · [x, y, x∘y] + the rows of its cases + the rows of its pairs of words)
    z = clip(h + second · [the h before it, h, the h after it] + bias)

Each side's z are summed. The higher and the lower of the two sums, and the highest z of either
side, join the pair's features, times its gate.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.compiled import floats, inline, int64, kernel, shorts
from sts_lib.compiled.arrays import aligned, read_only
from sts_lib.compiled.columns import picked
from sts_lib.compiled.shorts import LAYER_INPUTS, activated, add, as_floats, layer, load, store
from sts_lib.compiled.simd import prefetch
from sts_lib.features.alignment import columns
from sts_lib.features.alignment.aligner import Alignment
from sts_lib.features.alignment.contexts import (
    CASE_COUNT,
    CASES,
    FIRST_PIECE,
    PAIR_BUCKETS,
    WINDOW,
    WORD_PAIRS,
    Contexts,
)
from sts_lib.features.alignment.passage_aligner import PassageAligner
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.text.vocabulary import Tokens

HIDDEN = floats.WIDTH
POOLS = ("higher_sum", "lower_sum", "higher_peak")
_HIGHER_SUM, _LOWER_SUM, _HIGHER_PEAK, _POOL_COUNT = range(len(POOLS) + 1)
COLUMNS = tuple(f"comparer_{pool}_{unit}" for pool in POOLS for unit in range(HIDDEN))
SOFTENING = np.float32(4)
"""A sum x is pooled as x / (1 + x / SOFTENING), so that it is bounded."""
MISSING_COST, GATE_SHUT, GATE_OPEN = 0.05, 0.47, 0.53
"""The gate opens as a pair's cosine, less that cost for each unit of missing weight, rises."""
ROWS_A_WORD = len(CASES) + WORD_PAIRS
_COSINE, _MISSING = map(columns.COLUMNS.index, ("cosine", "missing_weight_high"))
_AHEAD = 4
_F = np.float32


class ComparerWeights(NamedTuple):
    """Each array is int8, in rows of HIDDEN."""

    pieces: np.ndarray  # for each piece, a row for each place in a window
    cases: np.ndarray  # fine terms: CASE_COUNT rows, and then PAIR_BUCKETS
    first: np.ndarray
    second: np.ndarray
    bias: np.ndarray

    @classmethod
    def load(cls, file: ArrayFile, pieces: int) -> Self:
        inputs = LAYER_INPUTS * HIDDEN
        heights = ((FIRST_PIECE + pieces) * WINDOW, CASE_COUNT + PAIR_BUCKETS, inputs, inputs, 1)
        tables = zip(cls._fields, heights, strict=True)
        return cls(*(file.array(f"comparer_{x}", np.int8, rows, HIDDEN) for x, rows in tables))

    def laid_out(self) -> Self:
        """Give them as `compare` takes them, with the layers laid out for `shorts.layer`."""
        first, second = shorts.layer_rows(self.first), shorts.layer_rows(self.second)
        return type(self)(*map(read_only, self._replace(first=first, second=second)))

    def stored(self) -> dict[str, np.ndarray]:
        return {f"comparer_{name}": array for name, array in self._asdict().items()}


def gates(measured: np.ndarray) -> np.ndarray:
    """Say how far to trust the comparer on each pair. Plainly different ones skip it."""
    bounded = measured[:, _MISSING]
    missing = columns.AMOUNTS["missing_weight"] * bounded / (1 - bounded)
    nearness = measured[:, _COSINE] - MISSING_COST * missing
    return ((nearness - GATE_SHUT) / (GATE_OPEN - GATE_SHUT)).clip(0, 1)


class ComparingAligner:
    """This is an aligner whose columns may include the comparer's."""

    def __init__(
        self,
        aligners: Callable[[Sequence[str]], Any],
        weights: ComparerWeights,
        names: Sequence[str],
    ) -> None:
        self._aligner: PassageAligner = aligners(())
        self._weights, self.vocabulary = weights, self._aligner.vocabulary
        self._columns = np.array(list(map((*columns.COLUMNS, *COLUMNS).index, names)), np.intp)
        self._by_highest = np.isin(names, (*COLUMNS, *columns.ALL_FLAGS))

    def align(self, tokens: Tokens) -> Alignment:
        return self._aligner.align(tokens)

    def embed(self, tokens: Tokens) -> np.ndarray:
        return self._aligner.embed(tokens)

    def extract(self, tokens: Tokens) -> np.ndarray:
        passages, alignment = self._aligner.align_passages(tokens)
        measured = self._aligner.all_columns(alignment)
        opened = gates(measured)
        pooled = compare(self._weights, self._aligner.contexts(alignment, opened), opened)
        return passages.combined(picked(measured, self._columns, pooled), self._by_highest)


def compare(weights: ComparerWeights, contexts: Contexts, gates: np.ndarray) -> np.ndarray:
    """Give each pair its row of COLUMNS."""
    longest = int(np.diff(contexts.offsets).max(initial=0))
    inputs, hidden = (aligned((rows, HIDDEN), np.int8) for rows in (LAYER_INPUTS, longest + 2))
    pooled = np.empty((len(gates), len(COLUMNS)), np.float32)
    _compare(weights, contexts, gates, inputs, hidden, pooled)
    return pooled


@inline
def _in_context(weights: ComparerWeights, window: np.ndarray) -> Any:
    total = shorts.zeros()
    for place in range(WINDOW):
        total = add(total, load(weights.pieces, WINDOW * int64(window[place]) + place))
    return activated(total)


@inline
def _prefetch_row(weights: ComparerWeights, contexts: Contexts, row: int) -> None:
    for place in range(2 * WINDOW):
        piece = int64(contexts.windows[row, place])
        prefetch(weights.pieces, (WINDOW * piece + place % WINDOW) * HIDDEN)
    for table in range(ROWS_A_WORD - WORD_PAIRS, ROWS_A_WORD):
        prefetch(weights.cases, int64(contexts.cases[row, table]) * HIDDEN)


@inline
def _pool_side(
    weights: ComparerWeights, contexts: Contexts, text: int, inputs: np.ndarray, hidden: np.ndarray
) -> tuple[Any, Any]:
    """Give the softened sum and the highest of one text's z. Zeros stand round its `hidden`."""
    first, count = (
        int64(contexts.offsets[text]),
        contexts.offsets[text + 1] - contexts.offsets[text],
    )
    for k in range(count):
        _prefetch_row(weights, contexts, min(first + k + _AHEAD, len(contexts.cases) - 1))
        x = _in_context(weights, contexts.windows[first + k][:WINDOW])
        y = _in_context(weights, contexts.windows[first + k][WINDOW:])
        for place, value in enumerate((x, y, shorts.product(x, y))):
            store(inputs, place, value)
        total = shorts.zeros()
        for table in range(ROWS_A_WORD):
            total = add(total, load(weights.cases, contexts.cases[first + k, table]))
        store(
            hidden, k + 1, activated(add(shorts.coarsened(total), layer(inputs, 0, weights.first)))
        )
    store(hidden, count + 1, shorts.zeros())
    total, highest = shorts.zeros(), shorts.zeros()
    for k in range(count):
        own = add(load(hidden, k + 1), load(weights.bias, 0))
        z = activated(add(own, layer(hidden, k, weights.second)))
        total, highest = add(total, z), shorts.higher(highest, z)
    sums = as_floats(total)
    return sums / (sums / SOFTENING + _F(1)), as_floats(highest)


@kernel
def _compare(
    weights: ComparerWeights,
    contexts: Contexts,
    gates: np.ndarray,
    inputs: np.ndarray,
    hidden: np.ndarray,
    out: np.ndarray,
) -> None:
    for pair in range(len(gates)):
        sum_a, peak_a = _pool_side(weights, contexts, 2 * pair, inputs, hidden)
        sum_b, peak_b = _pool_side(weights, contexts, 2 * pair + 1, inputs, hidden)
        first, gate = _POOL_COUNT * pair, gates[pair]
        floats.store(out, first + _HIGHER_SUM, floats.higher(sum_a, sum_b) * gate)
        floats.store(out, first + _LOWER_SUM, floats.lower(sum_a, sum_b) * gate)
        floats.store(out, first + _HIGHER_PEAK, floats.higher(peak_a, peak_b) * gate)
