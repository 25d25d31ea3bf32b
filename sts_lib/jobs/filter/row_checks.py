"""The filter's work on one row at a time: its new columns, its reason, and its output."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import pyarrow as pa

from sts_lib.counts import count_values
from sts_lib.jobs.filter.rules import Rules
from sts_lib.jobs.scoring.annotating import Annotator
from sts_lib.jobs.scoring.naming import name_columns
from sts_lib.pair_model import PairModel
from sts_lib.tables.columns import texts_of
from sts_lib.tables.sources import InputTable
from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.text.word_counts import word_counts


class Checked(NamedTuple):
    rows: pa.Table
    """In the rejected rows' columns, the last of which is the reason, or null."""
    scores: pa.ChunkedArray


@dataclass(frozen=True)
class Filter:
    """The rules, and the columns of the two outputs."""

    rules: Rules
    annotator: Annotator
    text_columns: tuple[str, ...]
    prefix: str
    computed: tuple[str, ...]
    """The outputs' names for the annotator's computed columns."""
    kept: pa.Schema
    rejected: pa.Schema
    """The kept rows' columns, and then the reason."""
    writes_rejected: bool

    @classmethod
    def of(
        cls,
        rules: Rules,
        annotator: Annotator,
        pairs: InputTable,
        prefix: str | None,
        writes_rejected: bool,
    ) -> Self:
        prefix, names = name_columns([*annotator.computed, "reason"], pairs.schema.names, prefix)
        computed, reason = tuple(prefix + name for name in names[:-1]), prefix + names[-1]
        kept = pa.schema([*pairs.schema, *zip(computed, annotator.computed_types, strict=True)])
        rejected = kept.append(pa.field(reason, pa.string()))
        return cls(
            rules, annotator, pairs.columns, prefix, computed, kept, rejected, writes_rejected
        )

    def pairs(self, rows: pa.Table) -> Pairs:
        return Pairs.of(*text_columns(*texts_of(rows, self.text_columns)))

    def check(self, model: PairModel, rows: pa.Table, counts: Counter[str]) -> Checked:
        """Apply the rules that look at one row alone."""
        annotator, rules = self.annotator, self.rules
        if self.computed and self.computed[0] in rows.column_names:  # as in a resumed shard
            stored = dict(zip(annotator.computed, self.computed, strict=True))
            stored.pop("problem", None)
            annotator = replace(annotator, given={**annotator.given, **stored})
        a, b = texts_of(rows, self.text_columns)
        found = annotator(model, a, b, rows, counts)
        count_values(counts, "problem", found["problem"])
        words = word_counts(self.pairs(rows)) if rules.min_words or rules.max_words else None
        theirs = rows.columns[: len(self.kept) - len(self.computed)]
        ours = [*found.select(self.annotator.computed).columns, rules.first_broken(found, words)]
        return Checked(pa.table([*theirs, *ours], schema=self.rejected), found["score"])

    def divide(self, rows: pa.Table, counts: Counter[str]) -> list[pa.Table]:
        """From rows whose last column is their final reason to a table for each output."""
        reasons = rows.columns[-1]
        count_values(counts, "reason", reasons)
        kept = rows.select(self.kept.names).filter(reasons.is_null())
        return [kept, rows.filter(reasons.is_valid())] if self.writes_rejected else [kept]
