"""Run a job's usual stages where an output is a table, or the input's rows stay in Spark."""

import uuid
from collections import Counter, UserDict, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any, cast

import pyarrow as pa
from pyspark import AccumulatorParam, StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from sts_lib.engine.parts import Parts
from sts_lib.engine.protocol import ROW_BITS, Step
from sts_lib.engine.stages import Stages, WriteStage, Written
from sts_lib.errors import StsError
from sts_lib.outputs.job import Job, Work
from sts_lib.outputs.output import refuse_inputs, refuse_inside_inputs
from sts_lib.outputs.publishing import Contents
from sts_lib.outputs.run import Run
from sts_lib.spark.failures import job_failures
from sts_lib.spark.frames import WRITTEN, Narrowing, SavedFrame, pass_through
from sts_lib.spark.shipping import is_connect
from sts_lib.spark.table_reading import SparkTable
from sts_lib.spark.table_writing import TableWriter, with_sparks_types
from sts_lib.spark.workspace import Workspace, unshared
from sts_lib.storage.paths import file_sizes
from sts_lib.tables.catalogs import TableAddress
from sts_lib.tables.splits import splits_of

_INPUTS_RECORDED = 10
"""A catalog keeps only a few thousand characters in a property."""


class TableJob:
    """`addresses` has None for each output that is a file. All mistakes are raised at once."""

    def __init__(
        self, workspace: Workspace, job: Job, addresses: Sequence[TableAddress | None]
    ) -> None:
        self._workspace, self._job, self._run = workspace, job, uuid.uuid4().hex[:12]
        self._writers = {
            index: TableWriter(workspace.spark, address, job.to.table_format, job.to.overwrite)
            for index, address in enumerate(addresses)
            if address
        }
        writers = list(self._writers.values())
        for writer in writers:
            for table in job.inputs:
                refuse_inputs(writer.shown, writer.places, table)
                refuse_inside_inputs(writer.shown, writer.places, table)
            if any(set(writer.places) & set(each.places) for each in writers if each is not writer):
                raise StsError(f"{writer.shown} is named for two outputs. Name another for one.")
            writer.require_room()
        self._rows: dict[int, DataFrame | None] = {}
        """By output, the rows that a pass has made. They are None once they are committed."""
        self._cached: DataFrame | None = None

    def run(self, schemas: Sequence[pa.Schema], work: Work, files: Run | None) -> list[Contents]:
        """`files` is the run of the outputs that are files. Give their contents, or else all."""
        others = iter(files.targets if files else ())
        self._targets = [
            self._target(schema) if index in self._writers else next(others)
            for index, schema in enumerate(schemas)
        ]
        try:
            contents = work(self._run_beside(files))
            for index, writer in reversed(self._writers.items()):  # The main one marks the end.
                rows, record = self._rows_of(index), self._record(contents[index].record)
                if rows is None:
                    writer.set_record(record)
                else:
                    writer.commit(rows, record)
        finally:
            if self._cached is not None:
                self._cached.unpersist()
        return [x for index, x in enumerate(contents) if not (files and index in self._writers)]

    def _target(self, schema: pa.Schema) -> Parts:
        folder = self._workspace.new_folder()
        return Parts(folder, schema if self._job.table.row_id else with_sparks_types(schema))

    def _run_beside(self, files: Run | None) -> Run:
        job, stages = self._job, Stages(self._job.engine, self._workspace.new_folder())
        if job.table.row_id:
            splits = _LazySplits(lambda: self._saved.splits)
            return _RunOnRows(
                stages, job.table, splits, self._targets, job.description, passes=self._pass
            )
        if files:
            return replace(files, targets=self._targets)
        numbered = dict(enumerate(splits_of(job.table)))
        return Run(stages, job.table, numbered, self._targets, job.description, tells_lines=True)

    @property
    def _table(self) -> SparkTable:
        return cast(SparkTable, self._job.table.spark_tables[0])

    @cached_property
    def _input(self) -> tuple[DataFrame, Narrowing]:
        job, table = self._job, self._table
        reads = tuple(dict.fromkeys([*job.table.columns, *job.also_reads]))
        return table.rows(job.table.limit), Narrowing(table.address.shown, job.table.schema, reads)

    @cached_property
    def _saved(self) -> SavedFrame:
        with job_failures():
            return SavedFrame(self._workspace, *self._input)

    def _pass(self, step: Step, targets: Sequence[Parts]) -> WriteStage:
        """Run a stage between the table's reader and the writers of its rows.

        Unless they can stream to one writer, the rows are cached, so that the step runs once.
        """
        spark, workspace = self._workspace.spark, self._workspace
        outputs = {n: self._targets.index(x) for n, x in enumerate(targets) if x in self._targets}
        working = [target for target in targets if target not in self._targets]
        for target in working:
            target.folder.mkdir(parents=True, exist_ok=True)
        workspace.hand_over()
        passing = partial(
            pass_through,
            *self._input,
            step,
            [target if target in working else target.schema for target in targets],
            hadoop=workspace.hadoop_settings() if working else None,
        )
        with job_failures():
            if len(outputs) == 1 and self._can_stream_to(self._writers[max(outputs.values())]):
                ((place, index),) = outputs.items()
                tally = spark.sparkContext.accumulator({}, _ByPosition())
                record = self._record(self._job.description)
                self._writers[index].commit(passing(tally=tally).output(place), record)
                self._rows, counts = {index: None}, tally.value
            else:
                passed = passing()
                if outputs:
                    with suppress(PySparkException):  # Where it is forbidden, the step runs again.
                        self._cached = passed.df.persist(StorageLevel.DISK_ONLY)
                self._rows = {index: passed.output(place) for place, index in outputs.items()}
                counts = passed.batch_counts()
        workspace.hand_over()
        by_split: dict[int, Counter[str]] = defaultdict(Counter)
        for position, each in counts.items():
            by_split[position >> ROW_BITS].update(each)
        written = [
            _written(target, [n for n in sorted(by_split) if by_split[n][f"{WRITTEN}:{place}"]])
            if target in working
            else Written(target, {}, 0)
            for place, target in enumerate(targets)
        ]
        receipts = {number: {"counts": each, "lines": {}} for number, each in by_split.items()}
        return WriteStage(workspace.folder, receipts, written)

    def _can_stream_to(self, writer: TableWriter) -> bool:
        """Spark Connect has no accumulators to bring the counts back.

        And Delta fails to apply its deletion vectors to a scan inside another catalog's write.
        """
        is_from_delta = self._table.format == "delta"
        return not is_connect(self._workspace.spark) and not (
            is_from_delta and writer.format not in ("delta", "parquet", "orc")
        )

    def _rows_of(self, index: int) -> DataFrame | None:
        target, table = self._targets[index], self._job.table
        if index in self._rows:
            return self._rows[index]
        with job_failures():
            if not table.row_id:
                return self._workspace.read(target.folder)
            if table.row_id in target.schema.names:
                return self._saved.joined([target.folder], target.schema)
            return self._workspace.read(target.folder, from_arrow_schema(target.schema))

    def _record(self, record: Mapping[str, Any]) -> dict[str, Any]:
        inputs, finished = record["inputs"], datetime.now(UTC).isoformat(timespec="seconds")
        more = {"more_inputs": len(inputs) - _INPUTS_RECORDED} if inputs[_INPUTS_RECORDED:] else {}
        ours = {"inputs": inputs[:_INPUTS_RECORDED], **more, "run": self._run, "finished": finished}
        return {**record, **ours}


def _written(target: Parts, numbers: list[int]) -> Written:
    """Find the parts that tasks wrote. Later stages need one, even if it has no rows."""
    if not numbers:
        with target.writer(0, Counter()):
            numbers = [0]
    sizes = file_sizes(target.folder)
    if any(target.name(number) not in sizes for number in numbers):
        raise unshared(target.folder)
    return Written(target, {number: sizes[target.name(number)] for number in numbers}, 0)


@dataclass(frozen=True)
class _RunOnRows(Run):
    """Only a first stage that holds the rows for later ones needs splits, and so a copy."""

    passes: Callable[[Step, Sequence[Parts]], WriteStage] = field(kw_only=True)

    def read_input(
        self, name: str, step: Step, targets: Sequence[Parts], **how: Any
    ) -> tuple[WriteStage, dict[str, Any]]:
        if how.get("holds_rows"):
            return super().read_input(name, step, targets, **how)
        stage = self.passes(replace(step, first_rows=self.table.first_rows), targets)
        return stage, self.record_of(stage)


class _LazySplits(UserDict):
    def __init__(self, make: Callable[[], Mapping[int, Any]]) -> None:
        self._make = make

    @property
    def data(self) -> Mapping[int, Any]:  # type: ignore[override]
        return self._make()


class _ByPosition(AccumulatorParam):
    """A task that is repeated gives the same positions again, and so is counted once."""

    def zero(self, value: dict) -> dict:
        return {}

    def addInPlace(self, value1: dict, value2: dict) -> dict:
        value1.update(value2)
        return value1
