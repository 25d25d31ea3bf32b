"""Define the part of `pathlib.Path` that jobs use, so that other file systems can stand in."""

import atexit
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Protocol, Self, cast

from sts_lib.errors import StsError

TABLE_PREFIX = "table:"
TEMPORARY_NAME = re.compile(r"\..+\.[0-9a-f]{32}\.unfinished")


class AnyPath(Protocol):
    """This is a `Path` or a `RemotePath`. It pickles, and is written through `writing_whole`."""

    @property
    def name(self) -> str: ...
    @property
    def parent(self) -> Self: ...
    def __truediv__(self, name: str, /) -> Self: ...
    def absolute(self) -> Self: ...
    def resolve(self) -> Self: ...
    def exists(self) -> bool: ...
    def is_dir(self) -> bool: ...
    def is_file(self) -> bool: ...
    def iterdir(self) -> Iterator[Self]: ...
    def stat(self) -> Any: ...
    def open(self, mode: str) -> Any: ...
    def mkdir(self, *, parents: bool, exist_ok: bool) -> None: ...
    def rename(self, target: Any, /) -> Any: ...
    def unlink(self) -> None: ...


class RemotePath(AnyPath, Protocol):
    @property
    def renames_atomically(self) -> bool:
        """This is false on an object store, where a rename is a copy."""

    def upload(self, file: Path, /) -> None:
        """Create or replace this file, whole."""

    def remove_tree(self) -> None: ...


def is_remote(address: str) -> bool:
    """Tell whether it starts with a scheme, as `s3://x` and `hdfs:/x` do. `C:/x` has none."""
    return re.match(r"(?!file:|table:)[A-Za-z][\w+.-]+:/", address) is not None


def is_table_name(address: str) -> bool:
    return address.startswith(TABLE_PREFIX)


def local_path(address: str) -> Path:
    if is_table_name(address):
        raise StsError(
            f"{address} names a table, and this must be a file or a folder. "
            f"For one with that name, write ./{address}."
        )
    if is_remote(address):
        raise StsError(
            f"{address} is not a local path. Such paths need Spark's file systems: "
            "use spark-submit.sh, or --master with a master that is not Spark Connect."
        )
    return Path(re.sub(r"^file:(//|(?=/))", "", address))


def renames_atomically(path: AnyPath) -> bool:
    return isinstance(path, Path) or cast(RemotePath, path).renames_atomically


def file_sizes(folder: AnyPath) -> dict[str, int]:
    """Give the size of each file in a folder, by name. A missing folder has none."""
    children = folder.iterdir() if folder.is_dir() else ()
    return {child.name: child.stat().st_size for child in children if child.is_file()}


def temporary_name(name: str) -> str:
    return f".{name}.{uuid.uuid4().hex}.unfinished"


@contextmanager
def writing_whole(path: AnyPath) -> Iterator[BinaryIO]:
    """Open a stream whose bytes replace `path` at once, and only if the block succeeds."""
    if isinstance(path, Path):
        unfinished = path.with_name(temporary_name(path.name[:100]))
        try:
            with unfinished.open("wb") as stream:
                yield stream
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    else:  # A store's own stream would commit half a file when it is closed after a failure.
        with tempfile.TemporaryDirectory(prefix="sts-") as folder:
            with Path(folder, "upload").open("wb") as stream:
                yield stream
            cast(RemotePath, path).upload(Path(folder, "upload"))


def write_whole(path: AnyPath, content: bytes) -> None:
    """An earlier file stays as it was unless all of the new one is written."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing_whole(path) as stream:
            stream.write(content)
    except OSError as error:
        raise StsError(f"Cannot write {path}: {error.strerror or error}.") from error


def require_room_for_file(path: AnyPath, overwrite: bool) -> None:
    if path.is_dir():
        raise StsError(f"{path} is a folder. Name a file.")
    if path.exists() and not overwrite:
        raise StsError(f"{path} exists. Add --overwrite, or name another file.")


def resolved(path: AnyPath) -> AnyPath:
    try:
        return path.resolve()
    except RuntimeError as error:
        raise StsError(f"{path} is a loop of symbolic links. Name another path.") from error


def remove(path: AnyPath) -> None:
    """Delete a file or a folder, if it is there. Links are deleted, never followed."""
    if not isinstance(path, Path):
        if path.is_dir():
            cast(RemotePath, path).remove_tree()
        else:
            path.unlink()
    elif path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def lasting_folder() -> Path:
    """Make a new temporary folder, which lasts as long as this process."""
    folder = tempfile.mkdtemp(prefix="sts-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
