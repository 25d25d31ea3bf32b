"""Run a job that writes rows, from claiming its outputs to publishing them, on any engine."""

import hashlib
import json
import logging
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa

from sts_lib.engine.protocol import Engine
from sts_lib.engine.stages import Stages, has_receipts
from sts_lib.errors import StsError
from sts_lib.outputs.claiming import claim, clear_work
from sts_lib.outputs.destination import Destination
from sts_lib.outputs.output import Output, writing
from sts_lib.outputs.publishing import Contents, Publisher, publisher_of
from sts_lib.outputs.record import difference
from sts_lib.outputs.run import Run, tell_guarded
from sts_lib.outputs.shards import sharded_job, splits_after_shards
from sts_lib.storage.json_files import read_json, write_json
from sts_lib.storage.paths import remove
from sts_lib.tables.files import File
from sts_lib.tables.sources import InputTable
from sts_lib.tables.splits import Split

log = logging.getLogger(__name__)

WORK_VERSION = 2
_OTHER_LAYOUT = {
    "work_version": "sts is at another version than the run was",
    "splits": "sts is at another version, which splits the input otherwise",
    "columns": "the inputs are named so that they have other columns",
    "output_format": "--output-format has changed",
    "formula_guard": "--formula-guard has changed",
}

Work = Callable[[Run], Sequence[Contents]]
"""This runs a command's stages, and gives the contents of each of its outputs."""


@dataclass(frozen=True)
class Job:
    """`description` is from `describe_job`."""

    engine: Engine
    table: InputTable
    description: Mapping[str, Any]
    to: Destination
    reference: InputTable | None = None
    """The job reads this further input by itself."""
    also_reads: Sequence[str] = ()
    """The stages read these columns of `table`, beside its texts. Spark may keep back the rest."""

    @property
    def inputs(self) -> list[InputTable]:
        return [each for each in (self.table, self.reference) if each]

    def run(self, schemas: Sequence[tuple[str, pa.Schema]], work: Work) -> Mapping[str, Any]:
        """Write an output at each address, the main one first, and give that one's record."""
        tables = [self.to.table_at(address, self.engine) for address, _ in schemas]
        if not any(tables) and not self.table.row_id:
            return self._write_files(schemas, work)
        run = partial(self.engine.table_job(self, tables).run, [x for _, x in schemas], work)
        files = [each for each, table in zip(schemas, tables, strict=True) if not table]
        return self._write_files(files, run) if files else run(None)[0].record

    def _write_files(
        self, schemas: Sequence[tuple[str, pa.Schema]], work: Work
    ) -> Mapping[str, Any]:
        tables = self.inputs
        if self.to.resume and not all(isinstance(x, File) for each in tables for x in each.files):
            raise StsError("--resume cannot tell whether a pipe holds the same rows. Name files.")
        with writing(schemas[0][0]), ExitStack() as stack:
            outputs = [
                self.to.output(
                    self.engine.locate(address), is_main=n == 0, is_list=len(schema) == 1
                )
                for n, (address, schema) in enumerate(schemas)
            ]
            for output in outputs:
                if any(output.overlaps(other) for other in outputs if other is not output):
                    raise StsError("The outputs need separate places, neither in the other.")
                for table in tables:
                    output.refuse_inputs(table)
            for output in outputs:
                stack.enter_context(claim(output))
            if record := self._complete(outputs):
                log.info("%s is already complete.", outputs[0].shown)
                return record
            publishers, splits = self._begin(outputs)
            try:
                contents = self._contents(publishers, splits, [x for _, x in schemas], work)
                self._publish(publishers, contents)
            except BaseException:
                with suppress(OSError):
                    if _is_current(publishers[0]) and not _unfinished_job(outputs[0]):
                        # A store's folder stays marked, since a task may still write a part there.
                        for output in outputs:
                            clear_work(output)
                raise
            _clear(publishers)
        tell_guarded(sum(each.record["guarded_cells"] for each in contents))
        if contents[0].record["counts"]["malformed_lines"] and self.to.address:
            where = outputs[0].malformed
            log.warning("Malformed lines are kept, each with its reason, in %s.", where)
        return contents[0].record

    def _complete(self, outputs: Sequence[Output]) -> Mapping[str, Any] | None:
        """Give the record of the run that is to be resumed, if that run ended."""
        if not self.to.resume or _unfinished_job(outputs[0]):
            return None
        if (record := read_json(outputs[0].record)) is None:
            return None
        if difference(record, self.description):
            if not self.to.overwrite:
                self._require_same(record)
            return None
        for output in outputs:
            own = read_json(output.record) or {}
            if own.get("run") != record.get("run") or not output.is_whole(own):
                if self.to.overwrite:
                    return None
                raise StsError(
                    f"{output.shown} has changed since its run ended: its rows are not that run's. "
                    "Add --overwrite to run the job again."
                )
        return record

    def _begin(self, outputs: Sequence[Output]) -> tuple[list[Publisher], list[Split]]:
        """Take up the unfinished run, or start a new one."""
        work, earlier = outputs[0].work, _unfinished_job(outputs[0])
        if earlier and self.to.resume:
            self._require_same(earlier)
        elif earlier and not self.to.overwrite:
            raise StsError(
                f"An unfinished run of {outputs[0].shown} is in {work}. "
                "Add --resume to go on with it, or --overwrite to start again."
            )
        resumed = earlier if earlier and self.to.resume else {}
        run = resumed.get("run") or uuid.uuid4().hex[:12]
        publishers = [publisher_of(output, run) for output in outputs]
        self._require_room(publishers)
        if not resumed:
            _clear(publishers)
        # A table's copy stays with the run, since another might have its rows in another order.
        copied = (
            (x, each.limit) for each in self.inputs if not each.row_id for x in each.spark_tables
        )
        for number, (table, limit) in enumerate(copied):
            table.copy(limit, work / run / f"table-{number}")
        # Receipts count lines by the files' names, so those stay as they were first spelled.
        names = resumed.get("names") or [file.name for file in self.table.files]
        splits = [] if self.table.row_id else splits_after_shards(work, _renamed(self.table, names))
        sizes = hashlib.sha256(json.dumps([split.size for split in splits]).encode()).hexdigest()
        layout = {
            "work_version": WORK_VERSION,
            "splits": sizes[:16],
            "columns": self.table.schema.names,
            "formula_guard": self.to.formula_guard and any(output.is_text for output in outputs),
            "output_format": self.to.output_format,
        }
        for key, cause in _OTHER_LAYOUT.items():
            if resumed.get(key, layout[key]) != layout[key]:
                raise _cannot_resume(cause)
        write_json(work / "job.json", {**self.description, **layout, "names": names, "run": run})
        return publishers, splits

    def _contents(
        self, publishers: list[Publisher], splits: list[Split], schemas: list[pa.Schema], work: Work
    ) -> Sequence[Contents]:
        """Run the stages. Their end is noted, since publishing moves their parts away."""
        folder = publishers[0].output.work / publishers[0].run
        if ready := read_json(folder / "ready.json"):
            return [Contents(*each) for each in ready["outputs"]]
        targets = [
            publisher.parts(schema, self.to.formula_guard)
            for publisher, schema in zip(publishers, schemas, strict=True)
        ]
        stages = Stages(self.engine, folder)
        contents = work(Run(stages, self.table, dict(enumerate(splits)), targets, self.description))
        write_json(folder / "ready.json", {"outputs": contents})
        return contents

    def _publish(self, publishers: list[Publisher], contents: Sequence[Contents]) -> None:
        main = publishers[0]
        folder = main.output.work / main.run
        lines = folder / Run.MALFORMED
        malformed = [lines if lines.is_file() else None] + [None] * (len(publishers) - 1)
        outputs = list(zip(publishers, contents, malformed, strict=True))
        try:
            for publisher, content, file in outputs:
                publisher.prepare(content, file)
        except StsError:  # A part is lost, so the stages are not at their end after all.
            remove(folder / "ready.json")
            raise
        # Hours may have passed, and only a local work folder is locked.
        if not _is_current(main):
            raise StsError(f"Another run has begun to write {main.output.shown}, so this one ends.")
        self._require_room(publishers)
        write_json(folder / "publishing.json", {})
        for publisher, content, file in reversed(outputs):  # The main one marks the end.
            publisher.publish(content, file)

    def _require_room(self, publishers: Sequence[Publisher]) -> None:
        # A text file comes before its record, so one that is there may be this run's own.
        has_begun = (publishers[0].output.work / publishers[0].run / "publishing.json").exists()
        for publisher in publishers:
            if not publisher.is_published and not (has_begun and publisher.output.is_text):
                publisher.output.require_room(overwrite=self.to.overwrite)

    def _require_same(self, earlier: Mapping[str, Any]) -> None:
        if change := difference(earlier, self.description):
            raise _cannot_resume(change)


def _cannot_resume(cause: str) -> StsError:
    return StsError(
        f"Cannot resume: {cause}. Undo that, or start again with --overwrite for --resume."
    )


def _renamed(table: InputTable, names: Sequence[str]) -> InputTable:
    rest = iter(names)
    sources = (
        replace(source, files=tuple(replace(file, name=next(rest)) for file in source.files))
        for source in table.sources
    )
    return replace(table, sources=tuple(sources))


def earlier_run(output: Output) -> dict[str, Any] | None:
    """Give the description of an unfinished run of this output, or else of the finished one."""
    return _unfinished_job(output) or read_json(output.record)


def _unfinished_job(output: Output) -> dict[str, Any] | None:
    """Give the description of a run that has left something to go on from."""
    job, sharded = read_json(output.work / "job.json"), sharded_job(output.work)
    if job and (sharded or has_receipts(output.work / str(job.get("run")))):
        return job
    return sharded


def _is_current(main: Publisher) -> bool:
    return (read_json(main.output.work / "job.json") or {}).get("run") == main.run


def _clear(publishers: Sequence[Publisher]) -> None:
    for publisher in publishers:
        clear_work(publisher.output)
        publisher.discard_unfinished()
