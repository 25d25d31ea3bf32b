"""A job from start to end, the same on every engine."""

import logging
import sys
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from sts_lib.errors import StsError
from sts_lib.runs.checkpoints import Checkpoints
from sts_lib.runs.engine import Engine, Step
from sts_lib.runs.output import Output
from sts_lib.runs.record import Counts, difference, read_json
from sts_lib.tables.files import File
from sts_lib.tables.layout import Skipped
from sts_lib.tables.sources import PairTable
from sts_lib.tables.writing import TEXT_WRITERS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    """Where a job's rows go. Without an address, they go to standard output as CSV."""

    address: str | None = None
    overwrite: bool = False
    resume: bool = False
    formula_guard: bool = True

    def __post_init__(self) -> None:
        if self.address == "":
            raise StsError("The output's name is empty. Name a folder or a file with -o.")
        if self.resume and self.address is None:
            raise StsError("--resume needs the output of the run to go on with. Name it with -o.")


def run(
    engine: Engine, pairs: PairTable, step: Step, job: Mapping[str, Any], to: Destination
) -> Counts:
    """Add the step's columns, among them `problem`, to every row. `job` is from `describe_job`."""
    if to.resume and not all(isinstance(f, File) for s in pairs.sources for f in s.files):
        raise StsError("--resume cannot tell whether a pipe holds the same rows. Name files.")
    try:
        if to.address is None:
            return _to_standard_output(engine, pairs, step, to)
        output = Output(engine.locate(to.address))
        output.refuse_inputs(pairs)
        with output.claim() as checkpoints:
            return _to_output(engine, pairs, step, job, to, output, checkpoints)
    except BrokenPipeError:
        raise  # as after `| head`, which is no mistake
    except OSError as error:
        raise StsError(
            f"Cannot write {to.address or 'to standard output'}: {error.strerror or error}. "
            "Check the path, its permissions and the free space; --resume keeps finished files."
        ) from error


def _to_output(
    engine: Engine,
    pairs: PairTable,
    step: Step,
    job: Mapping[str, Any],
    to: Destination,
    output: Output,
    checkpoints: Checkpoints,
) -> Counts:
    if to.resume and not checkpoints.sources_done and (earlier := read_json(output.record)):
        if output.path.exists() and not difference(earlier, job):
            log.info("%s is already complete.", output.shown)
            return Counts(**earlier["counts"])
        if not to.overwrite:
            _require_same(earlier, job)
    output.require_room(overwrite=to.overwrite)
    total = len(pairs.sources)
    if done := checkpoints.sources_done:
        if to.resume:
            _require_same(checkpoints.job or {}, job)
            log.info("Resuming after %d of %d files.", done, total)
        elif not to.overwrite:
            raise StsError(
                f"An unfinished run of {output.shown} is in {output.work}. "
                "Add --resume to go on with it, or --overwrite to start again."
            )

    checkpoints.begin(job, resume=to.resume)
    last_told = time.monotonic()
    for done in checkpoints.finish(engine, pairs, step):
        if done < total and time.monotonic() > last_told + 10:
            log.info("%d of %d files are done. %s.", done, total, checkpoints.counts)
            last_told = time.monotonic()

    counts = checkpoints.counts
    guarded = output.assemble(checkpoints, step.after(pairs.schema), guard=to.formula_guard)
    finished = datetime.now(UTC).isoformat(timespec="seconds")
    output.require_room(overwrite=to.overwrite)  # again, since hours may have passed
    output.publish(
        checkpoints,
        {**job, "counts": asdict(counts), "guarded_cells": guarded, "finished": finished},
    )
    _tell_guarded(guarded)
    if counts.malformed_lines:
        log.warning("Malformed lines are kept, each with its reason, in %s.", output.malformed)
    return counts


def _require_same(earlier: Mapping[str, Any], job: Mapping[str, Any]) -> None:
    if change := difference(earlier, job):
        raise StsError(
            f"Cannot resume: {change}. Undo that, or start again with --overwrite for --resume."
        )


def _to_standard_output(engine: Engine, pairs: PairTable, step: Step, to: Destination) -> Counts:
    counts = Counts()

    def set_aside(lines: list[Skipped]) -> None:
        for line in counts.add_skipped(lines):
            log.warning("%s:%d is malformed (%s): %r", line.file, line.line, line.reason, line.text)

    names = pairs.schema.names
    writer = TEXT_WRITERS[".csv"](sys.stdout.buffer, names + step.names, to.formula_guard)
    for rows in engine.collect(pairs, step, names, set_aside):
        writer.write(rows)
        counts.add_rows(len(rows), Counter(rows[step.prefix + "problem"].to_pylist()))
    sys.stdout.buffer.flush()
    _tell_guarded(writer.guarded_cells)
    return counts


def _tell_guarded(cells: int) -> None:
    if cells:
        log.warning(
            "Put ' before %d cells that a spreadsheet would run as formulas "
            "(--no-formula-guard leaves them as they are).",
            cells,
        )
