"""The same kernels through `numba.njit`, for a numba that our own compiler does not know.

Only numba's public names are used. Its cache is not safe to share, so it gets a new temporary
folder for each kernel and signature, and what it writes there is kept in our cache.
"""

import contextlib
import functools
import pickle
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from sts_lib.compiled.cache import announce_compiling, find_code, keep_code, key_of
from sts_lib.compiled.source_hash import source_hash

_WAIT = f"a few minutes, as sts has no quick way for numba {numba.__version__}"
_compiling = threading.Lock()


def inline(function: Callable[..., Any]) -> Any:
    @functools.wraps(function)
    def refuse(*arguments: Any) -> Any:
        raise TypeError(f"Only compiled code can call {function.__name__}.")

    return _inlined_as(refuse, function)


def kernel(function: Callable[..., Any], vectorise: bool) -> Any:
    """Make a kernel. numba vectorises every one, whatever is asked."""
    compiled_for = functools.cache(functools.partial(_compile, function, source_hash(function)))
    by_outline = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if (outline := _outline(arguments)) not in by_outline:
            with _compiling:
                by_outline[outline] = compiled_for(tuple(map(numba.typeof, arguments)))
        return by_outline[outline](*arguments)

    return _inlined_as(call, function)


def _outline(value: Any) -> Any:
    """Give all that decides a value's type, many times sooner than `numba.typeof` does."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    if isinstance(value, tuple):
        return type(value), *map(_outline, value)
    return numba.typeof(value)


def _inlined_as(name: Callable[..., Any], function: Callable[..., Any]) -> Any:
    """Make compiled code run `function` where it calls `name`."""
    options = {"forceinline": True, "error_model": "numpy"}
    overload(name, jit_options=options, strict=False)(lambda *arguments: function)
    return name


def _compile(function: Any, source: str | None, kinds: tuple[Any, ...]) -> Any:
    jit = functools.partial(numba.njit, [kinds], nogil=True, error_model="numpy")
    if source is None:
        return jit()(function)
    key = key_of(function, source, kinds)
    if not (stored := find_code(key)):
        announce_compiling(_WAIT)
    # A full disk costs the cache, not the job.
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory() as name:
        folder, files = Path(name), pickle.loads(stored) if stored else {"kernel.py": b""}
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        # numba caches beside a function's file, unless NUMBA_CACHE_DIR names another place.
        code = function.__code__.replace(co_filename=str(folder / "kernel.py"))
        moved = FunctionType(code, function.__globals__)
        moved.__qualname__ = key  # It names the machine code, which must differ between kernels.
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, ""
        try:
            compiled = jit(cache=True)(moved)
        finally:
            numba.config.CACHE_DIR = users_folder
        paths = filter(Path.is_file, folder.rglob("*"))
        written = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
        if written != files:
            keep_code(key, pickle.dumps(written))
        return compiled
    return jit()(function)
