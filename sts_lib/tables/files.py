"""From the inputs that a user names (files, folders, globs, pipes) to files that can be opened."""

import gzip
import io
import itertools
import logging
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, BinaryIO
from urllib.parse import unquote

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.tables.paths import AnyPath

log = logging.getLogger(__name__)

Partitions = tuple[tuple[str, str | None], ...]

UNFINISHED = "_UNFINISHED"
PIPE_HEAD_BYTES = 4 << 20
_WILDCARD = re.compile(r"[*?[]")
_TABLE_NAME = re.compile(
    r"(?!readme|licen[cs]e)([^.]+|.+\.(parquet|parq|pq|csv|tsv|tab|txt|jsonl|ndjson|json))(\.gz)?",
    re.IGNORECASE,
)
_BOOKKEEPING = re.compile(r"\..*|_[^.]*|(_|.+\.)(run\.json|malformed\.jsonl)|_.+\.partial")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a damaged or unreadable file raises into one message that names it."""
    try:
        yield
    except StsError as error:
        raise StsError(f"Cannot read {name}: {error}") from error
    except (OSError, EOFError, UnicodeError, zlib.error, pa.ArrowException) as error:
        cause = str(error).strip().rstrip(".")
        raise StsError(f"Cannot read {name}: {cause}. Check the file.") from error


@dataclass(frozen=True)
class File:
    """A stored file. `root` is the folder that the user named, if it was found in one."""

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
            yield _unzipped(stream)

    def is_gzipped(self) -> bool:
        with self.open() as stream:
            return isinstance(stream, gzip.GzipFile)

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)


@dataclass(frozen=True)
class Stream:
    """Bytes that arrive once, as from a pipe. Only `first` can be looked at again."""

    name: str
    first: bytes = field(repr=False)
    rest: Iterable[bytes] = field(default=(), repr=False)
    partitions: Partitions = ()
    size = 0

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        yield stream_of(itertools.chain([self.first], self.rest))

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


def _unzipped(stream: Any) -> Any:
    return gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream


def find_files(inputs: Sequence[str], locate: Callable[[str], AnyPath]) -> list[File | Stream]:
    """Each file once, in the order named, and by name within a folder or a glob."""
    if inputs.count("-") > 1:
        raise StsError("Standard input can be read only once. Give - once.")
    found: dict[str, File | Stream] = {}
    for address in inputs:
        path = locate(address)
        with reading(address):
            files = [file for match in _matches(path) for file in _files_at(match)]
            if address == "-":
                files = [_pipe("standard input", sys.stdin.buffer)]
        if not files:
            cause = "holds no table files" if path.is_dir() else "does not exist"
            raise StsError(f"The input {address} {cause}. Check the path.")
        for file in files:
            key = str(file.path.resolve()) if isinstance(file, File) else file.name
            if found.setdefault(key, file) is not file:
                log.warning("%s is named more than once, and is read once.", file.name)
    return list(found.values())


def _pipe(name: str, stream: BinaryIO) -> Stream:
    stream = _unzipped(stream if hasattr(stream, "peek") else stream_of(stream))
    return Stream(name, stream.read(PIPE_HEAD_BYTES), iter(lambda: stream.read(1 << 20), b""))


def _matches(pattern: AnyPath) -> list[AnyPath]:
    if pattern.exists():  # before any globbing: x[1].csv may be a file's real name
        return [pattern]
    if not _WILDCARD.search(str(pattern)) or not pattern.name:
        return []
    children = (
        child
        for folder in _matches(pattern.parent)
        if folder.is_dir()
        for child in sorted(folder.iterdir(), key=str)
    )
    return [
        child
        for child in children
        if fnmatchcase(child.name, pattern.name)
        and (child.name == pattern.name or not _BOOKKEEPING.fullmatch(child.name))
    ]


def _files_at(path: AnyPath) -> Iterable[File | Stream]:
    if path.is_dir():
        return _walk(path, path, ())
    if not path.is_file():
        return [_pipe(str(path), path.open("rb"))]
    return [File.at(path)]


def _walk(folder: AnyPath, root: AnyPath, partitions: Partitions) -> Iterator[File]:
    for child in sorted(folder.iterdir(), key=str):
        key, is_partition, value = map(unquote, child.name.partition("="))
        if is_partition and child.is_dir():
            column = (key, None if value == "__HIVE_DEFAULT_PARTITION__" else value)
            yield from _walk(child, root, (*partitions, column))
        elif _BOOKKEEPING.fullmatch(child.name):
            continue
        elif child.is_dir():
            yield from _walk(child, root, partitions)
        elif _TABLE_NAME.fullmatch(child.name):
            yield File.at(child, root, partitions)
        else:
            log.warning("Leaving out %s: its name is not a table's. Name it to read it.", child)
