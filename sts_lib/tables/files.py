"""An input's bytes are in a stored file, or arrive through a pipe."""

import codecs
import errno
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from sts_lib.errors import StsError
from sts_lib.storage.paths import AnyPath, lasting_folder
from sts_lib.tables.catalogs import Table
from sts_lib.tables.compression import DAMAGE, decompressed

Partitions = tuple[tuple[str, str | None], ...]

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
    """`root` is the folder that the user named, if this file was found in one.

    With a `table`, the file holds only that table's first rows, and stands for all of them.
    """

    name: str
    path: AnyPath
    size: int
    modified: float
    root: AnyPath | None = None
    partitions: Partitions = ()
    table: Table | None = None

    @classmethod
    def of_table(cls, table: Table) -> "File":
        pq.write_table(table.sample(), path := lasting_folder() / "sample.parquet")
        return replace(cls.at(path), name=table.address.shown, table=table)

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


def read_head(stream: BinaryIO, size: int) -> bytes:
    """Read `size` bytes at a time until some are not blank. Give nothing if all are."""
    chunks = []
    while chunk := stream.read(size):
        chunks.append(chunk)
        if chunk.removeprefix(codecs.BOM_UTF8).strip():
            return b"".join(chunks)
    return b""
