"""An output that appears whole or not at all, and never costs the user an earlier one.

All is written in a work folder beside the output, and renamed into place at the end. The work
folder's name starts with an underscore, which hides it from readers of the folder above.
"""

import gzip
import logging
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any

import filelock

from sts_lib.errors import StsError
from sts_lib.runs.checkpoints import Checkpoints, described_job
from sts_lib.runs.record import VERSION, read_json, write_json
from sts_lib.tables.files import File
from sts_lib.tables.parquet import parquet_files, read_folder
from sts_lib.tables.paths import AnyPath, remove
from sts_lib.tables.sources import InputTable
from sts_lib.tables.writing import TEXT_WRITERS

log = logging.getLogger(__name__)

_OTHER_FORMATS = (".gz", ".json", ".ndjson", ".tab", ".txt", ".xls", ".xlsx", ".zip")


class Output:
    """A folder of Parquet files with its record inside, or a text file with its record beside."""

    def __init__(self, path: AnyPath) -> None:
        self.shown = str(path)
        self.path = path = path.resolve()
        self.work = path.parent / f"_{path.name}.partial"
        self._shards = self.work / "shards"
        self._writer = TEXT_WRITERS.get(PurePath(path.name.lower().removesuffix(".gz")).suffix)
        home, stem = (path.parent, f"{path.name}.") if self._writer else (path, "_")
        self.record, self.malformed = home / f"{stem}run.json", home / f"{stem}malformed.jsonl"
        # The record comes last, and so marks a text file's end.
        self._entries = [path, self.malformed, self.record] if self._writer else [path]
        self._staged: list[AnyPath] = []

    def refuse_inputs(self, pairs: InputTable) -> None:
        refuse_inputs(self.shown, [*self._entries, self.work], pairs)

    def overlaps(self, other: "Output") -> bool:
        return _holds(self._entries, other.path) or _holds(other._entries, self.path)

    def earlier_run(self) -> dict[str, Any] | None:
        """The description of an unfinished run of this output, or else of the finished one."""
        return described_job(self._shards) or read_json(self.record)

    def require_room(self, *, overwrite: bool) -> None:
        path = self.path
        if not path.exists() or (path.is_dir() and not self._writer and not any(path.iterdir())):
            return
        if not (path.is_file() or (not self._writer and self.record.is_file())):
            raise StsError(
                f"{self.shown} exists, and is not an earlier output, so it is never replaced. "
                "Name another output."
            )
        if not overwrite:
            raise StsError(f"{self.shown} exists. Add --overwrite, or name another output.")

    @contextmanager
    def claim(self) -> Iterator[Checkpoints]:
        """Hold the work folder. It outlives this block only if there is something to resume."""
        if not self._writer and self.path.name.lower().endswith(_OTHER_FORMATS):
            log.warning(
                "%s will be a folder of Parquet. For text, end its name in one of %s.",
                self.shown,
                ", ".join(TEXT_WRITERS),
            )
        self.work.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            if isinstance(self.work, Path):
                try:
                    stack.enter_context(filelock.FileLock(self.work / "lock", timeout=0))
                except filelock.Timeout:
                    raise StsError(
                        f"Another run is writing {self.shown}. Wait for it, or name another output."
                    ) from None
            self._restore()
            checkpoints = Checkpoints(self._shards)
            try:
                yield checkpoints
            except BaseException:
                self._restore()
                if not checkpoints.sources_done:
                    remove(self.work)
                raise
            remove(self.work)

    def stage(
        self,
        parts: AnyPath,
        names: list[str],
        record: Mapping[str, Any],
        *,
        guard: bool,
        malformed: Sequence[AnyPath] = (),
    ) -> int:
        """Get all ready, from a folder of Parquet files with these columns.

        Returns the number of cells that were guarded against being formulas.
        """
        home, guarded = self.work / "new" if self._writer else parts, 0
        self._staged = [home / entry.name for entry in self._entries] if self._writer else [parts]
        if self._writer:
            remove(home)
            home.mkdir(parents=True, exist_ok=True)
            with ExitStack() as stack:
                stream = stack.enter_context(self._staged[0].open("wb"))
                if self.path.name.lower().endswith(".gz"):
                    stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream))
                writer = self._writer(stream, guard)
                writer.write_header(names)
                for rows in read_folder(parts):
                    writer.write(rows)
            guarded = writer.guarded_cells
        if malformed:
            with (home / self.malformed.name).open("wb") as target:
                for path in malformed:
                    with path.open("rb") as source:
                        shutil.copyfileobj(source, target)
        facts = {
            "guarded_cells": guarded,
            "output_bytes": output_bytes(self._staged[0]),
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        write_json(home / self.record.name, {**record, **facts})
        return guarded

    def publish(self) -> None:
        old = self.work / "old"
        old.mkdir(parents=True, exist_ok=True)
        for entry in reversed(self._entries):
            if entry.exists():
                entry.rename(old / entry.name)
        for staged, entry in zip(self._staged, self._entries, strict=True):
            if staged.exists():
                staged.rename(entry)
        if not self._writer:
            # Only now, since an object store renames a folder by copying its files one by one.
            (self.path / "_SUCCESS").open("wb").close()

    def _restore(self) -> None:
        """Put back an earlier output that a run moved aside and then failed to replace."""
        old = self.work / "old"
        was_replaced = (old / self.path.name).exists() and self.path.exists()
        for entry in self._entries:
            if not was_replaced and (old / entry.name).exists():
                (old / entry.name).rename(entry)
        remove(old)


def records_of(files: Iterable[File]) -> list[dict[str, Any] | None]:
    """For each file, the record of the run that wrote it, unless its output has changed since."""
    found: dict[str, dict[str, Any] | None] = {}
    records = []
    for file in files:
        path = file.path.parent if file.path.name.endswith(".parquet") else file.path
        if str(path) not in found:
            record = read_json(Output(path).record) or {}
            is_current = record.get("version") == VERSION
            is_current = is_current and record.get("output_bytes") == output_bytes(path)
            found[str(path)] = record if is_current else None
        records.append(found[str(path)])
    return records


def output_bytes(path: AnyPath) -> int:
    """The size of an output's rows, by which a record shows that it is still theirs."""
    return sum(file.stat().st_size for file in (parquet_files(path) if path.is_dir() else [path]))


def refuse_inputs(shown: str, owned: Iterable[AnyPath], pairs: InputTable) -> None:
    for file in (file for source in pairs.sources for file in source.files):
        if isinstance(file, File) and _holds(owned, file.path.resolve()):
            raise StsError(
                f"The output {shown} is, or holds, the input {file.name}. Name another output."
            )


def _holds(owned: Iterable[AnyPath], path: AnyPath) -> bool:
    return f"{path}/".startswith(tuple(f"{str(each).rstrip('/')}/" for each in owned))
