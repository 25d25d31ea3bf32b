"""The decorators under which all compiled code is written.

Compiled code cannot allocate, and passes arrays without counting references; its caller hands it
every output and scratch array. Arguments go by position, and have no defaults.
A computed index must not be negative. A signed integer must not overflow, for the result would
depend on the CPU: hashes are computed in `uint64`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sts_lib.compiled.compiler.functions import Function
from sts_lib.compiled.dispatcher import Kernel

int64: Any = np.int64
"""The cast that widens an array's element, so that sums and shifts of it keep one type."""
uint64: Any = np.uint64
"""The type whose arithmetic wraps round. Both operands must have it."""


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, once a batch, and keep the result on disk."""
    return Kernel(function, vectorise=False)


def vector_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose loops LLVM vectorises, for long rows of numbers.

    A loop over a sentence's words is too short to gain, and compiles twice as slowly.
    """
    return Kernel(function, vectorise=True)


def inline(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code may call. It is inlined into its callers."""
    return Function(function)
