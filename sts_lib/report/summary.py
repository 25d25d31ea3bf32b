"""All that a report shows, in a form whose size does not depend on the corpus."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.engine import collecting
from sts_lib.engine.collecting import SetAside
from sts_lib.engine.protocol import Engine, Step
from sts_lib.evaluation.datasets import decoded
from sts_lib.evaluation.labels import LabelMap, Scale, to_labels
from sts_lib.evaluation.overlap import pair_hashes
from sts_lib.evaluation.sampling import Candidates, Sample
from sts_lib.models.protocol import PairModel, flags_among
from sts_lib.scoring.annotating import Annotator
from sts_lib.tables.columns import texts_of, value_counts
from sts_lib.tables.sources import InputTable
from sts_lib.text.pairs import text_columns

# Compared in the column's type, and closed on the side that `sts filter` keeps, so that the page's
# counts are its own.
SCORE_EDGES = np.arange(101) / 20
OVERLAP_EDGES = (np.arange(21) / 20).astype(np.float32)
BANDS = ((4.5, 5), (4, 4.5), (3, 4), (2, 3), (1, 2), (0, 1))
EXAMPLES, WORST_ERRORS = 4, 12
GOLD_BINS = 10
OUT_OF_RANGE = "score_out_of_range"


@dataclass(frozen=True)
class Gold:
    """Where a set's labels are, and the hashes of the pairs that the model was trained on."""

    name: str
    column: str
    scale: Scale
    label_map: LabelMap = ()
    trained: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))


@dataclass(frozen=True)
class Agreement:
    """Scores against gold labels."""

    products: np.ndarray
    """The sums of the products of 1, gold and score, each with each."""
    grid: np.ndarray
    """Pairs by gold, then by score, in bins of half a point."""
    absolute_error: float
    seen_in_training: int
    worst: Sample

    def __add__(self, other: Self) -> "Agreement":
        return Agreement(*(x + y for x, y in zip(*map(_fields, (self, other)), strict=True)))

    @property
    def pairs(self) -> int:
        return int(self.products[0, 0])

    @property
    def pearson(self) -> float | None:
        sums = self.products[0, 1:]
        (gold, both), (_, score) = self.products[1:, 1:] * self.pairs - np.outer(sums, sums)
        return (
            float(both / np.sqrt(gold * score)) if min(gold, score) > 1e-9 * self.pairs**2 else None
        )


def _fields(agreement: Agreement) -> list[Any]:
    return list(vars(agreement).values())


def _empty_grid() -> np.ndarray:
    return np.zeros((2, len(SCORE_EDGES), len(OVERLAP_EDGES)), np.int64)


@dataclass(frozen=True)
class Summary:
    grid: np.ndarray = field(default_factory=_empty_grid)
    """Pairs by whether they have a conflict, by score rounded down, and by overlap rounded up."""
    problems: Counter[str] = field(default_factory=Counter)
    conflicts: Counter[str] = field(default_factory=Counter)
    examples: dict[Any, Sample] = field(default_factory=dict)
    """By band, and by conflict flag. A row's one value is its score."""
    agreements: dict[str, Agreement] = field(default_factory=dict)

    def __add__(self, other: Self) -> "Summary":
        return Summary(
            self.grid + other.grid,
            self.problems + other.problems,
            self.conflicts + other.conflicts,
            _added(self.examples, other.examples),
            _added(self.agreements, other.agreements),
        )


def _added(first: dict[Any, Any], second: dict[Any, Any]) -> dict[Any, Any]:
    return first | second | {key: first[key] + second[key] for key in first.keys() & second}


def summarise(
    engine: Engine,
    pairs: InputTable,
    model: PairModel,
    annotator: Annotator,
    gold: Gold | None,
    set_aside: SetAside,
    seed: int = 0,
) -> Summary:
    step = Step(model, partial(_summarise, pairs.columns, annotator, gold, seed))
    return collecting.summarise(engine, pairs, step, set_aside, Summary())


def _summarise(
    columns: tuple[str, ...],
    annotator: Annotator,
    gold: Gold | None,
    seed: int,
    model: PairModel,
    table: pa.Table,
    position: int,
    counts: Counter[str],
) -> Summary:
    a, b = text_columns(*texts_of(table, columns))
    found = annotator(model, a, b, table, counts)
    scores, overlaps = (found[name].fill_null(0).to_numpy() for name in ("score", "overlap"))
    outside = pc.if_else((scores < 0) | (scores > 5), OUT_OF_RANGE, None)
    problems = pc.coalesce(found["problem"], outside)
    scored = problems.is_null().to_numpy(zero_copy_only=False)
    flags = {
        flag: scored & found[flag].fill_null(False).to_numpy()
        for flag in flags_among(model.details)
    }

    grid = _empty_grid()
    cells = (
        np.any([np.zeros_like(scored), *flags.values()], axis=0).astype(int),
        np.searchsorted(SCORE_EDGES.astype(scores.dtype), scores, "right") - 1,
        np.searchsorted(OVERLAP_EDGES, overlaps.clip(0, 1)),
    )
    np.add.at(grid, tuple(index[scored] for index in cells), 1)

    groups: dict[Any, np.ndarray] = {
        (low, high): scored & (low <= scores) & ((scores < high) | (high == 5))
        for low, high in BANDS
    }
    rows = Candidates(a, b, position + np.arange(len(a)), scores[:, None])
    return Summary(
        grid,
        value_counts(problems.drop_null()),
        Counter({flag: int(marked.sum()) for flag, marked in flags.items()}),
        {key: rows.at_random(EXAMPLES, among, seed) for key, among in (groups | flags).items()},
        {gold.name: _agreement(gold, table[gold.column], rows, scored)} if gold else {},
    )


def _agreement(gold: Gold, written: pa.Array, rows: Candidates, scored: np.ndarray) -> Agreement:
    scores, labels = rows.values[:, 0], to_labels(written, gold.scale, gold.label_map)
    usable = scored & ~np.isnan(labels)
    terms = np.stack([np.ones(len(labels)), labels, scores])[:, usable]
    grid, _ = np.histogramdd(terms[1:].T, GOLD_BINS, [(0, 5), (0, 5)])
    hashes = pair_hashes(*(decoded(side.filter(usable)) for side in (rows.a, rows.b)))
    errors = np.abs(labels - scores)
    with_gold = Candidates(rows.a, rows.b, rows.positions, np.column_stack([scores, labels]))
    return Agreement(
        np.einsum("in,jn->ij", terms, terms),
        grid.astype(np.int64),
        float(errors[usable].sum()),
        int(np.isin(hashes.sum(axis=1), gold.trained).sum()),
        with_gold.lowest(WORST_ERRORS, -errors, usable),
    )
