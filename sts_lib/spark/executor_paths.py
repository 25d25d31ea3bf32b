"""Paths in a work folder that only the executors reach, as from a client of Spark Connect.

This process has a task do what it asks of such a path. A task that is sent one gets an ordinary
path, and so the stages need not know the difference.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar, Self

from sts_lib.spark.hadoop import HadoopPath
from sts_lib.storage.paths import AnyPath, is_remote, remove, writing_whole
from sts_lib.storage.ranges import RangeReader

_BUFFER_BYTES, _MOST_BYTES_AT_ONCE = 4 << 20, 32 << 20

Listing = dict[str, dict[str, int | None]]
"""By a folder's address, the size of each of its entries by name. A folder's size is None."""


class ExecutorFolder:
    """`run` calls a function in a task, and gives its value.

    Each call is a Spark job. So changes wait for the next one, and the folder is listed whole.
    """

    def __init__(self, address: str, run: Callable[[Callable[[], Any]], Any]) -> None:
        self.root, self._run = ExecutorPath(self, address), run
        self._changes: list[Callable[[], Any]] = []
        self._listing: Listing | None = None
        self.is_used = False

    def change(self, action: Callable[[], Any]) -> None:
        self._changes.append(action)
        self._listing = None

    def call(self, function: Callable[[], Any]) -> Any:
        actions, self._changes, self.is_used = [*self._changes, function], [], True
        return self._run(partial(_last_value, actions))

    def listing(self) -> Listing:
        if self._listing is None:
            self._listing = self.call(partial(_listed, self.root, str(self.root)))
        return self._listing

    def hand_over(self) -> None:
        """Make the changes that wait, and forget the listing, since others use the folder too."""
        self._listing = None
        if self._changes:
            self.call(tuple)


@dataclass(frozen=True)
class ExecutorPath:
    """A `RemotePath`."""

    folder: ExecutorFolder
    address: str

    renames_atomically: ClassVar[bool] = False

    def __reduce__(self) -> tuple[Any, ...]:
        return (HadoopPath if is_remote(self.address) else Path), (self.address,)

    def __str__(self) -> str:
        return self.address

    def __truediv__(self, name: str, /) -> Self:
        return replace(self, address=f"{self.address}/{name}")

    @property
    def name(self) -> str:
        return self.address.rpartition("/")[2]

    @property
    def parent(self) -> Self:
        return replace(self, address=self.address.rpartition("/")[0])

    def resolve(self) -> Self:
        return self

    absolute = resolve

    def exists(self) -> bool:
        return self.is_dir() or self.is_file()

    def is_dir(self) -> bool:
        return self.address in self.folder.listing()

    def is_file(self) -> bool:
        return self._size() is not None

    def stat(self) -> SimpleNamespace:
        if (size := self._size()) is None:
            raise FileNotFoundError(f"{self} does not exist")
        return SimpleNamespace(st_size=size, st_mtime=0)

    def _size(self) -> int | None:
        return self.folder.listing().get(self.parent.address, {}).get(self.name)

    def iterdir(self) -> Iterator[Self]:
        return (self / name for name in self.folder.listing().get(self.address, ()))

    def open(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(RangeReader(self._read_at, self.stat().st_size), _BUFFER_BYTES)

    def _read_at(self, count: int, position: int) -> bytes:
        stop = position + count
        return b"".join(
            self.folder.call(partial(_read, self, start, min(stop - start, _MOST_BYTES_AT_ONCE)))
            for start in range(position, stop, _MOST_BYTES_AT_ONCE)
        )

    def upload(self, file: Path, /) -> None:
        self.folder.change(partial(_write, self, file.read_bytes()))

    def mkdir(self, *, parents: bool, exist_ok: bool) -> None:
        self.folder.change(partial(_make_folder, self))

    def rename(self, target: Self, /) -> None:
        raise io.UnsupportedOperation("working files are never moved")

    def unlink(self) -> None:
        self.folder.change(partial(remove, self))

    remove_tree = unlink


def _last_value(actions: list[Callable[[], Any]]) -> Any:
    return [action() for action in actions][-1]


def _listed(folder: AnyPath, address: str) -> Listing:
    if not folder.is_dir():
        return {}
    listing: Listing = {address: {}}
    for child in folder.iterdir():
        is_folder = child.is_dir()
        listing[address][child.name] = None if is_folder else child.stat().st_size
        if is_folder:
            listing |= _listed(child, f"{address}/{child.name}")
    return listing


def _read(path: AnyPath, position: int, count: int) -> bytes:
    with path.open("rb") as stream:
        stream.seek(position)
        return stream.read(count)


def _write(path: AnyPath, content: bytes) -> None:
    with writing_whole(path) as stream:
        stream.write(content)


def _make_folder(path: AnyPath) -> None:
    path.mkdir(parents=True, exist_ok=True)
