"""From a kernel's Python to its machine code, with numba's parts in a shorter pipeline.

numba makes each function a library: optimised, turned into machine code, and then optimised again
inside each caller. Here a function becomes plain LLVM IR, and LLVM runs once, on a whole kernel.
"""
