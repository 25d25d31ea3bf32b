"""The part of `pathlib.Path` that jobs use, so that a cluster's file systems can stand in."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol, Self

from sts_lib.errors import StsError


class AnyPath(Protocol):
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
    def rmdir(self) -> None: ...


def is_remote(address: str) -> bool:
    return "://" in address and not address.startswith("file://")


def local_path(address: str) -> Path:
    if is_remote(address):
        raise StsError(
            f"{address} is not a local path. Such paths need Spark's file systems: "
            "use spark-submit.sh, or --master with a master that is not Spark Connect."
        )
    return Path(address.removeprefix("file://"))


def require_room_for_file(path: AnyPath, overwrite: bool) -> None:
    if path.is_dir():
        raise StsError(f"{path} is a folder. Name a file.")
    if path.exists() and not overwrite:
        raise StsError(f"{path} exists. Add --overwrite, or name another file.")


def write_whole(path: AnyPath, content: bytes) -> None:
    """An earlier file stays as it was unless all of the new one is written."""
    unfinished = path.parent / f".{path.name}.unfinished"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("wb") as file:
                file.write(content)
            if isinstance(unfinished, Path):
                unfinished.replace(str(path))
            else:  # Hadoop renames onto no file.
                remove(path)
                unfinished.rename(path)
        finally:
            remove(unfinished)
    except OSError as error:
        raise StsError(f"Cannot write {path}: {error.strerror or error}.") from error


def remove(path: AnyPath) -> None:
    """Delete a file or a folder, if it is there. Links are deleted, never followed."""
    if (isinstance(path, Path) and path.is_symlink()) or path.is_file():
        path.unlink()
    elif path.is_dir():
        for child in list(path.iterdir()):
            remove(child)
        path.rmdir()
