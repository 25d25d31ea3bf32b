"""Compiled kernels on disk.

numba's own cache fails in a zip or a read-only folder, has no lock on its index, and misses a
change in a function that a kernel calls. Here a kernel is one file, written atomically, and named
by a hash of the source of its module and of all that this imports. Kernels can also come from
another process, as Spark's executors get the driver's.
"""

import contextlib
import functools
import hashlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import numba
import platformdirs

from sts_lib.compiled.cpu import Cpu
from sts_lib.compiled.source_hash import PYTHON

_USER = os.getuid() if hasattr(os, "getuid") else 0
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_in_use: dict[str, bytes] = {}
_adopted: dict[str, bytes] = {}


class Kernels(NamedTuple):
    """This holds machine code by its key, which covers all that it depends on but the CPU."""

    cpu: Cpu
    code: dict[str, bytes]


def kernels_in_use() -> Kernels:
    """Return the kernels that this process has loaded or compiled so far."""
    return Kernels(Cpu.here(), dict(_in_use))


def adopt(kernels: Kernels) -> None:
    """Use another process's kernels instead of compiling, if this CPU can run them."""
    if Cpu.here().runs_code_for(kernels.cpu):
        _adopted.update(kernels.code)


def cache_folder() -> Path:
    """Find the folder for what sts can make again: `STS_CACHE_DIR`, or the user's cache folder.

    A user with no home, as in many containers, gets a folder in the temporary one.
    """
    if named := os.environ.get("STS_CACHE_DIR"):
        return Path(named)
    # With no home, platformdirs raises, or in older versions leaves the ~ in the path.
    with contextlib.suppress(RuntimeError, KeyError):
        if (folder := Path(platformdirs.user_cache_dir("sts"))).is_absolute():
            return folder
    return _private_folder(Path(tempfile.gettempdir()) / f"sts-cache-{_USER}")


def key_of(function: Any, source: str, kinds: tuple[Any, ...]) -> str:
    """Name the code of a function with that hash of its source, for arguments of those types."""
    settings = (numba.config.BOUNDSCHECK, numba.config.ENABLE_AVX)
    toolchain = (PYTHON, numba.__version__, llvmlite.__version__, settings)
    place = (function.__module__, function.__qualname__, function.__code__.co_firstlineno)
    fields = [getattr(kind, "fields", "") for kind in kinds]
    return f"{function.__name__}-{_digest((toolchain, source, place, kinds, fields))}"


def find_code(key: str) -> bytes | None:
    if code := _read(key) or _adopted.get(key):
        _in_use[key] = code
    return code


def keep_code(key: str, code: bytes) -> None:
    _in_use[key] = code
    _write(key, code)


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


def _file_name(key: str) -> str:
    return f"{key}-{_digest(Cpu.here())}"


def _read(key: str) -> bytes | None:
    """Read the stored code, unless it is missing or damaged."""
    if folder := _kernel_folder():
        with contextlib.suppress(OSError):
            stored = (folder / _file_name(key)).read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(code).digest():
                return code
    return None


def _write(key: str, code: bytes) -> None:
    if folder := _kernel_folder():
        with contextlib.suppress(OSError):  # A full disk costs the cache, not the job.
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
                file.write(hashlib.sha256(code).digest() + code)
            Path(file.name).replace(folder / _file_name(key))


def _private_folder(folder: Path) -> Path:
    """Make a folder that no other user can write to, since its files are run."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.lstat()
    private = os.name == "nt" or (status.st_uid == _USER and not status.st_mode & 0o022)
    if not private or not os.access(folder, os.W_OK):
        raise PermissionError(f"{folder} must be writable by you, and by no one else")
    return folder


@functools.cache
def _kernel_folder() -> Path | None:
    with contextlib.suppress(OSError):
        return _private_folder(cache_folder() / "kernels")
    with contextlib.suppress(OSError):
        return _private_folder(Path(tempfile.gettempdir()) / f"sts-kernels-{_USER}")
    return None


@functools.cache
def announce_compiling(wait: str) -> None:
    folder = _kernel_folder()
    kept = f"They are kept in {folder}." if folder else "Set STS_CACHE_DIR to keep them."
    print(f"sts: compiling kernels for this CPU, which takes {wait}. {kept}", file=sys.stderr)
