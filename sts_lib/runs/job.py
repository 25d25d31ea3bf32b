"""A job from start to end, the same on every engine."""

import logging
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from sts_lib.counting import counted
from sts_lib.errors import StsError
from sts_lib.runs.checkpoints import Checkpoints
from sts_lib.runs.engine import Engine, Step
from sts_lib.runs.output import Output
from sts_lib.runs.record import Counts, difference, read_json
from sts_lib.tables.columns import value_counts
from sts_lib.tables.files import File
from sts_lib.tables.layout import Skipped
from sts_lib.tables.sources import InputTable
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


@dataclass(frozen=True)
class Job:
    """A step for every row of some pairs. `description` is from `describe_job`."""

    engine: Engine
    pairs: InputTable
    step: Step
    description: Mapping[str, Any]
    to: Destination

    def __post_init__(self) -> None:
        files = (file for source in self.pairs.sources for file in source.files)
        if self.to.resume and not all(isinstance(file, File) for file in files):
            raise StsError("--resume cannot tell whether a pipe holds the same rows. Name files.")

    def run(self) -> Counts:
        """Write every row, with the step's columns."""
        if self.to.address is None:
            with _writing("to standard output"):
                return self._to_standard_output()
        with self.claim(self.to.address) as (output, checkpoints):
            if earlier := self.already_done(output, checkpoints):
                return Counts(**earlier["counts"])
            counts = self.compute(output, checkpoints)
            guarded = output.stage(
                checkpoints.parts_folder,
                self.step.after(self.pairs.schema).names,
                {**self.description, "counts": asdict(counts)},
                guard=self.to.formula_guard,
                malformed=checkpoints.malformed_files,
            )
            output.require_room(overwrite=self.to.overwrite)  # again, since hours may have passed
            output.publish()
        tell_of_changes(output, counts, guarded)
        return counts

    @contextmanager
    def claim(self, address: str) -> Iterator[tuple[Output, Checkpoints]]:
        with _writing(address):
            output = Output(self.engine.locate(address))
            output.refuse_inputs(self.pairs)
            with output.claim() as checkpoints:
                yield output, checkpoints

    def already_done(self, output: Output, checkpoints: Checkpoints) -> dict[str, Any] | None:
        """The record of the run that is to be resumed, if that run ended."""
        if self.to.resume and not checkpoints.sources_done and (record := read_json(output.record)):
            if output.path.exists() and not difference(record, self.description):
                log.info("%s is already complete.", output.shown)
                return record
            if not self.to.overwrite:
                self.require_same(record)
        return None

    def compute(self, output: Output, checkpoints: Checkpoints) -> Counts:
        """Bring the checkpoints to the end of the input."""
        output.require_room(overwrite=self.to.overwrite)
        total = len(self.pairs.sources)
        if done := checkpoints.sources_done:
            if self.to.resume:
                self.require_same(checkpoints.job or {})
                log.info("Resuming after %d of %d files.", done, total)
            elif not self.to.overwrite:
                raise StsError(
                    f"An unfinished run of {output.shown} is in {output.work}. "
                    "Add --resume to go on with it, or --overwrite to start again."
                )
        checkpoints.begin(self.description, resume=self.to.resume)
        last_told = time.monotonic()
        for done in checkpoints.finish(self.engine, self.pairs, self.step):
            if done < total and time.monotonic() > last_told + 10:
                log.info("%d of %d files are done. %s.", done, total, checkpoints.counts)
                last_told = time.monotonic()
        return checkpoints.counts

    def require_same(self, earlier: Mapping[str, Any]) -> None:
        if change := difference(earlier, self.description):
            raise StsError(
                f"Cannot resume: {change}. Undo that, or start again with --overwrite for --resume."
            )

    def _to_standard_output(self) -> Counts:
        counts, step, names = Counts(), self.step, self.pairs.schema.names

        def set_aside(lines: list[Skipped]) -> None:
            for line in counts.add_skipped(lines):
                log.warning(
                    "%s:%d is malformed (%s): %r", line.file, line.line, line.reason, line.text
                )

        writer = TEXT_WRITERS[".csv"](sys.stdout.buffer, self.to.formula_guard)
        writer.write_header(names + step.names)
        for rows in self.engine.collect(self.pairs, step, names, set_aside):
            writer.write(rows)
            counts.add_rows(len(rows), value_counts(rows[step.prefix + step.problem]))
        sys.stdout.buffer.flush()
        tell_guarded(writer.guarded_cells)
        return counts


@contextmanager
def _writing(place: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # as after `| head`, which is no mistake
    except OSError as error:
        raise StsError(
            f"Cannot write {place}: {error.strerror or error}. "
            "Check the path, its permissions and the free space; --resume keeps finished files."
        ) from error


def tell_of_changes(output: Output, counts: Counts, guarded_cells: int) -> None:
    tell_guarded(guarded_cells)
    if counts.malformed_lines:
        log.warning("Malformed lines are kept, each with its reason, in %s.", output.malformed)


def tell_guarded(cells: int, *, can_be_left: bool = True) -> None:
    if cells:
        remedy = " (--no-formula-guard turns this off)" * can_be_left
        log.warning(
            "Put ' before %s that a spreadsheet would run%s.", counted(cells, "cell"), remedy
        )
