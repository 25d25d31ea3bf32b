"""Turn the files, folders, globs and pipes that a user names into files that can be opened."""

import codecs
import errno
import io
import itertools
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, BinaryIO
from urllib.parse import unquote

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.compression import DAMAGE, decompressed
from sts_lib.tables.folders import saved_splits, table_entries
from sts_lib.tables.formats.lines import MAX_LINE_CHARACTERS

log = logging.getLogger(__name__)

Partitions = tuple[tuple[str, str | None], ...]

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
# Arrow's Parquet reader gives a failed allocation as an OSError.
_NO_MEMORY = re.compile(r"bad_alloc|alloc of size \d+ failed")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a damaged or unreadable file raises into one message that names it."""
    try:
        yield
    except StsError as error:
        raise StsError(f"Cannot read {name}: {error}") from error
    except MemoryError:
        raise
    except (OSError, UnicodeError, pa.ArrowException, *DAMAGE) as error:
        if getattr(error, "errno", None) == errno.ENOMEM or _NO_MEMORY.search(str(error)):
            raise MemoryError(str(error)) from error
        cause = (getattr(error, "strerror", None) or str(error)).strip().rstrip(".")
        remedy = "Check the file"
        if "Frame requires too much memory" in cause:
            cause, remedy = "its zstd window is over 128 MB", "Unpack it with `zstd -d --long=31`"
        raise StsError(f"Cannot read {name}: {cause}. {remedy}.") from error


@dataclass(frozen=True)
class File:
    """`root` is the folder that the user named, if this file was found in one."""

    name: str
    path: AnyPath
    size: int
    modified: float
    root: AnyPath | None = None
    partitions: Partitions = ()

    @classmethod
    def at(cls, path: AnyPath, root: AnyPath | None = None, partitions: Partitions = ()) -> "File":
        # Tasks run in another folder, and open the file by its full path.
        status, full = path.stat(), path.absolute()
        return cls(str(path), full, status.st_size, status.st_mtime, root, partitions)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with self.path.open("rb") as stream:
            yield decompressed(stream)

    def open_for_a_look(self) -> BinaryIO:
        """Open the bytes as they are stored."""
        return self.path.open("rb")

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)


@dataclass(frozen=True)
class Stream:
    """These bytes arrive once, as from a pipe. Only `first` can be looked at again."""

    name: str
    first: bytes = field(repr=False)
    rest: Iterable[bytes] = field(default=(), repr=False)
    partitions: Partitions = ()
    size = 0

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        yield stream_of(itertools.chain([self.first], self.rest))

    def open_for_a_look(self) -> BinaryIO:
        """Open the first bytes, without using them up."""
        return io.BytesIO(self.first)

    def head(self, size: int) -> bytes:
        return self.first[:size]


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(left), len(buffer))
        buffer[:size], self._left = left[:size], left[size:]
        return size


def stream_of(chunks: Iterable[bytes]) -> BinaryIO:
    return io.BufferedReader(_Chunks(chunks))


def find_files(inputs: Sequence[str], locate: Callable[[str], AnyPath]) -> list[File | Stream]:
    """List each file once, in the order named, and by name within a folder or a glob."""
    if inputs.count("-") > 1:
        raise StsError("Standard input can be read only once. Give - once.")
    found: dict[str, File | Stream] = {}
    for address in inputs:
        path = locate(address)
        with reading(address):
            files = [file for match in _matches(path) for file in _files_at(match)]
            if address == "-":
                if sys.stdin is None:
                    raise StsError("standard input is closed. Pipe a table in, or name a file.")
                files = [_pipe("standard input", sys.stdin.buffer)]
        if not files:
            cause = "holds no table files" if path.is_dir() else "does not exist"
            raise StsError(f"The input {address} {cause}. Check the path.")
        _warn_of_pooled_splits(address, path, files)
        for file in files:
            key = str(file.path.resolve()) if isinstance(file, File) else file.name
            if found.setdefault(key, file) is not file:
                log.warning("%s is named more than once, and is read once.", file.name)
    return list(found.values())


def _warn_of_pooled_splits(address: str, path: AnyPath, files: Sequence[File | Stream]) -> None:
    """Name the splits of a data set, if a folder or a glob holds several."""
    splits = {str(value) for file in files for key, value in file.partitions if key == "split"}
    names = (file.name.removeprefix(str(path)).lower() for file in files)
    splits = splits or {split for name in names for split in _SPLIT_NAME.findall(name)[-1:]}
    if len(splits) > 1:
        listed = " and ".join(sorted(splits))
        log.warning("%s pools the splits %s. To keep them apart, name one.", address, listed)


def read_head(stream: BinaryIO, size: int) -> bytes:
    """Read `size` bytes at a time until some are not blank. Give nothing if all are."""
    chunks = []
    while chunk := stream.read(size):
        chunks.append(chunk)
        if chunk.removeprefix(codecs.BOM_UTF8).strip():
            return b"".join(chunks)
    return b""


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
    children = table_entries(folder, sorted(folder.iterdir(), key=str))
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
