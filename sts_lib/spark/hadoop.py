"""Paths on whatever file systems the cluster's Hadoop knows, for the driver to use."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        raise OSError(error.java_exception.toString().splitlines()[0]) from error
    except PySparkException as error:
        raise OSError(str(error).splitlines()[0]) from error


class HadoopPath:
    """An `AnyPath`. One that came from a listing remembers its status, to spare a request."""

    def __init__(self, jvm: Any, system: Any, path: Any, status: Any = None) -> None:
        self._jvm, self._system, self._path, self._listed = jvm, system, path, status
        self._text = path.toString()

    @classmethod
    @_as_os_error()
    def at(cls, spark: SparkSession, address: str) -> "HadoopPath":
        jvm: Any = spark._jvm
        path = jvm.org.apache.hadoop.fs.Path(address)
        system = path.getFileSystem(spark._jsparkSession.sessionState().newHadoopConf())
        return cls(jvm, system, system.makeQualified(path))

    def __str__(self) -> str:
        return self._text

    def __truediv__(self, name: str) -> "HadoopPath":
        return self._other(self._jvm.org.apache.hadoop.fs.Path(f"{self._text}/{name}"))

    def _other(self, path: Any, status: Any = None) -> "HadoopPath":
        return HadoopPath(self._jvm, self._system, path, status)

    @property
    def name(self) -> str:
        return self._text.rpartition("/")[2]

    @property
    def parent(self) -> "HadoopPath":
        return self._other(self._path.getParent() or self._path)

    def resolve(self) -> "HadoopPath":
        return self

    absolute = resolve

    @_as_os_error()
    def exists(self) -> bool:
        return self._listed is not None or self._system.exists(self._path)

    @_as_os_error()
    def _status(self) -> Any:
        return self._listed or self._system.getFileStatus(self._path)

    def is_dir(self) -> bool:
        return self.exists() and self._status().isDirectory()

    def is_file(self) -> bool:
        return self.exists() and self._status().isFile()

    def stat(self) -> SimpleNamespace:
        status = self._status()
        return SimpleNamespace(st_size=status.getLen(), st_mtime=status.getModificationTime() / 1e3)

    @_as_os_error()
    def iterdir(self) -> Iterator["HadoopPath"]:
        return iter([self._other(s.getPath(), s) for s in self._system.listStatus(self._path)])

    @_as_os_error()
    def open(self, mode: str) -> Any:
        if mode == "rb":
            return io.BufferedReader(_Reader(self._system.open(self._path), self.stat().st_size))
        return io.BufferedWriter(_Writer(self._system.create(self._path)), 1 << 20)

    @_as_os_error()
    def mkdir(self, *, parents: bool, exist_ok: bool) -> None:
        self._require(self._system.mkdirs(self._path), "create")

    @_as_os_error()
    def rename(self, target: "HadoopPath") -> None:
        # Onto an existing folder, Hadoop would move this one inside it.
        self._require(not target.exists() and self._system.rename(self._path, target._path), "move")

    @_as_os_error()
    def unlink(self) -> None:
        self._require(
            self._system.delete(self._path, True) or not self._system.exists(self._path), "delete"
        )

    rmdir = unlink

    def _require(self, succeeded: bool, verb: str) -> None:
        if not succeeded:
            raise OSError(f"could not {verb} {self}")


class _Reader(io.RawIOBase):
    def __init__(self, stream: Any, size: int) -> None:
        self._stream, self._size = stream, size

    def readable(self) -> bool:
        return True

    seekable = readable

    @_as_os_error()
    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._stream.getPos(), self._size)[whence]
        self._stream.seek(position)
        return position

    @_as_os_error()
    def readinto(self, buffer: Any) -> int:
        data = self._stream.readNBytes(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._stream.close()


class _Writer(io.RawIOBase):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def writable(self) -> bool:
        return True

    @_as_os_error()
    def write(self, data: Any) -> int:
        self._stream.write(bytes(data))
        return len(data)

    @_as_os_error()
    def close(self) -> None:
        if not self.closed:
            super().close()
            self._stream.close()
