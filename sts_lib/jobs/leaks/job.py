"""The stages of `sts leaks`. One passes over the input, and one numbers its matches."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sts_lib.engine.parts import Parts
from sts_lib.engine.protocol import Step
from sts_lib.jobs.leaks.benchmarks import Benchmarks
from sts_lib.jobs.leaks.texts import texts_in
from sts_lib.leaks.finder import FOUND, VERBATIM, Finder
from sts_lib.mining.origins import NamedBatches, Origins, count_file
from sts_lib.outputs.job import Job
from sts_lib.outputs.passing_on import passing_rows_on
from sts_lib.outputs.printing import address_or_printed
from sts_lib.outputs.publishing import Contents
from sts_lib.outputs.run import Run, contents_of, tell_skipped
from sts_lib.tables.nested import Field

MATCHES = pa.schema(
    [
        *(("file", pa.string()), ("row", pa.int64()), ("column", pa.string())),
        *map(FOUND.field, ("start", "end", "passage")),
        ("benchmark", pa.string()),
        *map(FOUND.field, ("item", "item_text", "kind", "score")),
    ]
)
_WORKING = pa.schema([("position", pa.int64()), *FOUND.remove(0), ("path", pa.string())])
_COUNTS = f"""
SELECT count(DISTINCT item), count(DISTINCT CASE WHEN kind = '{VERBATIM}' THEN item END),
       count(DISTINCT position), {{benchmark}}
FROM matches GROUP BY 4
"""


def run_leaks(
    job: Job, finder: Finder, benchmarks: Benchmarks, fields: Sequence[Field], clean: str | None
) -> Mapping[str, Any]:
    """Write the matches, and perhaps the rows that have none. Gives the run record."""
    finder.warm_up()
    with address_or_printed(job.to) as address:
        outputs = [(address, MATCHES)]
        if clean:
            job, (_, columns) = passing_rows_on(job, [address, clean])
            outputs.append((clean, columns))
        return job.run(
            outputs, partial(_stages, finder, benchmarks, fields, job.to.address is None)
        )


def _stages(
    finder: Finder, benchmarks: Benchmarks, fields: Sequence[Field], prints: bool, run: Run
) -> list[Contents]:
    output, *clean = run.targets
    working = Parts(run.stages.folder / "matches", _WORKING)
    step = Step(finder, partial(_search, fields, [target.schema.names for target in clean]))
    first, record = run.read_input("searched", step, [working, *clean], read_as=NamedBatches)
    for line in first.skipped() if prints else ():
        tell_skipped(line)

    places = (Origins.of([first]), benchmarks.files, benchmarks.rows)
    last = run.stages.write("numbered", Step(places, _number), first.written[0].splits(), [output])
    matched = first.counts["matched_rows"]
    record |= {
        "matches": last.counts["rows"],
        "kept": first.counts["rows"] - matched,
        "rejected": {"leak": matched},
        "benchmarks": _count(run, working, finder, benchmarks),
    }
    return [
        contents_of(last.written[0], {**record, "holds": "matches"}),
        *(contents_of(written, {**record, "holds": "kept"}) for written in first.written[1:]),
    ]


def _search(
    fields: Sequence[Field],
    clean_columns: list[list[str]],
    finder: Finder,
    rows: pa.Table,
    position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    tables = [_WORKING.empty_table()]
    for cells in texts_in(rows, fields):
        found = finder.search(pa.chunked_array([cells.values]))
        values = found["document"].to_numpy()
        columns = [position + cells.rows[values], *found.columns[1:], list(map(cells.path, values))]
        tables.append(pa.table(columns, schema=_WORKING))
    matches = pa.concat_tables(tables).sort_by("position")
    is_clean = np.ones(len(rows), bool)
    is_clean[matches["position"].to_numpy() - position] = False
    if rows.schema.metadata:  # The rows on which an engine tries the step are from no file.
        count_file(rows, counts)
    counts.update({"problem:": len(rows), "matched_rows": len(rows) - int(is_clean.sum())})
    return [matches, *(rows.select(names).filter(is_clean) for names in clean_columns)]


def _number(
    places: tuple[Origins, pa.Array, np.ndarray], rows: pa.Table, _position: int, _counts: Any
) -> list[pa.Table]:
    origins, files, numbers = places
    items = rows["item"].to_numpy()
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    columns["file"], columns["row"] = origins.locate(rows["position"])
    columns |= {"column": rows["path"], "benchmark": files.take(items), "item": numbers[items]}
    return [pa.table([columns[name] for name in MATCHES.names], schema=MATCHES)]


def _count(
    run: Run, matches: Parts, finder: Finder, benchmarks: Benchmarks
) -> list[dict[str, Any]]:
    """Give each benchmark's counts, for the record."""
    cases = " ".join(f"WHEN item < {x.items.stop} THEN {n}" for n, x in enumerate(benchmarks.each))
    sql = _COUNTS.format(benchmark=f"CASE {cases} END")
    found = {n: counts for *counts, n in run.stages.engine.fetch(sql, {"matches": matches.folder})}
    return [
        {
            "name": benchmark.name,
            "items": len(benchmark.items),
            **dict(zip(("found", "verbatim", "rows"), found.get(n, (0, 0, 0)), strict=True)),
            **{
                key: [benchmarks.label(benchmark, x) for x in benchmark.items if marks[x]]
                for key, marks in (("too_short", finder.too_short), ("too_long", finder.too_long))
            },
        }
        for n, benchmark in enumerate(benchmarks.each)
    ]
