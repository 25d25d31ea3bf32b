"""Turn a run's parts into its output, so that no failure costs a row or an earlier output.

`prepare` and `publish` can be repeated after a failure at any point, until they succeed.
"""

import gzip
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any, NamedTuple

import pyarrow as pa

from sts_lib.engine.parts import Parts
from sts_lib.errors import StsError
from sts_lib.outputs.output import PART_NAME, SUCCESS, Output
from sts_lib.storage.json_files import read_json, write_json
from sts_lib.storage.paths import AnyPath, file_sizes, remove, renames_atomically, writing_whole
from sts_lib.tables.folders import UNFINISHED, listed_parts
from sts_lib.tables.writing import text_writer


class Contents(NamedTuple):
    """This describes all of an output, in a form that can be saved as JSON."""

    record: Mapping[str, Any]
    parts: Mapping[str, int]
    """This has each part's size, by name, in the rows' order."""
    columns: list[str]
    formula_guard: bool


class Publisher:
    """On a disk or HDFS, the output is built in the work folder, and renamed into place."""

    def __init__(self, output: Output, run: str) -> None:
        self.output, self.run = output, run
        self._staged = output.work / run / "output"
        self._joined = output.work / run / "joined"

    @property
    def is_published(self) -> bool:
        return (read_json(self.output.record) or {}).get("run") == self.run

    def parts(self, schema: pa.Schema, formula_guard: bool) -> Parts:
        """Say where the run's last stage is to write."""
        return Parts(self._staged, schema, self.output.suffix, formula_guard)

    def discard_unfinished(self) -> None:
        """Remove what an earlier run left outside the work folder."""

    def prepare(self, contents: Contents, malformed: AnyPath | None) -> None:
        """Do the slow work, so that two outputs can be published in quick succession."""
        if self.is_published:
            return
        output, present = self.output, file_sizes(self._staged)
        self._require_parts(contents, present)
        for name in present.keys() - contents.parts.keys():
            remove(self._staged / name)
        home = self._joined if output.is_text else self._staged
        home.mkdir(parents=True, exist_ok=True)
        size = self._join(contents, home / output.path.name) if output.is_text else None
        _copy(malformed, home / output.malformed.name)
        write_json(home / output.record.name, self._record(contents, size))
        if not output.is_text:
            _touch(home / SUCCESS)

    def publish(self, contents: Contents, malformed: AnyPath | None) -> None:
        if self.is_published:
            return
        output, old = self.output, self.output.work / "old"
        old.mkdir(parents=True, exist_ok=True)
        for entry in reversed(output.entries):
            if entry.exists():
                entry.rename(old / entry.name)
        for entry in output.entries:
            staged = self._joined / entry.name if output.is_text else self._staged
            if staged.exists():
                staged.rename(entry)

    def _require_parts(self, contents: Contents, present: Mapping[str, int]) -> None:
        for name, size in contents.parts.items():
            if present.get(name) != size:
                raise StsError(
                    f"The unfinished run of {self.output.shown} has lost {name}. "
                    "--resume writes it again."
                )

    def _join(self, contents: Contents, path: AnyPath) -> int:
        """Write the header and the parts as one text file, and give its size."""
        with writing_whole(path) as file:
            with ExitStack() as stack:
                stream: Any = file
                if path.name.lower().endswith(".gz"):
                    stream = stack.enter_context(gzip.GzipFile("", "wb", 6, file))
                writer = text_writer(self.output.suffix, stream, contents.formula_guard)
                writer.write_file(contents.columns, self._chunks(contents))
            return file.tell()

    def _chunks(self, contents: Contents) -> Iterator[bytes]:
        for name in contents.parts:
            with (self._staged / name).open("rb") as part:
                while chunk := part.read(1 << 20):
                    yield chunk

    def _record(self, contents: Contents, text_bytes: int | None) -> dict[str, Any]:
        return {
            **contents.record,
            "run": self.run,
            **({} if self.output.is_text else {"parts": list(contents.parts)}),
            "output_bytes": sum(contents.parts.values()) if text_bytes is None else text_bytes,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        }


class StorePublisher(Publisher):
    """In an object store, only one object at a time can be replaced at once.

    A first output is written in place. One that replaces another is built in the work folder, and
    copied in beside the old parts. Either way `_UNFINISHED` is there meanwhile, and tells sts to
    read just the parts that the record lists. So replacing the record is the step that publishes.
    Other readers wait for `_SUCCESS`, which is missing while the folder holds anything else.
    """

    def parts(self, schema: pa.Schema, formula_guard: bool) -> Parts:
        if self.output.is_text:
            return super().parts(schema, formula_guard)
        if self.output.path.is_file() or self.output.record.is_file():
            return Parts(self._staged, schema, tag=f"-{self.run}")
        _touch(self.output.path / UNFINISHED)
        return Parts(self.output.path, schema, tag=f"-{self.run}")

    def discard_unfinished(self) -> None:
        path = self.output.path
        if self.output.is_text or UNFINISHED not in (names := file_sizes(path)):
            return
        record = read_json(self.output.record)
        if record is None and self.output.record.name in names:
            raise StsError(f"{self.output.record} is damaged. Name another output.")
        kept = listed_parts(record, names) if record else []
        for name in set(filter(PART_NAME.fullmatch, names)).difference(kept):
            remove(path / name)
        if record:
            _touch(path / SUCCESS)
        remove(path / UNFINISHED)

    def prepare(self, contents: Contents, malformed: AnyPath | None) -> None:
        if not self.is_published:
            placed = {} if self.output.is_text else file_sizes(self.output.path)
            self._require_parts(contents, placed | file_sizes(self._staged))

    def publish(self, contents: Contents, malformed: AnyPath | None) -> None:
        output = self.output
        if output.is_text:
            if not self.is_published:
                size = self._join(contents, output.path)
                _copy(malformed, output.malformed)
                write_json(output.record, self._record(contents, size))
            return
        if not self.is_published:
            if output.path.is_file():
                raise StsError(
                    f"{output.shown} is one object, which a store cannot replace with a folder "
                    "at once. Delete it, and go on with --resume."
                )
            _touch(output.path / UNFINISHED)
            remove(output.path / SUCCESS)
            placed = file_sizes(output.path)
            for name, size in contents.parts.items():
                if placed.get(name) != size:
                    remove(output.path / name)
                    (self._staged / name).rename(output.path / name)
            self._require_parts(contents, file_sizes(output.path))
            write_json(output.record, self._record(contents, None))
        _copy(malformed, output.malformed)
        self.discard_unfinished()


def publisher_of(output: Output, run: str) -> Publisher:
    return (Publisher if renames_atomically(output.path) else StorePublisher)(output, run)


def restore_earlier(output: Output) -> None:
    """Put back an earlier output that a run moved aside and then failed to replace."""
    old = output.work / "old"
    if not old.exists():
        return
    if not renames_atomically(old):
        raise StsError(
            f"An earlier version of sts was stopped while it replaced {output.shown}. The earlier "
            f"output's files are there or in {old}. Save what you need, and delete {output.work}."
        )
    if (old / output.path.name).exists() and output.path.exists():
        return remove(old)  # It was replaced.
    for entry in output.entries:
        if (old / entry.name).exists():
            (old / entry.name).rename(entry)
    remove(old)


def _touch(path: AnyPath) -> None:
    with writing_whole(path):
        pass


def _copy(source: AnyPath | None, target: AnyPath) -> None:
    """Make `target` a copy of `source`, or remove it if there is none."""
    if source is None:
        return remove(target)
    with source.open("rb") as stream, writing_whole(target) as copy:
        shutil.copyfileobj(stream, copy, 1 << 20)
