"""The Python side of a kernel: it finds machine code for the types of a call's arguments."""

import sys
import uuid
from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba import _dynfunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from sts_lib.compiled.cache import announce_compiling, find_code, keep_code, key_of
from sts_lib.compiled.compiler.functions import Function
from sts_lib.compiled.compiler.machine_code import compile_kernel
from sts_lib.compiled.source_hash import source_hash


class Kernel(CPUDispatcher):
    """numba tells the types of the arguments, and calls `compile` when they are new."""

    def __init__(self, function: Callable[..., Any], vectorise: bool) -> None:
        super().__init__(function)
        self._function, self._vectorise = Function(function), vectorise
        self._entries: dict[tuple[Any, ...], Any] = {}
        self._source = source_hash(function)

    @property
    def _numba_type_(self) -> Any:
        return self._function._numba_type_

    def __reduce__(self) -> str:
        """It pickles by its name, as a function does."""
        return str(self.__qualname__)

    def compile(self, kinds: tuple[Any, ...]) -> Any:
        with global_compiler_lock:
            if kinds not in self._entries:
                self._entries[kinds] = self._load(*self._machine_code(kinds))
                self._insert([kind._code for kind in kinds], self._entries[kinds], False)
            return self._entries[kinds]

    def _machine_code(self, kinds: tuple[Any, ...]) -> tuple[str, bytes]:
        """Return the name of its C function, and the object file."""
        if self._source is None:
            symbol = f"kernel-{uuid.uuid4().hex}"
            code = compile_kernel(self._function, kinds, symbol, self._vectorise)
            return symbol, code.object_file
        key = key_of(self.py_func, self._source, kinds)
        if stored := find_code(key):
            return key, stored
        announce_compiling("up to half a minute")
        code = compile_kernel(self._function, kinds, key, self._vectorise)
        if not code.holds_addresses:
            keep_code(key, code.object_file)
        return key, code.object_file

    def _load(self, symbol: str, object_file: bytes) -> Any:
        engine = self.targetctx.codegen()._engine._ee
        engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
        engine.finalize_object()
        address, module = engine.get_function_address(symbol), sys.modules[__name__]
        environment = _dynfunc.Environment({})
        return _dynfunc.make_function(module, self.__name__, "", address, environment, (engine,))
