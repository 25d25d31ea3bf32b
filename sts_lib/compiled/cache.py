"""Compiled kernels on disk.

numba's own cache fails in a zip or a read-only folder, has no lock on its index, and misses a
change in a function that a kernel calls. Here a kernel is one file, written atomically, and named
by a hash of the source of its module and of all that this imports.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from sts_lib.compiled.source_hash import source_hash

_USER = os.getuid() if hasattr(os, "getuid") else 0


def cache_folder() -> Path:
    """Where sts keeps what it can make again: `STS_CACHE_DIR`, or the user's cache folder.

    A user with no home, as in many containers, gets a folder in the temporary one.
    """
    if named := os.environ.get("STS_CACHE_DIR"):
        return Path(named)
    # With no home, platformdirs raises, or in older versions leaves the ~ in the path.
    with contextlib.suppress(RuntimeError, KeyError):
        if (folder := Path(platformdirs.user_cache_dir("sts"))).is_absolute():
            return folder
    return _private_folder(Path(tempfile.gettempdir()) / f"sts-cache-{_USER}")


class KernelCache(NullCache):
    def __init__(self, function: Any) -> None:
        self._function = function
        # Now, at import: by the first call, the files may no longer hold the code that runs.
        # A closure's values are in no source, so it is compiled in every process.
        self._source = None if function.__closure__ else source_hash(function.__module__)

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        target_context.refresh()
        if self._source is None:
            return None
        if folder := _kernel_folder():
            # An argument's class may have moved since, which unpickling finds out.
            with contextlib.suppress(OSError, ImportError, AttributeError):
                stored = (folder / self._file_name(sig, target_context.codegen())).read_bytes()
                checksum, payload = stored[:32], stored[32:]
                if checksum == hashlib.sha256(payload).digest():
                    return CompileResult._rebuild(target_context, *pickle.loads(payload))
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, cres: CompileResult) -> None:
        folder = _kernel_folder()
        if folder is None or self._source is None or cres.library.has_dynamic_globals:
            return
        payload = serialize.dumps(cres._reduce())
        with contextlib.suppress(OSError):  # A full disk costs the cache, not the job.
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
                file.write(hashlib.sha256(payload).digest() + payload)
            Path(file.name).replace(folder / self._file_name(sig, cres.codegen))

    def _file_name(self, sig: Any, codegen: Any) -> str:
        function = self._function
        toolchain = (sys.version, numba.__version__, numba.config.BOUNDSCHECK)
        place = (function.__module__, function.__qualname__, function.__code__.co_firstlineno)
        fields = [getattr(argument, "fields", "") for argument in sig]
        key = (toolchain, codegen.magic_tuple(), self._source, place, sig, fields)
        return f"{function.__name__}-{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}"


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
def _announce_compiling() -> None:
    folder = _kernel_folder()
    kept = f"They are kept in {folder}." if folder else "Set STS_CACHE_DIR to keep them."
    print(
        f"sts: compiling kernels for this CPU, which takes up to a minute. {kept}", file=sys.stderr
    )
