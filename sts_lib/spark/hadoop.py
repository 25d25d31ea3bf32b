"""Paths on whatever file systems the cluster's Hadoop knows."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException

from sts_lib.spark.hadoop_client import client
from sts_lib.storage.paths import temporary_name
from sts_lib.storage.ranges import RangeReader

_ATOMIC_SCHEMES = ("hdfs", "viewfs", "webhdfs", "swebhdfs")
"""On any other file system, no folder is renamed, since that may be a copy."""
_WHOLE_OBJECT_SCHEMES = ("s3", "s3a", "s3n", "gs")
"""These show an object only once it is whole. Others show a file from its first byte."""


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        raise OSError(error.java_exception.toString().splitlines()[0]) from error
    except (Py4JError, PySparkException) as error:
        raise OSError(str(error).splitlines()[0]) from error


class _Status(NamedTuple):
    is_dir: bool
    size: int
    modified: float

    @classmethod
    def of(cls, status: Any) -> "_Status":
        return cls(status.isDirectory(), status.getLen(), status.getModificationTime() / 1e3)


class HadoopPath:
    """A `RemotePath`. One that came from a listing remembers its status, to spare a request."""

    def __init__(self, address: str, listed: _Status | None = None) -> None:
        self._address, self._listed = address, listed

    @classmethod
    @_as_os_error()
    def at(cls, address: str) -> "HadoopPath":
        system, path = client().locate(address)
        return cls(system.makeQualified(path).toString())

    def __str__(self) -> str:
        return self._address

    def __truediv__(self, name: str) -> "HadoopPath":
        return HadoopPath(f"{self._address.removesuffix('/')}/{name}")

    @property
    def name(self) -> str:
        return self._address.rpartition("/")[2]

    @property
    def parent(self) -> "HadoopPath":
        above = self._address.rpartition("/")[0]
        is_root = "/" not in above.replace("://", ":", 1)
        return HadoopPath(above + "/" if is_root else above)

    @property
    def renames_atomically(self) -> bool:
        return self._address.partition(":")[0] in _ATOMIC_SCHEMES

    def resolve(self) -> "HadoopPath":
        return self

    absolute = resolve

    @_as_os_error()
    def _status(self) -> _Status | None:
        if self._listed:
            return self._listed
        system, path = client().locate(self._address)
        return _Status.of(system.getFileStatus(path)) if system.exists(path) else None

    def exists(self) -> bool:
        return self._status() is not None

    def is_dir(self) -> bool:
        return (status := self._status()) is not None and status.is_dir

    def is_file(self) -> bool:
        return (status := self._status()) is not None and not status.is_dir

    def stat(self) -> SimpleNamespace:
        if (status := self._status()) is None:
            raise FileNotFoundError(f"{self} does not exist")
        return SimpleNamespace(st_size=status.size, st_mtime=status.modified)

    @_as_os_error()
    def iterdir(self) -> Iterator["HadoopPath"]:
        system, path = client().locate(self._address)
        listed = [(each.getPath().getName(), _Status.of(each)) for each in system.listStatus(path)]
        return iter([HadoopPath(str(self / name), status) for name, status in listed])

    @_as_os_error()
    def open(self, mode: str) -> io.BufferedReader:
        system, path = client().locate(self._address)
        size, stream = self.stat().st_size, system.open(path)
        close = _as_os_error()(lambda: stream.close())
        return io.BufferedReader(RangeReader(partial(_read_at, stream), size, close), 1 << 18)

    @_as_os_error()
    def upload(self, file: Path) -> None:
        is_safe = self._address.partition(":")[0] in _WHOLE_OBJECT_SCHEMES
        first = self if is_safe else self.parent / temporary_name(self.name)
        system, path = client().locate(str(first))
        system.copyFromLocalFile(False, True, client().locate(f"file://{file}")[1], path)
        if not is_safe and not client().replace(path, client().locate(self._address)[1]):
            self.unlink()
            first.rename(self)

    @_as_os_error()
    def mkdir(self, *, parents: bool, exist_ok: bool) -> None:
        system, path = client().locate(self._address)
        self._require(system.mkdirs(path), "create")

    @_as_os_error()
    def rename(self, target: "HadoopPath") -> None:
        (system, path), (_, new) = client().locate(self._address), client().locate(str(target))
        # Onto an existing folder, Hadoop would move this one inside it.
        self._require(not system.exists(new) and system.rename(path, new), "move")

    @_as_os_error()
    def unlink(self) -> None:
        system, path = client().locate(self._address)
        self._require(system.delete(path, True) or not system.exists(path), "delete")

    remove_tree = unlink

    def _require(self, succeeded: bool, verb: str) -> None:
        if not succeeded:
            raise OSError(f"could not {verb} {self}")


@_as_os_error()
def _read_at(stream: Any, count: int, position: int) -> bytes:
    """Bytes come through a temporary file, since py4j would decode them one by one."""
    stream.seek(position)
    with tempfile.NamedTemporaryFile(prefix="sts-") as file:
        client().copy_to_file(stream, count, file.name)
        return file.read()
