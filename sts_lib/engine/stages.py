"""Stages, each of whose results is a folder that a resumed run reuses.

Whoever computes a split also writes its parts, and then its receipt. A split is done once it has a
receipt and the parts that this lists. Doing it twice gives the same files, so a task that is
repeated, or outlives its driver, does no harm.
"""

import json
import logging
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from sts_lib.engine.parts import Parts, PartSplit, Write
from sts_lib.engine.protocol import Engine, Folders, Result, Step
from sts_lib.engine.queries import parquet_files_under
from sts_lib.errors import StsError
from sts_lib.storage.json_files import read_json, write_json
from sts_lib.storage.paths import AnyPath, file_sizes, remove, writing_whole
from sts_lib.tables.layout import EMPTY, LineNumbers, Skipped
from sts_lib.tables.splits import Split

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_NEWS = 30

Receipt = Mapping[str, Any]
"""A split's `counts`, its `lines` by file, and for each folder its part's counts, or null."""


class Written(NamedTuple):
    """What a stage wrote in one folder."""

    parts: Parts
    sizes: dict[int, int]
    """By split. A split that gave this folder no rows has no part, unless it is the first."""
    guarded_cells: int

    def splits(self) -> dict[int, PartSplit]:
        """The parts, for a later stage to read."""
        return {n: PartSplit(self.parts.path(n), size) for n, size in self.sizes.items()}


@dataclass(frozen=True)
class WriteStage:
    """A finished stage."""

    folder: AnyPath
    receipts: Mapping[int, Receipt]
    written: list[Written]

    @property
    def counts(self) -> Counter[str]:
        total = Counter[str]()
        for receipt in self.receipts.values():
            total.update(receipt["counts"])
        return +total

    def skipped(self) -> Iterator[Skipped]:
        """The lines that gave no row and are not empty, with their true numbers."""
        numbers = LineNumbers()
        for number, receipt in sorted(self.receipts.items()):
            if receipt["counts"].get("skipped_lines"):
                with (self.folder / f"{number}.skipped").open("rb") as stream:
                    for line in stream:
                        yield from numbers.place([Skipped(*json.loads(line))], {})
            numbers.place([], receipt["lines"])


@dataclass(frozen=True)
class Stages:
    """Runs a job's stages, and keeps their receipts and working files in `folder`."""

    engine: Engine
    folder: AnyPath

    def write(
        self, name: str, step: Step, splits: Mapping[int, Split], targets: Sequence[Parts]
    ) -> WriteStage:
        """Run a step that gives a table for each of `targets`, on the splits that are not done."""
        folder = self.folder / name
        for each in (folder, *(target.folder for target in targets)):
            each.mkdir(parents=True, exist_ok=True)
        stored = file_sizes(folder)
        found = {n: read_json(folder / f"{n}.json") for n in splits if f"{n}.json" in stored}
        receipts = _with_their_parts({n: each for n, each in found.items() if each}, targets)
        left = {number: split for number, split in splits.items() if number not in receipts}
        if receipts:
            log.info("Resuming after %d of %d splits.", len(receipts), len(splits))

        step = replace(step, gather=partial(_write_split, folder, min(splits), targets))
        last_told = time.monotonic()
        for number, result in zip(left, self.engine.map(step, left), strict=True):
            receipts[number] = result.value
            if time.monotonic() > last_told + _SECONDS_BETWEEN_NEWS:
                log.info("%d of %d splits are done.", len(receipts), len(splits))
                last_told = time.monotonic()
        if lost := len(receipts) - len(_with_their_parts(receipts, targets)):
            raise StsError(
                f"The files of {lost} of {len(splits)} splits are missing from {self.folder}. "
                "Every executor must see the output at the same place. --resume writes them again."
            )
        written = [_written(target, index, receipts) for index, target in enumerate(targets)]
        return WriteStage(folder, receipts, written)

    def query(
        self, name: str, sql: str, tables: Folders, group_by: str
    ) -> dict[int, list[AnyPath]]:
        """Write a query's rows to `folder/name`, and give each group's files."""
        into, receipt = self.folder / name, self.folder / f"{name}.json"
        files = list(parquet_files_under(into))
        if read_json(receipt) != {"bytes": sum(file.stat().st_size for file in files)}:
            remove(into)
            self.engine.query(sql, tables, into, group_by)
            files = list(parquet_files_under(into))
            write_json(receipt, {"bytes": sum(file.stat().st_size for file in files)})
        groups: dict[int, list[AnyPath]] = {}
        for file in files:
            groups.setdefault(int(file.parent.name.partition("=")[2]), []).append(file)
        return groups


def has_receipts(folder: AnyPath) -> bool:
    """Whether a resumed run would find anything done in the folder of some `Stages`."""
    stages = (each for each in folder.iterdir() if each.is_dir()) if folder.is_dir() else ()
    return any(file.name.endswith(".json") for stage in stages for file in stage.iterdir())


def _write_split(
    folder: AnyPath, first: int, targets: Sequence[Parts], number: int, results: Iterator[Result]
) -> Result:
    counts, numbers, skipped = Counter[str](), LineNumbers(), None
    parts: dict[int, Counter[str]] = {}
    writers: dict[int, Write] = {}
    with ExitStack() as stack:

        def writer(index: int) -> Write:
            if index not in writers:
                parts[index] = Counter()
                writers[index] = stack.enter_context(targets[index].writer(number, parts[index]))
            return writers[index]

        for index in range(len(targets)) if number == first else ():
            writer(index)  # so that an output with no rows still has its columns
        for result in results:
            counts.update(result.counts)
            for index, rows in enumerate(result.value or ()):
                if len(rows):
                    writer(index)(rows)
            for line in numbers.place(result.skipped, result.lines):
                counts["empty_lines" if line.reason == EMPTY else "skipped_lines"] += 1
                if line.reason != EMPTY:
                    path = folder / f"{number}.skipped"
                    skipped = skipped or stack.enter_context(writing_whole(path))
                    skipped.write(json.dumps(line).encode() + b"\n")
    receipt = {
        "counts": counts,
        "lines": numbers.passed,
        "parts": [parts.get(index) for index in range(len(targets))],
    }
    write_json(folder / f"{number}.json", receipt)
    return Result(receipt, counts, [], {})


def _with_their_parts(
    receipts: Mapping[int, Receipt], targets: Sequence[Parts]
) -> dict[int, Receipt]:
    present = [file_sizes(target.folder) for target in targets]
    return {
        number: receipt
        for number, receipt in receipts.items()
        if all(
            part is None or sizes.get(target.name(number)) == part["bytes"]
            for part, target, sizes in zip(receipt["parts"], targets, present, strict=True)
        )
    }


def _written(target: Parts, index: int, receipts: Mapping[int, Receipt]) -> Written:
    parts = {number: receipts[number]["parts"][index] for number in sorted(receipts)}
    sizes = {number: part["bytes"] for number, part in parts.items() if part}
    guarded = sum(part.get("guarded_cells", 0) for part in parts.values() if part)
    return Written(target, sizes, guarded)
