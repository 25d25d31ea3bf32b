"""How one compiled function calls another.

A function takes a place for its result, a place for an exception, and then its arguments whole,
where numba would pass each field of each array of a tuple by itself. It returns 0 unless it raised.
"""

from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils

from sts_lib.compiled.compiler.contexts import without_literals

SUCCESS = callconv.RETCODE_OK


class FunctionType(types.Callable, types.Dummy):
    """This is what numba knows of a `@kernel` or an `@inline` function."""

    def __init__(self, function: Any) -> None:
        self.function = function
        super().__init__(f"inline({function.name} at {id(function):x})")

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            raise TypeError(f"Pass the arguments of {self.function.name} by position.")
        return self.function.signature(without_literals(arguments))

    def get_call_signatures(self) -> tuple[tuple[()], bool]:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        return self


@dataclass(frozen=True, eq=False)
class Lowered:
    """This is a function as LLVM IR, for one signature."""

    symbol: str
    signature: Any
    module: Any
    callees: tuple["Lowered", ...]
    libraries: tuple[Any, ...]  # numba's, for the builtins that it compiles from Python


def declare(context: Any, module: Any, symbol: str, signature: Any) -> Any:
    result, *arguments = map(context.get_value_type, (signature.return_type, *signature.args))
    places = [result.as_pointer(), callconv.excinfo_ptr_t.as_pointer()]
    kind = ir.FunctionType(callconv.errcode_t, places + arguments)
    return cgutils.get_or_insert_function(module, kind, symbol)


def call(
    context: Any, builder: Any, callee: Lowered, exception: Any, arguments: list[Any]
) -> tuple[Any, Any]:
    """Write a call, and return the values of its status and its result."""
    function = declare(context, builder.module, callee.symbol, callee.signature)
    result = cgutils.alloca_once(builder, function.args[0].type.pointee)
    return builder.call(function, [result, exception, *arguments]), builder.load(result)
