"""A filter from start to end. Unless it compares rows, it is one stage, which writes them once."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import pyarrow as pa

from sts_lib.counts import counted, counts_of
from sts_lib.engine.protocol import Step
from sts_lib.features.batches import retire_idle_extractors
from sts_lib.jobs.filter.comparing import EARLY_REASON, compare_rows, hold_rows
from sts_lib.jobs.filter.row_checks import Filter
from sts_lib.jobs.filter.rules import reasons_in_order
from sts_lib.outputs.job import Job
from sts_lib.outputs.publishing import Contents
from sts_lib.outputs.record import require_all_rows
from sts_lib.outputs.run import Run, contents_of
from sts_lib.pair_model import PairModel


def run_filter(job: Job, spec: Filter, model: PairModel, addresses: Sequence[str]) -> str:
    """Write the kept rows, and perhaps the rejected ones. Gives a table of the counts."""
    schemas = list(zip(addresses, (spec.kept, spec.rejected), strict=False))
    record = job.run(schemas, partial(_stages, spec, model))
    total, malformed = record["counts"]["rows_in"], record["counts"]["malformed_lines"]
    lines = {"malformed": malformed} if malformed else {}
    lines |= {**record["rejected"], "kept": record["kept"]}
    width = len(f"{total:,}")
    rows = (f"{n:>{width},}  {n / max(total, 1):6.1%}  {name}" for name, n in lines.items())
    return "\n".join([f"{counted(total, 'row')} in", *rows])


def _stages(spec: Filter, model: PairModel, run: Run) -> list[Contents]:
    if spec.rules.compare_rows:
        first, record = hold_rows(spec, model, run)
        retire_idle_extractors()
        last = compare_rows(spec, run, first)
    else:
        first, record = run.read_input("checked", Step(model, partial(_decide, spec)), run.targets)
        last = first
    reasons = counts_of(last.counts, "reason") | counts_of(first.counts, EARLY_REASON)
    require_all_rows(first.counts["rows"], sum(reasons.values()))
    order = reasons_in_order(spec.annotator.details)
    record["kept"] = reasons.get("", 0)
    record["rejected"] = {reason: reasons[reason] for reason in order if reason in reasons}
    return [
        contents_of(written, {**record, "holds": holds})
        for written, holds in zip(last.written, ("kept", "rejected"), strict=False)
    ]


def _decide(
    spec: Filter, model: PairModel, rows: pa.Table, _position: int, counts: Counter[str]
) -> list[pa.Table]:
    return spec.divide(spec.check(model, rows, counts).rows, counts)
