"""Choose the files of a folder that a program keeps, where not all hold current rows."""

import logging
import re
from collections.abc import Iterable, Mapping
from typing import Any

from sts_lib.errors import StsError
from sts_lib.storage.json_files import read_json
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.logs import log_in

log = logging.getLogger(__name__)

UNFINISHED = "_UNFINISHED"
"""This file marks a folder into which a job is still writing its parts."""

_UNLISTED_PART = re.compile(r"part-\d{6}-\d{5}\.parquet")


def table_entries(folder: AnyPath, children: list[AnyPath]) -> list[AnyPath]:
    """List those of a folder's children that may hold its rows."""
    entries = {child.name: child for child in children}
    if UNFINISHED in entries:
        return _earlier_output(folder, entries)
    if "state.json" in entries and "dataset_info.json" in entries:
        return _saved_dataset(entries)
    its_log = log_in(folder, children)
    return [child for child in children if child is not its_log]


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
