"""Turn the files, folders, globs, pipes and tables that a user names into files to open."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import BinaryIO
from urllib.parse import unquote

from sts_lib.errors import StsError
from sts_lib.storage.paths import AnyPath, is_table_name
from sts_lib.tables.catalogs import MissingFormat, Places, TableAddress
from sts_lib.tables.compression import decompressed
from sts_lib.tables.files import File, Partitions, Stream, read_head, reading, stream_of
from sts_lib.tables.folders import saved_splits, table_entries
from sts_lib.tables.formats.lines import MAX_LINE_CHARACTERS
from sts_lib.tables.logs import Surroundings, log_in, logged_files, table_at, why_spark_must_read

log = logging.getLogger(__name__)

PIPE_HEAD_BYTES = 4 << 20
_WILDCARD = re.compile(r"[*?[]")
TABLE_SUFFIXES = "parquet|parq|pq|csv|tsv|tab|txt|jsonl|ndjson|json|arrow|feather|xlsx|xls|ods|orc"
_PAPERWORK = r"readme|licen[cs]e|(citation|notice|changelog)(\.txt)?$|(config|croissant)\.json$"
_TABLE_NAME = re.compile(
    rf"(?!{_PAPERWORK}|~\$)([^.]+|.+\.({TABLE_SUFFIXES})(\.zip)?)(\.(gz|bz2|xz|zstd?))?",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"\..*|_[^.]*")
_BOOKKEEPING = re.compile(
    r"\._.*|(_|.+\.)(run\.json|malformed\.jsonl)|[_.].+\.partial|dataset_(infos?|dict)\.json"
    r"|\.(git|cache|huggingface)"
)
_SPLIT_NAME = re.compile(r"(?<![a-z])(train|test|validation|dev)(?![a-z])")
_OF_A_LOGGED_TABLE = (".parquet", ".orc")
ORC_HEAD = r"(?s)ORC.{0,16}[\0-\x08]"
_HIVE_TRANSACTION = re.compile(r"(base|(delete_)?delta)_\d{7,}.*")


def find_files(inputs: Sequence[str], places: Places) -> list[File | Stream]:
    """List each file once, in the order named, and by name within a folder or a glob."""
    if inputs.count("-") > 1:
        raise StsError("Standard input can be read only once. Give - once.")
    found: dict[str, File | Stream] = {}
    surroundings = Surroundings()
    for address in inputs:
        for file in _files_of(address, places, surroundings):
            key = (
                str(file.path.resolve()) if isinstance(file, File) and not file.table else file.name
            )
            if found.setdefault(key, file) is not file:
                log.warning("%s is named more than once, and is read once.", file.name)
    if not found:
        raise StsError(f"The input {inputs[0]} holds no committed files. Check the path.")
    return _with_orc_as_tables(list(found.values()), places)


def _files_of(address: str, places: Places, surroundings: Surroundings) -> list[File | Stream]:
    if is_table_name(address):
        return [File.of_table(places.table(TableAddress(address)))]
    if address == "-":
        with reading(address):
            if sys.stdin is None:
                raise StsError("standard input is closed. Pipe a table in, or name a file.")
            return [_pipe("standard input", sys.stdin.buffer)]
    path, files = places.locate(address), list[File | Stream]()
    with reading(address):
        matches = [(match, table_at(str(match), match)) for match in _matches(path)]
    for match, table in matches:
        if table and (file := _read_by_spark(table, places)):
            files.append(file)
            continue
        with reading(address):
            files += _less_the_dead(match, list(_files_at(match)), surroundings)
    # A shell's glob names the dead files too.
    if not files and not path.is_file():
        cause = "holds no table files" if matches else "does not exist"
        raise StsError(f"The input {address} {cause}. Check the path.")
    _warn_of_pooled_splits(address, path, files)
    return files


def _read_by_spark(table: TableAddress, places: Places) -> File | None:
    """Give None for a Delta table that needs no Spark, where there is none for it."""
    try:
        return File.of_table(places.table(table))
    except MissingFormat:
        with reading(table.shown):
            its_log = table.folder and log_in(table.folder)
            can_be_read = its_log and not why_spark_must_read(its_log)
        if not can_be_read:
            raise
    return None


def _less_the_dead(
    match: AnyPath, files: list[File | Stream], surroundings: Surroundings
) -> list[File | Stream]:
    """Leave out what a log above `match`, or a marker beside a file, shows to hold no rows."""
    stored = [file for file in files if isinstance(file, File)]
    dead = {file.name for file in stored if surroundings.is_uncommitted(file.path)}
    of_tables = [file for file in stored if file.path.name.endswith(_OF_A_LOGGED_TABLE)]
    if of_tables and (logged := surroundings.logged_files(match.resolve())) is not None:
        dead.update(file.name for file in of_tables if file.path.name not in logged)
    _tell_dead(sorted(dead))
    return [file for file in files if file.name not in dead]


def _tell_dead(names: Sequence[str]) -> None:
    if names:
        more = f" and {len(names) - 1:,} more" if names[1:] else ""
        log.warning("Leaving out %s%s, which no commit made part of the table.", names[0], more)


def _with_orc_as_tables(files: list[File | Stream], places: Places) -> list[File | Stream]:
    """Spark reads as one table the ORC files of a folder, and those that were named one by one."""
    groups: dict[str, list[File]] = {}
    for file in files:
        if isinstance(file, File) and _is_orc(file):
            groups.setdefault(str(file.root), []).append(file)
    tables: dict[str, File | None] = {}
    for first, *others in groups.values():
        if any(_HIVE_TRANSACTION.fullmatch(each.path.parent.name) for each in (first, *others)):
            raise StsError(
                f"{first.name} is part of a transactional Hive table, whose files hold dead rows. "
                "Copy the table's rows to another with Hive."
            )
        shown = f"{first.name} and {len(others):,} more" if others else first.name
        paths = tuple(each.path for each in (first, *others))
        address = TableAddress(str(first.root or shown), "orc", first.root, paths)
        tables |= {first.name: File.of_table(places.table(address))}
        tables |= dict.fromkeys(each.name for each in others)
    return list(filter(None, (tables.get(file.name, file) for file in files)))


def _is_orc(file: File) -> bool:
    """Hive gives its files no suffix."""
    if "." in file.path.name and not file.path.name.lower().endswith(".orc"):
        return False
    with reading(file.name), file.open_for_a_look() as stream:
        return re.match(ORC_HEAD, stream.read(32).decode("latin-1")) is not None


def _warn_of_pooled_splits(address: str, path: AnyPath, files: Sequence[File | Stream]) -> None:
    """Name the splits of a data set, if a folder or a glob holds several."""
    splits = {str(value) for file in files for key, value in file.partitions if key == "split"}
    names = (file.name.removeprefix(str(path)).lower() for file in files)
    splits = splits or {split for name in names for split in _SPLIT_NAME.findall(name)[-1:]}
    if len(splits) > 1:
        listed = " and ".join(sorted(splits))
        log.warning("%s pools the splits %s. To keep them apart, name one.", address, listed)


def _pipe(name: str, stream: BinaryIO) -> Stream:
    stream = decompressed(stream if hasattr(stream, "peek") else stream_of(stream))
    first = read_head(stream, PIPE_HEAD_BYTES) + stream.readline(MAX_LINE_CHARACTERS)
    return Stream(name, first, iter(lambda: stream.read(1 << 20), b""))


def _matches(pattern: AnyPath) -> list[AnyPath]:
    if pattern.exists():  # before any globbing: x[1].csv may be a file's real name
        return [pattern]
    if not _WILDCARD.search(str(pattern)) or not pattern.name:
        return []
    found = []
    for folder in (match for match in _matches(pattern.parent) if match.is_dir()):
        children = sorted(folder.iterdir(), key=str)
        if names := {child.name for child in children if fnmatchcase(child.name, pattern.name)}:
            found += [
                child
                for child in table_entries(folder, children)
                if child.name in names and (child.name == pattern.name or not _is_left_out(child))
            ]
    return found


def _is_left_out(path: AnyPath) -> bool:
    """Tell whether a folder or a glob passes over it, and warn if it may hold rows."""
    if _BOOKKEEPING.fullmatch(path.name):
        return True
    if not _HIDDEN.fullmatch(path.name):
        return False
    if ("." in path.name and _TABLE_NAME.fullmatch(path.name)) or path.is_dir():
        log.warning("Leaving out %s: its name marks it as hidden. Name it to read it.", path)
    return True


def _files_at(path: AnyPath) -> Iterable[File | Stream]:
    if path.is_dir():
        return _walk(path, path, ())
    if not path.is_file():
        return [_pipe(str(path), path.open("rb"))]
    return [File.at(path)]


def _walk(folder: AnyPath, root: AnyPath, partitions: Partitions) -> Iterator[File]:
    children = sorted(folder.iterdir(), key=str)
    files = _files_among(table_entries(folder, children), root, partitions)
    if not (its_log := log_in(folder, children)):
        return files
    logged, found = logged_files(its_log), list(files)
    for name in sorted(logged - {file.path.name for file in found}):
        raise StsError(f"the log of {folder} lists {name}, which is gone. Write the table again.")
    _tell_dead([file.name for file in found if file.path.name not in logged])
    return (file for file in found if file.path.name in logged)


def _files_among(children: list[AnyPath], root: AnyPath, partitions: Partitions) -> Iterator[File]:
    splits = saved_splits(children)
    for child in splits:
        yield from _walk(child, root, (*partitions, ("split", child.name)))
    for child in (child for child in children if child not in splits):
        key, is_partition, value = map(unquote, child.name.partition("="))
        if is_partition and child.is_dir():
            column = (key, None if value == "__HIVE_DEFAULT_PARTITION__" else value)
            yield from _walk(child, root, (*partitions, column))
        elif _is_left_out(child):
            continue
        elif child.is_dir():
            yield from _walk(child, root, partitions)
        elif _TABLE_NAME.fullmatch(child.name):
            yield File.at(child, root, partitions)
        else:
            log.warning("Leaving out %s: its name is not a table's. Name it to read it.", child)
