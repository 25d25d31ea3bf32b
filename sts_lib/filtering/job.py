"""A filter's stages.

Rules that look at one row alone take one stage, which writes the outputs. With `--drop-duplicates`
or `--best`, that stage writes working files, queries compare the rows, and a last stage writes.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.counting import counted
from sts_lib.engine.parts import Parts, read_part
from sts_lib.engine.protocol import ROW_BITS, Step
from sts_lib.engine.stages import WriteStage, Written
from sts_lib.filtering.queries import FIRST_OF_EACH_KEY, LastOfBest, last_of_best, ranks
from sts_lib.filtering.rules import DUPLICATE, NOT_BEST, Rules, reasons_in_order
from sts_lib.models.protocol import PairModel
from sts_lib.outputs.job import Job
from sts_lib.outputs.publishing import Contents
from sts_lib.outputs.record import count_values, counts_of, require_all_rows
from sts_lib.outputs.run import Run, contents_of
from sts_lib.scoring.annotating import Annotator
from sts_lib.scoring.naming import name_columns
from sts_lib.tables.columns import texts_of
from sts_lib.tables.layout import Batch
from sts_lib.tables.paths import AnyPath
from sts_lib.tables.sources import InputTable
from sts_lib.text.outline import Outline
from sts_lib.text.pairs import Pairs, text_columns

_CANDIDATES = pa.schema(
    (name, pa.int64()) for name in ("split", "position", "rank", "key1", "key2")
)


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
        *computed, reason = (prefix + name for name in names)
        kept = pa.schema([*pairs.schema, *zip(computed, annotator.computed_types, strict=True)])
        rejected = kept.append(pa.field(reason, pa.string()))
        return cls(
            rules, annotator, pairs.columns, prefix, (*computed,), kept, rejected, writes_rejected
        )

    @property
    def working(self) -> pa.Schema:
        """Between stages: the rejected rows' columns, a position and a rank, named by place."""
        kinds = [*self.rejected.types, pa.int64(), pa.int64()]
        return pa.schema((f"c{index}", kind) for index, kind in enumerate(kinds))


def run_filter(job: Job, spec: Filter, model: PairModel, addresses: Sequence[str]) -> str:
    """Write the kept rows, and perhaps the rejected ones. Gives a table of the counts."""
    schemas = list(zip(addresses, (spec.kept, spec.rejected), strict=False))
    record = job.run(schemas, partial(_stages, spec, model))
    total, malformed = record["counts"]["rows_in"], record["counts"]["malformed_lines"]
    lines = {**({"malformed": malformed} if malformed else {}), **record["rejected"]}
    lines["kept"], width = record["kept"], len(f"{total:,}")
    rows = (f"{n:>{width},}  {n / max(total, 1):6.1%}  {name}" for name, n in lines.items())
    return "\n".join([f"{counted(total, 'row')} in", *rows])


def _stages(spec: Filter, model: PairModel, run: Run) -> list[Contents]:
    if spec.rules.compare_rows:
        folder = run.stages.folder
        targets = [Parts(folder / "rows", spec.working), Parts(folder / "candidates", _CANDIDATES)]
        first, record = run.read_input("checked", Step(model, partial(_hold, spec)), targets)
        last = _compare(spec, run, first)
        reasons = counts_of(last.counts, "reason") | counts_of(first.counts, "early reason")
    else:
        first, record = run.read_input("checked", Step(model, partial(_decide, spec)), run.targets)
        last, reasons = first, counts_of(first.counts, "reason")
    require_all_rows(first.counts["rows"], sum(reasons.values()))
    order = reasons_in_order(spec.annotator.details)
    record["kept"] = reasons.get("", 0)
    record["rejected"] = {reason: reasons[reason] for reason in order if reason in reasons}
    return [
        contents_of(written, {**record, "holds": holds})
        for written, holds in zip(last.written, ("kept", "rejected"), strict=False)
    ]


def _check(
    spec: Filter, model: PairModel, rows: pa.Table, counts: Counter[str]
) -> tuple[pa.Table, pa.Table, Outline | None]:
    """The rows with the columns of `spec.rejected`, and what the rules looked at."""
    annotator, rules = spec.annotator, spec.rules
    if spec.computed and spec.computed[0] in rows.column_names:  # as in a resumed shard
        stored = dict(zip(annotator.computed, spec.computed, strict=True))
        stored.pop("problem", None)
        annotator = replace(annotator, given={**annotator.given, **stored})
    a, b = texts_of(rows, spec.text_columns)
    found = annotator(model, a, b, rows, counts)
    count_values(counts, "problem", found["problem"])
    needs_outline = rules.drop_duplicates or rules.min_words or rules.max_words
    outline = Outline.of(Pairs.of(*text_columns(a, b))) if needs_outline else None
    theirs = rows.columns[: len(spec.kept) - len(spec.computed)]
    reasons = rules.first_broken(found, outline.words if outline else None)
    columns = [*theirs, *found.select(spec.annotator.computed).columns, reasons]
    return pa.table(columns, schema=spec.rejected), found, outline


def _divide(spec: Filter, rows: pa.Table, counts: Counter[str]) -> list[pa.Table]:
    """From rows whose last column is the reason to a table for each output."""
    reasons = rows.columns[-1]
    count_values(counts, "reason", reasons)
    kept = rows.select(spec.kept.names).filter(reasons.is_null())
    return [kept, rows.filter(reasons.is_valid())] if spec.writes_rejected else [kept]


def _decide(
    spec: Filter, model: PairModel, rows: pa.Table, _position: int, counts: Counter[str]
) -> list[pa.Table]:
    return _divide(spec, _check(spec, model, rows, counts)[0], counts)


def _hold(
    spec: Filter, model: PairModel, rows: pa.Table, position: int, counts: Counter[str]
) -> list[pa.Table]:
    """The rows that an output may need, and the narrow columns of those that can still be kept."""
    rows, found, outline = _check(spec, model, rows, counts)
    reasons = rows.columns[-1]
    count_values(counts, "early reason", reasons.drop_null())
    positions = position + np.arange(len(rows))
    rank = ranks(found["score"].fill_null(0).to_numpy())
    keys = outline.keys.T if outline else np.zeros((2, len(rows)), np.int64)
    candidates = pa.table([positions >> ROW_BITS, positions, rank, *keys], schema=_CANDIDATES)
    held = pa.table([*rows.columns, positions, rank], schema=spec.working)
    is_open = reasons.is_null()
    return [held if spec.writes_rejected else held.filter(is_open), candidates.filter(is_open)]


def _compare(spec: Filter, run: Run, first: WriteStage) -> WriteStage:
    held, candidates = first.written
    rules, folder, firsts, last = spec.rules, candidates.parts.folder, None, None
    count = first.counts["rows"] - sum(counts_of(first.counts, "early reason").values())
    if rules.drop_duplicates and count:
        firsts = run.stages.query("firsts", FIRST_OF_EACH_KEY, {"candidates": folder}, "split")
        folder = run.stages.folder / "firsts"
    if rules.best and rules.best < count:
        last = last_of_best(run.stages.engine, folder, rules.best)
    step = Step(None, partial(_finish, spec, last))
    return run.stages.write("compared", step, _held_splits(held, firsts), run.targets)


@dataclass(frozen=True)
class _HeldSplit:
    """A part of working rows, with one more column: whether each is the first with its key."""

    part: AnyPath
    size: int
    firsts: Sequence[AnyPath] | None
    is_portable = True

    def read(self) -> Iterator[Batch]:
        tables = (rows for file in self.firsts or () for rows in read_part(file))
        firsts = np.concatenate([np.empty(0, np.int64), *(rows["position"] for rows in tables)])
        firsts.sort()
        for rows in read_part(self.part):
            positions = rows.columns[-2].to_numpy()
            is_first = np.searchsorted(firsts, positions, "right") > np.searchsorted(
                firsts, positions
            )
            yield Batch(rows.append_column("first", pa.array(is_first | (self.firsts is None))), [])


def _held_splits(
    held: Written, firsts: Mapping[int, list[AnyPath]] | None
) -> dict[int, _HeldSplit]:
    return {
        number: _HeldSplit(
            held.parts.folder / held.parts.name(number),
            size,
            None if firsts is None else firsts.get(number, []),
        )
        for number, size in held.sizes.items()
    }


def _finish(
    spec: Filter,
    last: LastOfBest | None,
    _model: Any,
    rows: pa.Table,
    _position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    *columns, reasons, positions, rank, is_first = rows.columns
    reasons = pc.coalesce(reasons, pc.if_else(is_first, None, DUPLICATE))
    if last:
        positions, rank = positions.to_numpy(), rank.to_numpy()
        is_late = (rank > last.rank) | ((rank == last.rank) & (positions > last.position))
        reasons = pc.coalesce(reasons, pc.if_else(is_late, NOT_BEST, None))
    return _divide(spec, pa.table([*columns, reasons], schema=spec.rejected), counts)
