"""Read the logs of folders in which only a log tells the table's files from the dead ones."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from sts_lib.errors import StsError
from sts_lib.storage.json_files import read_json
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.catalogs import TableAddress
from sts_lib.tables.formats.parquet import Parquet, read_parquet

_LOG_FOLDERS = {
    "_delta_log": "delta",
    "metadata": "iceberg",
    ".hoodie": "hudi",
    "_spark_metadata": "stream",
}
_DELTA_ACTIONS = ("add", "remove", "metaData", "sidecar")
_COLUMN_MAPPING = "delta.columnMapping.mode"
_TRANSACTION = re.compile(r"-tid-(\d+)-")


def log_in(folder: AnyPath, children: Sequence[AnyPath] | None = None) -> AnyPath | None:
    """Find a folder's log, among its `children` if those have been listed."""
    for child in (folder / name for name in _LOG_FOLDERS) if children is None else children:
        is_log = child.name in _LOG_FOLDERS and child.is_dir()
        if is_log and (child.name != "metadata" or _iceberg_versions(child)):
            return child
    return None


def _iceberg_versions(log: AnyPath) -> list[str]:
    return [file.name for file in log.iterdir() if file.name.endswith(".metadata.json")]


def table_at(shown: str, folder: AnyPath) -> TableAddress | None:
    """Give the address of a Delta or Iceberg table, if this folder is one."""
    log = log_in(folder) if folder.is_dir() else None
    kind = log and _LOG_FOLDERS[log.name]
    if log and kind == "iceberg" and not any(x.startswith("v") for x in _iceberg_versions(log)):
        raise StsError(
            "it is an Iceberg table whose current version only its catalog knows. "
            "Name it as table:NAME, with --master."
        )
    return TableAddress(shown, kind, folder) if kind in ("delta", "iceberg") else None


class Surroundings:
    """This tells whether a file is dead. It remembers each folder, since many files share one."""

    def __init__(self) -> None:
        self._logged: dict[str, set[str] | None] = {}
        self._uncommitted: dict[str, set[str]] = {}

    def logged_files(self, path: AnyPath) -> set[str] | None:
        """Give the names of the files of a table that `path` lies in, if it does."""
        folder, log = path.parent, None
        if str(folder) == str(path):
            return None
        if str(folder) not in self._logged:
            with suppress(OSError):  # A user may be let into a folder, and not into those above.
                log = log_in(folder)
            self._logged[str(folder)] = logged_files(log) if log else self.logged_files(folder)
        return self._logged[str(folder)]

    def is_uncommitted(self, file: AnyPath) -> bool:
        if not _TRANSACTION.search(file.name):
            return False
        if str(folder := file.parent) not in self._uncommitted:
            self._uncommitted[str(folder)] = _uncommitted_files(folder)
        return file.name in self._uncommitted[str(folder)]


def logged_files(log: AnyPath) -> set[str]:
    """Give the names of a table's files, or raise if those alone would not give its rows."""
    kind, table = _LOG_FOLDERS[log.name], log.parent
    if kind == "hudi":
        raise StsError(
            f"{table} is a Hudi table, whose files hold dead rows. Name it as table:NAME, with "
            "--master and a Spark that has Hudi's jar."
        )
    if kind == "stream":
        added = (each["path"] for each in _json_lines(log, r"\d+(\.compact)?"))
    elif reason := why_spark_must_read(log):
        raise StsError(
            f"{table} is a table in {kind.title()}'s format, {reason}. Name that whole folder as "
            "an input of its own, for Spark to read."
        )
    else:
        added = (each["add"]["path"] for each in _delta_actions(log) if each.get("add"))
    return {unquote(path.rpartition("/")[2]) for path in added}


def why_spark_must_read(log: AnyPath) -> str | None:
    """Give the reason, if any, why a Delta or Iceberg table's files are not its rows."""
    if _LOG_FOLDERS[log.name] == "iceberg":
        return "whose files may hold dead rows"
    for action in _delta_actions(log):
        added, settings = action.get("add") or {}, action.get("metaData") or {}
        if action.get("remove") or added.get("deletionVector"):
            return "whose log deletes rows that its files still hold"
        if action.get("sidecar") or re.match(r"/|\w+:", added.get("path", "")):
            return "whose log names files in other places"
        if dict(settings.get("configuration") or {}).get(_COLUMN_MAPPING, "none") != "none":
            return "whose columns are named in its log"
    return None


def _delta_actions(log: AnyPath) -> Iterator[Mapping[str, Any]]:
    """Give the actions of every commit and checkpoint, in no order."""
    yield from _json_lines(log, r"\d+(\.checkpoint\..+)?\.json")
    for file in (each for each in log.iterdir() if each.name.endswith(".parquet")):
        with file.open("rb") as stream:
            kinds = [x for x in Parquet.inspect(stream).schema.names if x in _DELTA_ACTIONS]
            for rows in read_parquet(stream, kinds):
                yield from rows.to_pylist()


def _json_lines(log: AnyPath, names: str) -> Iterator[Mapping[str, Any]]:
    for file in (each for each in log.iterdir() if re.fullmatch(names, each.name)):
        with file.open("rb") as stream:
            try:
                yield from (json.loads(line) for line in stream if line.startswith(b"{"))
            except ValueError as error:
                raise StsError(f"the log {file} is damaged. Write the table again.") from error


def _uncommitted_files(folder: AnyPath) -> set[str]:
    """Name the files that Databricks' markers in a folder show as replaced or unfinished."""
    entries = {child.name: child for child in folder.iterdir()}
    dead = set()
    for name, child in entries.items():
        found = _TRANSACTION.search(name)
        if name.startswith("_committed_"):
            dead.update((read_json(child) or {}).get("removed", ()))
        elif (
            found and f"_started_{found[1]}" in entries and f"_committed_{found[1]}" not in entries
        ):
            dead.add(name)
    return dead
