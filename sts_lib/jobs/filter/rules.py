"""The filter's rules, and the reason that each gives a row."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from math import inf, isfinite
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.jobs.scoring.annotating import NO_SCORE
from sts_lib.pair_model import PairModel, flags_among
from sts_lib.text.pairs import PROBLEMS

DUPLICATE, NOT_BEST = "duplicate", "not_best"
_RANGES = {
    **dict.fromkeys(("max_overlap", "min_coverage", "min_a_in_b", "min_b_in_a"), (0, 1)),
    **dict.fromkeys(("min_words", "max_words", "best"), (1, 2**62)),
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
            option, (low, high) = f"--{name.replace('_', '-')}", _RANGES.get(name, (-inf, inf))
            if value is not None and not isfinite(value):
                raise StsError(f"{option} takes a number, not {value}.")
            if value is not None and not low <= value <= high:
                raise StsError(f"{option} takes a number from {low} to {high}, not {value}.")
        for name in ("score", "words"):
            low, high = values[f"min_{name}"], values[f"max_{name}"]
            if None not in (low, high) and low > high:
                raise StsError(
                    f"No pair can pass: --min-{name} {low:g} is over --max-{name} {high:g}."
                )

    def require_some(self, *, are_users_scores: bool) -> None:
        """Refuse rules that would keep every row, or none."""
        if self == Rules():
            raise StsError("Give at least one rule, such as --min-score 4. --help lists them.")
        if not are_users_scores and (self.min_score or 0) > 5:
            raise StsError(
                f"No pair can pass: scores lie from 0 to 5, and not at {self.min_score:g}."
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

    @property
    def compare_rows(self) -> bool:
        return self.drop_duplicates or self.best is not None

    def first_broken(self, found: pa.Table, words: np.ndarray | None) -> pa.ChunkedArray:
        """Each row's reason, or null, from the model's columns and the two texts' word counts."""
        broken = dict(self._broken(found, words))
        in_order = (why for why in reasons_in_order(found.column_names) if why in broken)
        return pc.coalesce(found["problem"], *(pc.if_else(broken[x], x, None) for x in in_order))

    def _broken(self, found: pa.Table, words: np.ndarray | None) -> Iterator[tuple[str, Any]]:
        """Each rule that is in force, with the rows that break it."""
        if words is not None and self.min_words is not None:
            yield "few_words", words.min(axis=1) < self.min_words
        if words is not None and self.max_words is not None:
            yield "many_words", words.max(axis=1) > self.max_words
        bounds = {
            "low_coverage": (pc.less, "coverage", self.min_coverage),
            "low_score": (pc.less, "score", self.min_score),
            "high_score": (pc.greater, "score", self.max_score),
            "low_a_in_b": (pc.less, "a_in_b", self.min_a_in_b),
            "low_b_in_a": (pc.less, "b_in_a", self.min_b_in_a),
            "high_overlap": (pc.greater, "overlap", self.max_overlap),
        }
        for reason, (breaks, name, bound) in bounds.items():
            if bound is not None:
                # In the column's type, so that a float32 which is printed as 4.2 is not under 4.2.
                yield reason, breaks(found[name], pa.scalar(bound, found[name].type))
        if self.no_conflicts:
            yield from ((flag, found[flag]) for flag in flags_among(found.column_names))
