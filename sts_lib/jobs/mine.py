"""`mine` and `dedup` from start to end. Their stages are in `sts_lib.mining`."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from sts_lib.counts import counted
from sts_lib.mining.candidates import Found, find_pairs
from sts_lib.mining.duplicates import write_verdicts
from sts_lib.mining.fields import Fields
from sts_lib.mining.pairs import mined_schema, write_pairs
from sts_lib.mining.search import Lists, Search, TextList
from sts_lib.mining.shapes import Shape, shaped
from sts_lib.outputs.job import Job
from sts_lib.outputs.printing import address_or_printed
from sts_lib.outputs.publishing import Contents
from sts_lib.outputs.record import Counts, require_all_rows
from sts_lib.outputs.run import Run, contents_of, require_same_files, tell_skipped
from sts_lib.pair_model import Embedder
from sts_lib.tables.sources import InputTable
from sts_lib.tables.splits import splits_of

log = logging.getLogger(__name__)

_LINES_SHOWN = 5
_ADVICE = {
    "mine": "they may have more pairs (--top scores more)",
    "dedup": "a few of their duplicates may be left",
}

Record = Mapping[str, Any]


class FieldsOf(NamedTuple):
    texts: Fields
    reference: Fields | None


def run_mining(job: Job, search: Search, model: Embedder, fields: FieldsOf) -> Record:
    def stages(run: Run) -> list[Contents]:
        lists, found, record = _search(run, job.reference, search, model, fields)
        for line in found.distinct.read[-1].skipped() if job.to.address is None else ():
            tell_skipped(line)
        last = write_pairs(run.stages, search, lists, found, run.targets[0])
        return [contents_of(last.written[0], {**record, "pairs": last.counts["rows"]})]

    with address_or_printed(job.to) as address:
        return job.run([(address, mined_schema(search))], stages)


def run_dedup(
    job: Job, search: Search, model: Embedder, fields: FieldsOf, shapes: Sequence[tuple[str, Shape]]
) -> Record:
    """Write an output of each shape, at its address."""

    def stages(run: Run) -> list[Contents]:
        lists, found, record = _search(run, job.reference, search, model, fields)
        divide = partial(shaped, [shape for _address, shape in shapes])
        last = write_verdicts(run.stages, lists, found, divide, run.targets)
        rows, dropped = last.counts["rows"], last.counts["dropped"]
        require_all_rows(found.distinct.read[-1].counts["rows"], rows)
        record |= {"kept": rows - dropped, "rejected": {"duplicate": dropped}}
        return [
            contents_of(written, {**record, "holds": shape.holds})
            for written, (_address, shape) in zip(last.written, shapes, strict=True)
        ]

    return job.run([(address, shape.schema) for address, shape in shapes], stages)


def _search(
    run: Run, reference: InputTable | None, search: Search, model: Embedder, fields: FieldsOf
) -> tuple[Lists, Found, dict[str, Any]]:
    texts = TextList(list(run.splits.values()), run.table.schema, fields.texts)
    lists = Lists(texts)
    if reference and fields.reference:
        lists = Lists(texts, TextList(splits_of(reference), reference.schema, fields.reference))
    found = find_pairs(run.stages, model, search, lists)
    record = {**run.record_of(found.distinct.read[-1]), "search": asdict(found.summary)}
    record |= found.model_counts
    if reference:
        require_same_files(reference)
        stage = found.distinct.read[0]
        for line in itertools.islice(stage.skipped(), _LINES_SHOWN):
            tell_skipped(line)
        malformed = sum(line.is_malformed for line in stage.skipped())
        record["reference_counts"] = asdict(Counts.of(stage.counts, malformed))
    return lists, found, record


def tell_search(record: Record) -> None:
    """Tell how many rows there were, and whether the bound on candidates may have hidden pairs."""
    search, options = record["search"], record["options"]
    for name, key in (("", "counts"), ("The reference has ", "reference_counts")):
        if key in record:
            log.info("%s%s.", name, str(Counts(**record[key])).replace(" scored", " compared"))
    log.info(
        "%s, and %s. The search was %s, and scored %s with %s.",
        counted(search["distinct_texts"], "distinct text"),
        f"{search['exact_copies']:,} exact {'copy' if search['exact_copies'] == 1 else 'copies'}",
        "exact" if search["exact_search"] else "approximate",
        counted(search["pairs_scored"], "pair"),
        record["model"],
    )
    if shared := search.get("shared_sentences"):
        sentences = counted(shared, "sentence")
        log.info("The search ignored %s that many rows share. The output keeps them.", sentences)
    if search["last_candidate_passed"] and not options.get("top"):
        log.info(
            "Each text was scored against its %d nearest. For %s even the farthest passed, so %s.",
            search["candidates_per_text"],
            counted(search["last_candidate_passed"], "text"),
            _ADVICE[record["command"]],
        )
    if divided := search["in_divided_cells"]:
        log.warning("%s had too many like them to meet them all.", counted(divided, "text"))
