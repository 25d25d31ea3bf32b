"""The two decorators under which all compiled code is written.

Both turn numba's memory manager off. Compiled code therefore cannot allocate, and passes arrays
without counting references; its caller hands it every output and scratch array.
A computed index must not be negative. A signed integer must not overflow, for the result would
depend on the CPU: hashes are computed in `uint64`.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from sts_lib.compiled.cache import KernelCache
from sts_lib.compiled.unsigned import UnsignedIndexCompiler

_OPTIONS = {
    "nogil": True,
    "pipeline_class": UnsignedIndexCompiler,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}

int64: Any = np.int64
"""The cast that widens an array's element, so that sums and shifts of it keep one type."""
uint64: Any = np.uint64
"""The type whose arithmetic wraps round. Both operands must have it."""


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, once a batch, and keep the result on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return dispatcher


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code may call. It is inlined into its callers."""
    options = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(**options)(function)
