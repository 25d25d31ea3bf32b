"""The C function through which Python calls a kernel."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils

from sts_lib.compiled.compiler import calls


def entry_module(context: Any, kernel: calls.Lowered, symbol: str) -> Any:
    """Write the function. It takes a tuple of arguments of checked types, and releases the GIL."""
    module = context.create_module(symbol)
    python_object = context.get_value_type(types.pyobject)
    function = ir.Function(module, ir.FunctionType(python_object, [python_object] * 3), symbol)
    builder = ir.IRBuilder(function.append_basic_block())
    python, (_, given, _) = context.get_python_api(builder), function.args
    arguments = _unboxed_items(python, kernel.signature.args, given)
    with cgutils.if_unlikely(builder, python.c_api_error()):
        builder.ret(python.get_null_object())

    exception = cgutils.alloca_once(builder, callconv.excinfo_ptr_t)
    thread = python.save_thread()
    code, result = calls.call(context, builder, kernel, exception, arguments)
    python.restore_thread(thread)

    status = context.call_conv._get_return_status(builder, code, builder.load(exception))
    with cgutils.if_unlikely(builder, status.is_error):
        python.raise_object(python.unserialize(status.excinfoptr))
        builder.ret(python.get_null_object())
    builder.ret(python.from_native_return(kernel.signature.return_type, result, None))
    return module


def _unboxed_items(python: Any, kinds: Any, items: Any) -> list[Any]:
    return [_unboxed(python, kind, python.tuple_getitem(items, k)) for k, kind in enumerate(kinds)]


def _unboxed(python: Any, kind: Any, value: Any) -> Any:
    context, builder = python.context, python.builder
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, _unboxed_items(python, kind, value))
    if isinstance(kind, types.Array):
        array = cgutils.alloca_once(builder, context.get_value_type(kind))
        python.numba_array_adaptor(value, builder.bitcast(array, python.voidptr))
        return builder.load(array)
    return python.to_native_value(kind, value).value
