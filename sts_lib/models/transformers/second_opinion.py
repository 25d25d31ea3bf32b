"""A fast model for every pair, and a slow one for the pairs in doubt."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import pyarrow as pa

from sts_lib.arguments import checked
from sts_lib.counts import count_asked
from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import content_hash
from sts_lib.mining.in_memory import MiningMethods
from sts_lib.models.explain.explanation import Explanation
from sts_lib.models.scorer import TOP_SCORE
from sts_lib.models.transformers.composite import Composite
from sts_lib.pair_model import (
    ASKED,
    TRUNCATED,
    PairModel,
    annotation_schema,
    details_given,
    flags_among,
    name_of,
    require,
)
from sts_lib.text.pairs import text_columns

DEFAULT_DOUBT = (3.0, 4.0)
SECOND_WEIGHT = 2 / 3
"""The second score's share of the mean."""
CONFLICT_LIMIT = 3.0
"""A second opinion raises no pair with a conflict over this: transformers miss many of them."""


def checked_doubt(doubt: Sequence[float] | None) -> tuple[float, float]:
    try:
        low, high = map(float, DEFAULT_DOUBT if doubt is None else doubt)
    except (TypeError, ValueError):
        low = high = np.nan
    if isinstance(doubt, str) or not 0 <= low <= high <= TOP_SCORE:
        raise StsError(
            f"The band of doubt is two scores from 0 to 5, the lower first, and not {doubt!r}."
        )
    return low, high


class SecondOpinion(Composite, MiningMethods):
    """A pair whose first score lies in `doubt`, ends included, gets a mean of the two scores.

    The band is fixed, and no share of a batch, so a score depends on its pair alone.
    """

    def __init__(self, first: PairModel, second: PairModel, doubt: tuple[float, float]) -> None:
        if ASKED in (*first.details, *second.details):
            raise StsError("A model can have one second opinion. Give two plain models.")
        self.first, self.second, self.doubt = first, second, doubt
        self.describer = first
        truncates = TRUNCATED in second.details and TRUNCATED not in first.details
        self.details = (*first.details, *([TRUNCATED] if truncates else []), ASKED)
        self.name = f"{name_of(first)}+{name_of(second)}@{doubt[0]!r}-{doubt[1]!r}"
        identity = [first.signature, second.signature, doubt, SECOND_WEIGHT, CONFLICT_LIMIT]
        self.signature = f"{self.name}:{content_hash(identity)[:12]}"

    def without_prompts(self) -> Composite:
        first, second = (
            model.without_prompts() if isinstance(model, Composite) else model
            for model in (self.first, self.second)
        )
        return SecondOpinion(first, second, self.doubt)

    def in_doubt(self, first_scores: np.ndarray) -> np.ndarray:
        low, high = np.array(self.doubt, np.float32)  # as `sts filter` compares them
        return (low <= first_scores) & (first_scores <= high)

    @property
    def explain(self) -> Callable[[str, str], Explanation]:
        """The first model's, if it has one. An explanation names that model, and has its score."""
        return cast(Any, self.first).explain

    @checked
    def embed(self, texts: Any, *, threads: int = 1) -> np.ndarray:
        """The first model's vectors, so that it shortlists the pairs."""
        return require(self.first, "embed").embed(texts, threads=threads)

    def least_cosine(self, score: float) -> float:
        """The first model's, for the lowest score that a second opinion could raise to `score`."""
        low, high = self.doubt
        needed = max((score - SECOND_WEIGHT * TOP_SCORE) / (1 - SECOND_WEIGHT), low)
        first = min(needed, score) if needed <= high else score
        return require(self.first, "embed").least_cosine(first)

    @checked
    def annotate(self, a: Any, b: Any, *, details: bool = True, threads: int = 1) -> pa.Table:
        a, b = text_columns(a, b)
        first = self.first.annotate(a, b, threads=threads)
        scores = first["score"].to_numpy().copy()
        unscored, asked = np.isnan(scores), self.in_doubt(scores)
        truncated = _any_of(first, [TRUNCATED])
        if asked.any():
            texts = a.filter(asked), b.filter(asked)
            second = self.second.annotate(*texts, details=False, threads=threads)
            conflicts = _any_of(first, flags_among(first.column_names))
            scores[asked] = _combined(scores[asked], np.array(second["score"]), conflicts[asked])
            truncated[asked] |= _any_of(second, [TRUNCATED])
        count_asked(int(asked.sum()))
        columns = dict(zip(first.column_names, first.columns, strict=True))
        for name, values in {"score": scores, TRUNCATED: truncated, ASKED: asked}.items():
            columns[name] = pa.array(values, mask=unscored)
        schema = annotation_schema(details_given(self, details))
        return pa.table([columns[name] for name in schema.names], schema=schema)


def _combined(first: np.ndarray, second: np.ndarray, conflicts: np.ndarray) -> np.ndarray:
    mean = first + SECOND_WEIGHT * (second - first)
    return np.where(conflicts, np.minimum(mean, np.maximum(first, CONFLICT_LIMIT)), mean)


def _any_of(table: pa.Table, names: Sequence[str]) -> np.ndarray:
    """The rows for which one of these columns is true, if the table has it."""
    columns = (table[name].fill_null(False) for name in names if name in table.column_names)
    return np.any([np.zeros(len(table), bool), *map(np.array, columns)], axis=0)
