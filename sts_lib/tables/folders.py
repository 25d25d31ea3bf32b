"""Choose the files of a folder that a program keeps, where not all hold current rows."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sts_lib.errors import StsError
from sts_lib.storage.json_files import read_json
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.formats.parquet import read_parquet

log = logging.getLogger(__name__)

UNFINISHED = "_UNFINISHED"
"""This file marks a folder into which a job is still writing its parts."""

_LOGS = {"_delta_log": "delta", ".hoodie": "hudi", "_spark_metadata": "parquet"}
_UNLISTED_PART = re.compile(r"part-\d{6}-\d{5}\.parquet")


def table_entries(folder: AnyPath, children: list[AnyPath]) -> list[AnyPath]:
    """List those of a folder's children that may hold its rows."""
    entries = {child.name: child for child in children}
    if UNFINISHED in entries:
        return _earlier_output(folder, entries)
    if "state.json" in entries and "dataset_info.json" in entries:
        return _saved_dataset(entries)
    logs = {name: kind for name, kind in _LOGS.items() if name in entries}
    if "metadata" in entries and _is_iceberg(entries["metadata"]):
        logs["metadata"] = "iceberg"
    for name, kind in logs.items():
        remedy = f"give sts_spark the DataFrame spark.read.format({kind!r}).load({str(folder)!r})"
        if kind == "delta" and any(_delta_deletions(entries[name])):
            raise StsError(
                f"its Delta log deletes rows that its files still hold. Instead, {remedy}."
            )
        log.warning(
            "%s is read without its %s, so deleted or uncommitted rows may be among its rows. "
            "To leave them out, %s.",
            *(folder, name, remedy),
        )
    return [child for child in children if child.name not in logs]


def saved_splits(children: list[AnyPath]) -> list[AnyPath]:
    """List the folders of a saved `DatasetDict`, in its own order. Any other folder has none."""
    entries = {child.name: child for child in children}
    index = entries.get("dataset_dict.json")
    return _listed(entries, _json_object(index).get("splits", []), index.name) if index else []


def _earlier_output(folder: AnyPath, entries: dict[str, AnyPath]) -> list[AnyPath]:
    if "_run.json" not in entries:
        raise StsError(f"the output {folder} is unfinished. Run its job again with --resume.")
    log.warning("A job that replaces %s is unfinished. Its earlier output is read.", folder)
    return _listed(entries, listed_parts(_json_object(entries["_run.json"]), entries), "_run.json")


def listed_parts(record: Mapping[str, Any], names: Iterable[str]) -> list[str]:
    """List the files that hold a record's rows. An older record's are known by their names."""
    return record["parts"] if "parts" in record else list(filter(_UNLISTED_PART.fullmatch, names))


def _saved_dataset(entries: dict[str, AnyPath]) -> list[AnyPath]:
    """Beside its data, such a folder may hold caches of it."""
    files = _json_object(entries["state.json"]).get("_data_files", [])
    return _listed(entries, [file["filename"] for file in files], "state.json")


def _listed(entries: dict[str, AnyPath], names: list[str], where: str) -> list[AnyPath]:
    for name in names:
        if name not in entries:
            raise StsError(f"its {where} lists {name}, which is gone. Write the folder again.")
    return [entries[name] for name in names]


def _json_object(path: AnyPath) -> dict[str, Any]:
    if (content := read_json(path)) is None:
        raise StsError(f"its {path.name} is damaged. Write the folder again.")
    return content


def _is_iceberg(metadata: AnyPath) -> bool:
    files = metadata.iterdir() if metadata.is_dir() else ()
    return any(file.name.endswith(".metadata.json") for file in files)


def _delta_deletions(log_folder: AnyPath) -> Iterator[bool]:
    """Tell, for each commit and checkpoint, whether it removes a file."""
    for file in log_folder.iterdir():
        if file.name.endswith(".json"):
            with file.open("rb") as stream:
                yield any(re.match(rb'\s*\{\s*"remove"\s*:', line) for line in stream)
        elif file.name.endswith(".parquet"):
            with file.open("rb") as stream:
                for rows in read_parquet(stream):
                    yield "remove" in rows.column_names and rows["remove"].null_count < len(rows)
