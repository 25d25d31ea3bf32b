"""The decorators under which all compiled code is written.

Compiled code cannot allocate, and passes arrays without counting references; its caller hands it
every output and scratch array. Arguments go by position, and have no defaults.
A computed index must not be negative. A signed integer must not overflow, for the result would
depend on the CPU: hashes are computed in `uint64`.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

KNOWN_NUMBAS = tuple(f"0.{series}." for series in range(62, 69))
"""Our own compiler is the quicker, but it uses private names, which any new series may change."""

if numba.__version__.startswith(KNOWN_NUMBAS):
    from sts_lib.compiled.compiler.dispatcher import Kernel as _kernel
    from sts_lib.compiled.compiler.functions import Function as _inline
else:
    from sts_lib.compiled.stock import inline as _inline  # type: ignore[assignment]
    from sts_lib.compiled.stock import kernel as _kernel  # type: ignore[assignment]

int64: Any = np.int64
"""This cast widens an array's element, so that sums and shifts of it keep one type."""
uint64: Any = np.uint64
"""This type's arithmetic wraps round. Both operands must have it."""


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, once a batch, and keep the result on disk."""
    return _kernel(function, vectorise=False)


def vector_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel whose loops LLVM vectorises, for long rows of numbers.

    A loop over a sentence's words is too short to gain, and compiles twice as slowly.
    """
    return _kernel(function, vectorise=True)


def inline(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code may call. It is inlined into its callers."""
    return _inline(function)
