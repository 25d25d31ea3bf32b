"""The filter's rules, and the step that applies those which look at one row alone."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from math import isfinite
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.models.protocol import PairModel, annotation_schema, flags_among
from sts_lib.runs.annotating import NO_SCORE, Annotator
from sts_lib.runs.engine import Step
from sts_lib.runs.naming import name_columns
from sts_lib.runs.sieve import DUPLICATE, NOT_BEST, Sieve, ranks
from sts_lib.tables.columns import unused_name
from sts_lib.tables.sources import InputTable
from sts_lib.text.outline import Outline
from sts_lib.text.pairs import PROBLEMS, Pairs, text_columns

_WORKING = {
    "problem": "string",
    "reason": "string",
    "key1": "int64",
    "key2": "int64",
    "rank": "int64",
}


def reasons_in_order(details: Sequence[str]) -> tuple[str, ...]:
    """For a model with these details. A rejected row is given the first reason that holds."""
    return (
        *filter(None, PROBLEMS),
        NO_SCORE,
        *("few_words", "many_words", "low_coverage", "low_score", "high_score"),
        *flags_among(details),
        *("low_a_in_b", "low_b_in_a", "high_overlap", DUPLICATE, NOT_BEST),
    )


@dataclass(frozen=True)
class Rules:
    """A pair that lies on a bound is kept."""

    min_score: float | None = None
    max_score: float | None = None
    max_overlap: float | None = None
    min_words: int | None = None
    max_words: int | None = None
    min_coverage: float | None = None
    no_conflicts: bool = False
    drop_duplicates: bool = False
    best: int | None = None
    min_a_in_b: float | None = None
    min_b_in_a: float | None = None

    def __post_init__(self) -> None:
        values = asdict(self)
        for name, value in values.items():
            if value is not None and not isfinite(value):
                raise StsError(f"--{name.replace('_', '-')} takes a number, not {value}.")
        for name in ("score", "words"):
            low, high = values[f"min_{name}"], values[f"max_{name}"]
            if None not in (low, high) and low > high:
                raise StsError(
                    f"No pair can pass: --min-{name} {low:g} is over --max-{name} {high:g}."
                )

    @property
    def need_details(self) -> bool:
        return self.no_conflicts or bool(self._bounded_details())

    def require_details_of(self, model: PairModel) -> None:
        bounded = self._bounded_details().items()
        lacking = {option: name for option, name in bounded if name not in model.details}
        if self.no_conflicts and not flags_among(model.details):
            lacking["--no-conflicts"] = "conflict flags"
        if lacking:
            raise StsError(
                f"The model {model.signature} gives no {' or '.join(lacking.values())}. "
                f"Leave out {' and '.join(lacking)}, or name another model with --model."
            )

    def _bounded_details(self) -> dict[str, str]:
        """The details that have a bound, by the options that set it."""
        bounds = {
            "--min-coverage": ("coverage", self.min_coverage),
            "--min-a-in-b": ("a_in_b", self.min_a_in_b),
            "--min-b-in-a": ("b_in_a", self.min_b_in_a),
            "--max-overlap": ("overlap", self.max_overlap),
        }
        return {option: name for option, (name, bound) in bounds.items() if bound is not None}

    def broken(self, found: pa.Table, words: np.ndarray) -> Iterator[tuple[str, Any]]:
        """Each rule that is in force, with the rows that break it."""
        bounds = {
            "few_words": (pc.less, words.min(axis=1), self.min_words),
            "many_words": (pc.greater, words.max(axis=1), self.max_words),
            "low_coverage": (pc.less, "coverage", self.min_coverage),
            "low_score": (pc.less, "score", self.min_score),
            "high_score": (pc.greater, "score", self.max_score),
            "low_a_in_b": (pc.less, "a_in_b", self.min_a_in_b),
            "low_b_in_a": (pc.less, "b_in_a", self.min_b_in_a),
            "high_overlap": (pc.greater, "overlap", self.max_overlap),
        }
        for reason, (breaks, values, bound) in bounds.items():
            if bound is not None and isinstance(values, str):
                # In float32, so that a score which is printed as 4.2 is not under 4.2.
                yield reason, breaks(found[values], pa.scalar(bound, pa.float32()))
            elif bound is not None:
                yield reason, breaks(values, bound)
        if self.no_conflicts:
            yield from ((flag, found[flag]) for flag in flags_among(found.column_names))


def judging_step(
    model: PairModel, annotator: Annotator, rules: Rules, pairs: InputTable, prefix: str | None
) -> tuple[InputTable, Step, Sieve]:
    """The pairs with positions, a step that judges each, and the sieve that goes on from there."""
    theirs = pairs.schema.names
    prefix, (*shown, reason) = name_columns([*annotator.computed, "reason"], theirs, prefix)
    pairs, position = pairs.numbered()
    working = {name: unused_name(pairs.schema.names, name) for name in _WORKING}
    said = annotation_schema(annotator.details)
    kinds = [*(said.field(name).type for name in annotator.computed), *_WORKING.values()]
    schema = pa.schema(zip([*shown, *working.values()], kinds, strict=True))
    compute = partial(_judge, annotator, rules, schema)
    step = Step(model, compute, schema, prefix, annotator.reads, working["problem"])
    sieve = Sieve(
        rules.drop_duplicates,
        rules.best,
        columns=(*theirs, *(prefix + name for name in shown)),
        shown_reason=prefix + reason,
        reasons=reasons_in_order(annotator.details),
        reason=prefix + working["reason"],
        keys=(prefix + working["key1"], prefix + working["key2"]),
        rank=prefix + working["rank"],
        position=position,
    )
    return pairs, step, sieve


def _judge(
    annotator: Annotator,
    rules: Rules,
    schema: pa.Schema,
    model: PairModel,
    a: Any,
    b: Any,
    *read: Any,
) -> pa.Table:
    found, outline = annotator(model, a, b, *read), Outline.of(Pairs.of(*text_columns(a, b)))
    order = reasons_in_order(annotator.details)
    broken = sorted(rules.broken(found, outline.words), key=lambda rule: order.index(rule[0]))
    reasons = pc.coalesce(found["problem"], *(pc.if_else(rows, why, None) for why, rows in broken))
    rank = ranks(found["score"].fill_null(0).to_numpy())
    shown = found.select(annotator.computed).columns
    return pa.table([*shown, found["problem"], reasons, *outline.keys.T, rank], schema=schema)
