"""An output that appears whole or not at all, and never costs the user an earlier one.

All is written in a work folder beside the output, and renamed into place at the end. The work
folder's name starts with an underscore, which hides it from readers of the folder above.
"""

import gzip
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import Any

import filelock
import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.runs.checkpoints import Checkpoints
from sts_lib.runs.record import write_json
from sts_lib.tables.files import File
from sts_lib.tables.parquet import read_parquet
from sts_lib.tables.paths import AnyPath, remove
from sts_lib.tables.sources import PairTable
from sts_lib.tables.writing import TEXT_WRITERS


class Output:
    """A folder of Parquet files with its record inside, or a text file with its record beside."""

    def __init__(self, path: AnyPath) -> None:
        self.shown = str(path)
        self.path = path = path.resolve()
        self.work = path.parent / f"_{path.name}.partial"
        self._writer = TEXT_WRITERS.get(PurePath(path.name.lower().removesuffix(".gz")).suffix)
        home, stem = (path.parent, f"{path.name}.") if self._writer else (path, "_")
        self.record, self.malformed = home / f"{stem}run.json", home / f"{stem}malformed.jsonl"
        # The record comes last, and so marks a text file's end.
        self._entries = [path, self.malformed, self.record] if self._writer else [path]

    def refuse_inputs(self, pairs: PairTable) -> None:
        owned = tuple(f"{str(path).rstrip('/')}/" for path in (*self._entries, self.work))
        for file in (file for source in pairs.sources for file in source.files):
            if isinstance(file, File) and f"{file.path.resolve()}/".startswith(owned):
                raise StsError(
                    f"The output {self.shown} is, or holds, the input {file.name}. "
                    "Name another output."
                )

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
            checkpoints = Checkpoints(self.work / "shards")
            try:
                yield checkpoints
            except BaseException:
                self._restore()
                if not checkpoints.sources_done:
                    remove(self.work)
                raise
            remove(self.work)

    def assemble(self, checkpoints: Checkpoints, schema: pa.Schema, *, guard: bool) -> int:
        """Join the shards. Returns the number of cells that were guarded against being formulas."""
        remove(self.work / "new")
        (self.work / "new").mkdir(parents=True, exist_ok=True)
        if checkpoints.counts.malformed_lines:
            with self._staged(self.malformed, checkpoints).open("wb") as target:
                for path in checkpoints.malformed_files:
                    with path.open("rb") as source:
                        shutil.copyfileobj(source, target)
        if not self._writer:
            return 0
        with ExitStack() as stack:
            stream = stack.enter_context(self._staged(self.path, checkpoints).open("wb"))
            if self.path.name.lower().endswith(".gz"):
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream))
            writer = self._writer(stream, schema.names, guard)
            for part in checkpoints.parts:
                with part.open("rb") as source:
                    for rows in read_parquet(source):
                        writer.write(rows)
        return writer.guarded_cells

    def publish(self, checkpoints: Checkpoints, record: Mapping[str, Any]) -> None:
        write_json(self._staged(self.record, checkpoints), record)
        old = self.work / "old"
        old.mkdir(parents=True, exist_ok=True)
        for entry in reversed(self._entries):
            if entry.exists():
                entry.rename(old / entry.name)
        for entry in self._entries:
            if (staged := self._staged(entry, checkpoints)).exists():
                staged.rename(entry)
        if not self._writer:
            # Only now, since an object store renames a folder by copying its files one by one.
            (self.path / "_SUCCESS").open("wb").close()

    def _staged(self, entry: AnyPath, checkpoints: Checkpoints) -> AnyPath:
        if self._writer:
            return self.work / "new" / entry.name
        parts = checkpoints.parts_folder
        return parts if entry is self.path else parts / entry.name

    def _restore(self) -> None:
        """Put back an earlier output that a run moved aside and then failed to replace."""
        old = self.work / "old"
        was_replaced = (old / self.path.name).exists() and self.path.exists()
        for entry in self._entries:
            if not was_replaced and (old / entry.name).exists():
                (old / entry.name).rename(entry)
        remove(old)
