"""One kernel and all that it calls, linked, optimised and turned into an object file."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from llvmlite import binding
from numba.core import compiler, targetconfig
from numba.core.registry import cpu_target

from sts_lib.compiled.compiler.calls import Lowered
from sts_lib.compiled.compiler.contexts import remembering_context
from sts_lib.compiled.compiler.entry import entry_module
from sts_lib.compiled.compiler.functions import Function


class MachineCode(NamedTuple):
    object_file: bytes
    holds_addresses: bool  # of this process's arrays, which numba does not copy if they are big


def compile_kernel(
    function: Function, kinds: tuple[Any, ...], symbol: str, vectorise: bool
) -> MachineCode:
    """The object file defines `symbol`, as `entry_module` describes it, and nothing else."""
    with _without_garbage_collection(), targetconfig.ConfigStack().enter(_flags()):
        cpu_target.target_context.refresh()
        context, kernel = remembering_context(), function.lowered(kinds)
        module = binding.parse_assembly(str(entry_module(context, kernel, symbol)))
    _link(module, kernel)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"
    module.verify()
    holds_addresses = any(
        each.name.startswith("numba.dynamic.globals") for each in module.global_variables
    )
    machine = context.codegen()._tm
    _optimise(module, machine, vectorise)
    return MachineCode(machine.emit_object(module), holds_addresses)


def _optimise(module: Any, machine: Any, vectorise: bool) -> None:
    options = binding.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization, options.slp_vectorization = vectorise, False
    builder = binding.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _flags() -> Any:
    """The builtins that numba compiles from Python inherit these."""
    flags = compiler.Flags()
    flags.nrt, flags.forceinline, flags.error_model = False, True, "numpy"
    return flags


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Compiling makes millions of objects, and the collector would walk them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _link(module: Any, kernel: Lowered) -> None:
    functions, libraries = [kernel], {}
    for function in functions:
        functions += [each for each in dict.fromkeys(function.callees) if each not in functions]
        libraries.update(dict.fromkeys(function.libraries))
        module.link_in(function.module, preserve=True)
    for library in libraries:
        module.link_in(library._get_module_for_linking(), preserve=True)
