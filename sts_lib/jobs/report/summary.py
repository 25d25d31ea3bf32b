"""All that a report shows, in a form whose size has a bound, whatever the corpus."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.counts import value_counts
from sts_lib.engine import collecting
from sts_lib.engine.collecting import SetAside
from sts_lib.engine.protocol import Engine, Step
from sts_lib.evaluation.datasets import decoded
from sts_lib.evaluation.labels import are_good, to_labels
from sts_lib.evaluation.overlap import pair_hashes
from sts_lib.evaluation.sampling import random_keys
from sts_lib.jobs.report.agreement import Agreement, Gold
from sts_lib.jobs.report.grid import Grid
from sts_lib.jobs.report.mined import origin_columns
from sts_lib.jobs.report.samples import ExamplePool
from sts_lib.jobs.report.sliders import Slider
from sts_lib.jobs.report.spread import Spread
from sts_lib.jobs.scoring.annotating import Annotator
from sts_lib.jobs.scoring.language import ENGLISH_COVERAGE
from sts_lib.pair_model import PairModel, flags_among
from sts_lib.tables.columns import texts_of
from sts_lib.tables.sources import InputTable
from sts_lib.text.pairs import text_columns

CONFLICT_AXIS, LABEL_AXIS = -2, -1
UNLABELLED, BAD_LABEL, GOOD_LABEL = range(3)
UNKNOWN_WORDS, UNDER_THE_SCALE, OVER_THE_SCALE = "unknown_words", "under", "over"


@dataclass(frozen=True)
class Summary:
    grid: Grid
    """Scored pairs by their level on each slider, by whether they have a conflict, and by label."""
    problems: Counter[str] = field(default_factory=Counter)
    pairs_with: Counter[str] = field(default_factory=Counter)
    """Scored pairs by each boolean detail that holds, and by the three marks named above."""
    samples: dict[str, Spread] = field(default_factory=dict)
    agreements: dict[str, Agreement] = field(default_factory=dict)

    @classmethod
    def empty(cls, sliders: tuple[Slider, ...]) -> Self:
        shape = _shape(sliders)
        return cls(Grid.of(shape, np.empty((len(shape), 0), np.int64)))

    def __add__(self, other: Self) -> "Summary":
        return Summary(
            self.grid + other.grid,
            self.problems + other.problems,
            self.pairs_with + other.pairs_with,
            _added(self.samples, other.samples),
            _added(self.agreements, other.agreements),
        )


def _added(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return first | second | {key: first[key] + second[key] for key in first.keys() & second}


def _shape(sliders: tuple[Slider, ...]) -> tuple[int, ...]:
    return (*(slider.steps + 2 for slider in sliders), 2, 3)


@dataclass(frozen=True)
class Summariser:
    """The step that makes a batch's summary. Each set of a report has its own `seed`."""

    columns: tuple[str, ...]
    annotator: Annotator
    sliders: tuple[Slider, ...]
    gold: Gold | None
    seed: int

    def run(
        self, engine: Engine, pairs: InputTable, model: PairModel, set_aside: SetAside
    ) -> Summary:
        nothing = Summary.empty(self.sliders)
        return collecting.summarise(engine, pairs, Step(model, self), set_aside, nothing)

    def __call__(
        self, model: PairModel, table: pa.Table, position: int, counts: Counter[str]
    ) -> Summary:
        a, b = text_columns(*texts_of(table, self.columns))
        found = self.annotator(model, a, b, table, counts)
        scored = found["problem"].is_null().to_numpy(zero_copy_only=False)
        marks = _marks(found, self.sliders[0])
        has_conflict = np.zeros(len(table), bool)
        for flag in flags_among(list(marks)):
            has_conflict |= marks[flag]
        labels = np.full(len(table), np.nan)
        if self.gold:
            labels = to_labels(table[self.gold.column], self.gold.scale, self.gold.label_map)
        levels = np.stack(
            [
                *(slider.levels(found[slider.column].to_numpy()) for slider in self.sliders),
                has_conflict,
                np.select([are_good(labels), ~np.isnan(labels)], [GOOD_LABEL, BAD_LABEL]),
            ]
        )

        keys = random_keys(position, len(table), self.seed)
        texts = {"a": a, "b": b, **origin_columns(table, self.columns)}
        if self.gold:
            texts["written_label"] = table[self.gold.column].cast(pa.string())
        figures = found.drop_columns("problem").append_column("label", pa.array(labels))
        pool = ExamplePool(texts, figures, keys, levels)
        samples = pool.samples(self.sliders, scored, marks, has_conflict)

        agreements = {}
        if self.gold:
            scores = _out_of_five(found["score"].to_numpy(), self.sliders[0])
            usable = scored & ~np.isnan(labels) & np.isfinite(scores)
            hashes = pair_hashes(*(decoded(side.filter(usable)) for side in (a, b)))
            seen = int(np.isin(hashes.sum(axis=1), self.gold.trained).sum())
            agreements[self.gold.name] = Agreement.of(labels[usable], scores[usable], seen)
            samples |= pool.worst_errors(scores - labels, usable)
        return Summary(
            Grid.of(_shape(self.sliders), levels[:, scored]),
            value_counts(found["problem"].drop_null()),
            Counter({name: int((marked & scored).sum()) for name, marked in marks.items()}),
            samples,
            agreements,
        )


def _marks(found: pa.Table, score: Slider) -> dict[str, np.ndarray]:
    marks = {x.name: found[x.name] for x in found.schema if pa.types.is_boolean(x.type)}
    marks[UNDER_THE_SCALE] = pc.less(found["score"], score.stops[0])
    marks[OVER_THE_SCALE] = pc.greater(found["score"], score.stops[-1])
    if "coverage" in found.column_names:
        marks[UNKNOWN_WORDS] = pc.less(found["coverage"], ENGLISH_COVERAGE)
    return {name: marked.fill_null(False).to_numpy() for name, marked in marks.items()}


def _out_of_five(scores: np.ndarray, slider: Slider) -> np.ndarray:
    low, high = slider.stops[0], slider.stops[-1]
    return (scores.astype(np.float64) - low) * (5 / (high - low))
