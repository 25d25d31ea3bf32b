"""The finished part of a run, kept so that `--resume` can go on from it.

A shard is some consecutive input files. It is finished once its note is whole and the files that
the note lists are there; whatever else a killed run left is deleted.
"""

import itertools
import json
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from sts_lib.runs.engine import Engine, Step
from sts_lib.runs.record import Counts, read_json, write_json
from sts_lib.tables.layout import Skipped
from sts_lib.tables.parquet import parquet_files
from sts_lib.tables.paths import AnyPath, remove
from sts_lib.tables.sources import InputTable


def new_attempt(parent: AnyPath) -> AnyPath:
    """Tasks that outlive a killed driver must not write into the next attempt's folder."""
    return parent / f"attempt-{uuid.uuid4().hex}"


def move_parts(attempt: AnyPath, folder: AnyPath, shard: int = 0) -> list[str]:
    """Move what an engine wrote, under names that sort in the input's order, and return those."""
    written = parquet_files(attempt)
    names = [f"part-{shard:06}-{index:05}.parquet" for index in range(len(written))]
    folder.mkdir(parents=True, exist_ok=True)
    for file, name in zip(written, names, strict=True):
        file.rename(folder / name)
    remove(attempt)
    return names


def described_job(folder: AnyPath) -> dict[str, Any] | None:
    return read_json(folder / "job.json")


class Checkpoints:
    def __init__(self, folder: AnyPath) -> None:
        self.folder = folder
        self.parts_folder = folder / "parts"
        self.job = described_job(folder)
        self._notes: list[dict[str, Any]] = []
        present = set(self._names(self.parts_folder))
        for shard in itertools.count():
            note = read_json(folder / f"{shard}.json") if self.job else None
            if note is None or not present.issuperset(note["parts"]):
                break
            self._notes.append(note)

    @property
    def sources_done(self) -> int:
        return sum(note["sources"] for note in self._notes)

    @property
    def malformed_files(self) -> list[AnyPath]:
        counts = (note["counts"]["malformed_lines"] for note in self._notes)
        return [self.folder / f"{shard}.malformed" for shard, count in enumerate(counts) if count]

    @property
    def counts(self) -> Counts:
        total = Counts()
        for note in self._notes:
            total.add(Counts(**note["counts"]))
        return total

    def begin(self, job: Mapping[str, Any], *, resume: bool) -> None:
        if not resume or not self._notes:
            self._notes = []
            remove(self.folder / "job.json")  # first, since no note counts without it
            remove(self.folder)
            self.parts_folder.mkdir(parents=True, exist_ok=True)
            write_json(self.folder / "job.json", job)
        finished = {name for note in self._notes for name in note["parts"]}
        for name in set(self._names(self.parts_folder)) - finished:
            remove(self.parts_folder / name)

    def finish(self, engine: Engine, pairs: InputTable, step: Step) -> Iterator[int]:
        """Run the shards that are left, yielding the number of sources done after each."""
        while (start := self.sources_done) < len(pairs.sources):
            # Shards double in size: a fault shows early, and few of them are small.
            room = min(sum(source.size for source in pairs.sources[:start]), engine.shard_bytes)
            sizes = itertools.accumulate(source.size for source in pairs.sources[start:])
            count = max(sum(1 for _ in itertools.takewhile(room.__ge__, sizes)), 1)
            shard = replace(pairs, sources=pairs.sources[start : start + count])
            self._run(engine, shard if pairs.limit is None else pairs, step)
            yield self.sources_done

    def _run(self, engine: Engine, shard: InputTable, step: Step) -> None:
        number, counts = len(self._notes), Counts()
        scratch = new_attempt(self.folder)
        with (self.folder / f"{number}.malformed").open("wb") as malformed:

            def set_aside(lines: list[Skipped]) -> None:
                for line in counts.add_skipped(lines):
                    entry = {key: getattr(line, key) for key in ("file", "line", "reason", "text")}
                    text = json.dumps(entry, ensure_ascii=False) + "\n"
                    malformed.write(text.encode(errors="backslashreplace"))

            rows_read = engine.write(shard, step, scratch, set_aside)
        counts.add_rows(rows_read, engine.tally(scratch, step.prefix + step.problem))

        parts = move_parts(scratch, self.parts_folder, number)
        note = {"sources": len(shard.sources), "parts": parts, "counts": asdict(counts)}
        write_json(self.folder / f"{number}.json", note)
        self._notes.append(note)

    @staticmethod
    def _names(folder: AnyPath) -> list[str]:
        return [child.name for child in folder.iterdir()] if folder.is_dir() else []
