"""Compiled kernels on disk.

numba's own cache fails in a zip or a read-only folder, has no lock on its index, and misses a
change in a function that a kernel calls. Here a kernel is one file, written atomically, and named
by a hash of all the code and constants that it reaches.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult


def cache_folder() -> Path:
    """Where sts keeps what it can make again: `STS_CACHE_DIR`, or the user's cache folder."""
    return Path(os.environ.get("STS_CACHE_DIR") or platformdirs.user_cache_dir("sts"))


class KernelCache(NullCache):
    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        target_context.refresh()
        if folder := _kernel_folder():
            with contextlib.suppress(OSError):
                stored = (folder / self._file_name(sig, target_context.codegen())).read_bytes()
                checksum, payload = stored[:32], stored[32:]
                if checksum == hashlib.sha256(payload).digest():
                    return CompileResult._rebuild(target_context, *pickle.loads(payload))
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, cres: CompileResult) -> None:
        folder = _kernel_folder()
        if folder is None or cres.library.has_dynamic_globals:
            return
        payload = serialize.dumps(cres._reduce())
        with contextlib.suppress(OSError):  # A full disk costs the cache, not the job.
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
                file.write(hashlib.sha256(payload).digest() + payload)
            Path(file.name).replace(folder / self._file_name(sig, cres.codegen))

    def _file_name(self, sig: Any, codegen: Any) -> str:
        digest = hashlib.sha256()
        toolchain = (sys.version, numba.__version__, numba.config.BOUNDSCHECK)
        arguments = [getattr(argument, "fields", "") for argument in sig]
        for fact in (
            toolchain,
            codegen.magic_tuple(),
            sig,
            arguments,
            *_facts(self._function, set()),
        ):
            digest.update(repr(fact).encode())
        return f"{self._function.__name__}-{digest.hexdigest()[:32]}"


def _facts(value: Any, seen: set[Any]) -> Iterator[Any]:
    """Everything about a function, and the globals that it reaches, that shapes compiled code."""
    options = getattr(value, "targetoptions", None)
    value = getattr(value, "py_func", None) or getattr(value, "_defn", value)
    if isinstance(value, FunctionType) and value not in seen:
        seen.add(value)
        yield options
        for code in _code_objects(value.__code__):
            yield code.co_code, code.co_names
            yield [constant for constant in code.co_consts if not isinstance(constant, CodeType)]
            for name in code.co_names:
                yield from _facts(value.__globals__.get(name), seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, tuple):
        for item in value:
            yield from _facts(item, seen)
    elif isinstance(value, int | float | np.generic):
        yield value
    elif isinstance(value, type):
        yield getattr(value, "_fields", None)


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


@functools.cache
def _kernel_folder() -> Path | None:
    """The first usable folder that no other user can write to, since its files are run."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    candidates = (
        lambda: cache_folder() / "kernels",
        lambda: Path(tempfile.gettempdir()) / f"sts-kernels-{user}",
    )
    for candidate in candidates:
        with contextlib.suppress(OSError):
            folder = candidate()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.lstat()
            private = os.name == "nt" or (status.st_uid == user and not status.st_mode & 0o022)
            if private and os.access(folder, os.W_OK):
                return folder
    return None


@functools.cache
def _announce_compiling() -> None:
    folder = _kernel_folder()
    kept = f"They are kept in {folder}." if folder else "Set STS_CACHE_DIR to keep them."
    print(
        f"sts: compiling kernels for this CPU, which takes up to a minute. {kept}", file=sys.stderr
    )
