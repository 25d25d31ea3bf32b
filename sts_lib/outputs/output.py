"""Find where an output's files are, and whether a job may put them there."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

from sts_lib.errors import StsError
from sts_lib.outputs.record import VERSION
from sts_lib.storage.json_files import read_json
from sts_lib.storage.paths import TEMPORARY_NAME, AnyPath, file_sizes, renames_atomically, resolved
from sts_lib.tables.files import File, Stream, reading
from sts_lib.tables.folders import UNFINISHED, listed_parts
from sts_lib.tables.sources import InputTable
from sts_lib.tables.writing import PLAIN_TEXT, TEXT_WRITERS

SUCCESS = "_SUCCESS"
PART_NAME = re.compile(r"part-\d{6}(-[0-9a-f]+)?\.parquet")


class Output:
    """An output is a Parquet folder with its record inside, or a text file with it beside."""

    def __init__(self, path: AnyPath, format: str | None = None, *, is_list: bool = False) -> None:
        """`format` names a text format, such as "json". Without it, the path's name decides."""
        self.shown = str(path)
        self.path = path = resolved(path)
        # The underscore hides it from readers of the folder above.
        self.work = path.parent / f"_{path.name}.partial"
        suffix = PurePath(path.name.lower().removesuffix(".gz")).suffix
        self.is_named_as_text = suffix in TEXT_WRITERS or (is_list and suffix == PLAIN_TEXT)
        self.is_text = self.is_named_as_text or format is not None
        self.suffix = f".{format}" if format else suffix if self.is_text else ".parquet"
        home, stem = (path.parent, f"{path.name}.") if self.is_text else (path, "_")
        self.record, self.malformed = home / f"{stem}run.json", home / f"{stem}malformed.jsonl"
        # The record comes last, and so marks a text file's end.
        self.entries = [path, self.malformed, self.record] if self.is_text else [path]

    def overlaps(self, other: "Output") -> bool:
        return _holds(self.entries, other.path) or _holds(other.entries, self.path)

    def is_whole(self, record: Mapping[str, Any]) -> bool:
        """Tell by their size whether the rows are still those that the record was written for."""
        if self.is_text:
            return self.path.is_file() and self.path.stat().st_size == record.get("output_bytes")
        sizes = file_sizes(self.path)
        tables = [name for name in sizes if name.endswith(".parquet")]
        parts = listed_parts(record, sizes) if UNFINISHED in sizes else tables
        return sum(sizes.get(name, 0) for name in parts) == record.get("output_bytes")

    def refuse_inputs(self, table: InputTable) -> None:
        refuse_inputs(self.shown, [*self.entries, self.work], table)
        refuse_inside_inputs(self.shown, [self.path], table)
        if Output(self.path.parent).record.is_file():
            raise _inside(self.shown, self.path.parent)

    def require_room(self, *, overwrite: bool) -> None:
        """Only a file, or a folder in which all is ours, is ever replaced."""
        can_replace_a_folder = not self.is_text or renames_atomically(self.path)
        if self.path.is_dir() and can_replace_a_folder and not self.is_named_as_text:
            if not Output(self.path)._holds_an_output():
                return
        elif not self.path.exists():
            return
        elif not self.path.is_file():
            raise self._not_an_output()
        if not overwrite:
            raise StsError(f"{self.shown} exists. Add --overwrite, or name another output.")

    def _holds_an_output(self) -> bool:
        names = {child.name for child in self.path.iterdir()}
        record = read_json(self.record)
        ours = {SUCCESS, UNFINISHED, self.record.name, self.malformed.name}
        if UNFINISHED in names:
            ours.update(filter(PART_NAME.fullmatch, names))
        elif record:
            ours.update(listed_parts(record, names))
        elif names:
            raise self._not_an_output()
        ours.update(filter(TEMPORARY_NAME.fullmatch, names))
        ours.update([f".{name}.crc" for name in ours])  # Hadoop's checksums, on a local disk
        if others := sorted(names - ours):
            raise StsError(
                f"{self.shown} holds {others[0]!r}, which sts did not write, so it is not "
                "replaced. Move that file, or name another output."
            )
        return record is not None

    def _not_an_output(self) -> StsError:
        return StsError(
            f"{self.shown} exists, and is not an earlier output, so it is never replaced. "
            "Name another output."
        )


def records_of(files: Iterable[File]) -> list[dict[str, Any] | None]:
    """Find the record of the run that wrote each file, unless its output has changed since."""
    found: dict[str, dict[str, Any] | None] = {}
    records = []
    for file in files:
        if file.table:
            record = file.table.record or {}
            records.append(record if record.get("version") == VERSION else None)
            continue
        is_part = file.path.name.endswith(".parquet")
        path = file.path.parent if is_part else file.path
        if str(path) not in found:
            with reading(file.name):
                output = Output(path, None if is_part else "csv")  # All text formats are alike.
                record = read_json(output.record) or {}
                is_current = record.get("version") == VERSION and output.is_whole(record)
            found[str(path)] = record if is_current else None
        records.append(found[str(path)])
    return records


def refuse_inputs(shown: str, owned: Sequence[AnyPath | str], table: InputTable) -> None:
    """Refuse an output that would replace an input. What it `owned` may be a table's full name."""
    for file in table.files:
        if isinstance(file, Stream):
            is_owned = _feeds(owned, file)
        else:
            is_owned = any(_holds(owned, place) for place in _places_of(file))
        if is_owned:
            raise StsError(
                f"The output {shown} is, or holds, the input {file.name}. Name another output."
            )


def refuse_inside_inputs(shown: str, places: Sequence[AnyPath | str], table: InputTable) -> None:
    roots = {str(x.root): x.root for x in table.files if isinstance(x, File) and x.root}
    folders = [(name, str(root.resolve())) for name, root in roots.items()]
    folders += [(x.address.shown, place) for x in table.spark_tables for place in x.places()]
    for name, folder in folders:
        if any(_holds([folder], place) for place in places):
            raise _inside(shown, name)


def _inside(shown: str, folder: object) -> StsError:
    return StsError(
        f"The output {shown} is inside {folder}, which would then be read with its rows too. "
        "Name an output outside that folder."
    )


def _places_of(file: File) -> list[str]:
    return file.table.places() if file.table else [str(file.path.resolve())]


def _feeds(owned: Iterable[AnyPath | str], pipe: Stream) -> bool:
    """Tell whether the shell has opened one of these files as standard input."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if pipe.name == "standard input" else None
        paths = (path for path in owned if isinstance(path, Path) and status)
        files = (file for path in paths for file in (path, *path.glob("*")) if file.is_file())
        return any(status and os.path.samestat(status, file.stat()) for file in files)
    return False


def _holds(owned: Iterable[AnyPath | str], path: AnyPath | str) -> bool:
    return f"{path}/".startswith(tuple(f"{str(each).rstrip('/')}/" for each in owned))


@contextmanager
def writing(place: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # as after `| head`, which is no mistake
    except OSError as error:
        raise StsError(
            f"Cannot write {place}: {error.strerror or error}. "
            "Check the path, its permissions and the free space; --resume keeps what is done."
        ) from error
