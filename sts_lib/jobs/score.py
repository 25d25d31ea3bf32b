"""`score` and `featurize`: one stage, which writes every row with some new columns."""

import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from sts_lib.counts import count_values
from sts_lib.engine.collecting import collect
from sts_lib.engine.protocol import Step
from sts_lib.english.translation import Translator
from sts_lib.jobs.scoring.new_columns import NewColumns
from sts_lib.outputs.job import Job
from sts_lib.outputs.output import writing
from sts_lib.outputs.publishing import Contents
from sts_lib.outputs.record import Counts
from sts_lib.outputs.run import Run, contents_of, tell_guarded, tell_skipped, tell_translated
from sts_lib.tables.columns import texts_of
from sts_lib.tables.layout import EMPTY, Skipped
from sts_lib.tables.writing import TEXT_WRITERS


def add_columns(job: Job, new: NewColumns, translator: Translator | None = None) -> Counts:
    compute = partial(_extend, replace(new, model=None), job.table.columns, translator)
    step, schema = Step(new.model, compute), new.after(job.table.schema)
    if job.to.address is None:
        with writing("to standard output"):
            return _to_standard_output(job, step, schema)

    def stages(run: Run) -> list[Contents]:
        stage, record = run.read_input("scored", step, run.targets)
        return [contents_of(stage.written[0], record)]

    return Counts(**job.run([(job.to.address, schema)], stages)["counts"])


def _extend(
    new: NewColumns,
    text_columns: tuple[str, ...],
    translator: Translator | None,
    model: Any,
    rows: pa.Table,
    _position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    if new.names[0] not in rows.column_names:  # which a resumed shard has
        a, b = texts_of(rows, text_columns)
        a, b = translator.in_english(a, b, counts) if translator else (a, b)
        added = new.compute(model, a, b)
        rows = pa.table([*rows.columns, *added.columns], schema=new.after(rows.schema))
    count_values(counts, "problem", rows[new.prefix + "problem"])
    return [rows]


def _to_standard_output(job: Job, step: Step, schema: pa.Schema) -> Counts:
    counts = Counter[str]()

    def set_aside(lines: list[Skipped]) -> None:
        for line in lines:
            counts.update(empty_lines=line.reason == EMPTY, malformed_lines=line.is_malformed)
            if line.reason != EMPTY:
                tell_skipped(line)

    writer = TEXT_WRITERS[".csv"](sys.stdout.buffer, job.to.formula_guard)
    writer.write_header(schema.names)
    for (rows,) in collect(job.engine, job.table, step, set_aside, counts):
        writer.write(rows)
    sys.stdout.buffer.flush()
    tell_guarded(writer.guarded_cells)
    tell_translated(counts)
    return Counts.of(counts, int(counts["malformed_lines"]))
