"""A Python function on its way to LLVM IR: read once, then typed and lowered for each signature."""

import inspect
import itertools
from collections.abc import Callable
from functools import cached_property
from typing import Any

from llvmlite import binding
from numba.core import bytecode, funcdesc, interpreter, ir_utils, ssa, typed_passes, typing
from numba.core.rewrites import static_binop, static_getitem, static_raise

from sts_lib.compiled.compiler.calls import FunctionType, Lowered
from sts_lib.compiled.compiler.contexts import codes, remembering_context
from sts_lib.compiled.compiler.lowering import Lowering

_REWRITES = (
    static_getitem.RewriteConstGetitems,
    static_getitem.RewriteConstSetitems,
    static_binop.DetectStaticBinops,
    static_raise.RewriteConstRaises,
)
_numbers = itertools.count()


class Function:
    """`@inline` makes one of these. Only compiled code can call it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name, self.__doc__, self._function = function.__name__, function.__doc__, function
        self._typed: dict[tuple[int, ...], Any] = {}
        self._lowered: dict[tuple[int, ...], Lowered] = {}

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"Only compiled code can call {self.name}.")

    @cached_property
    def _numba_type_(self) -> FunctionType:
        return FunctionType(self)

    def signature(self, kinds: tuple[Any, ...]) -> Any:
        """Inference also asks for types that it later widens, so this lowers nothing."""
        return typing.signature(self._types(kinds).return_type, *kinds)

    def lowered(self, kinds: tuple[Any, ...]) -> Lowered:
        if (key := codes(kinds)) not in self._lowered:
            self._lowered[key] = self._lower(kinds)
        return self._lowered[key]

    @cached_property
    def _statements(self) -> Any:
        """Read numba's IR, in SSA form. Signatures share it, since nothing later changes it."""
        identity = bytecode.FunctionIdentity.from_function(self._function)
        statements = interpreter.Interpreter(identity).interpret(bytecode.ByteCode(identity))
        for rewrite in (each(None) for each in _REWRITES):
            for label, block in statements.blocks.items():
                if rewrite.match(statements, block, None, None):
                    statements.blocks[label] = rewrite.apply()
        statements = ssa.reconstruct_ssa(statements)
        statements._definitions = ir_utils.build_definitions(statements.blocks)
        return statements

    def _types(self, kinds: tuple[Any, ...]) -> Any:
        if (key := codes(kinds)) not in self._typed:
            inspect.signature(self._function).bind(*kinds)
            context = remembering_context()
            self._typed[key] = typed_passes.type_inference_stage(
                context.typing_context, context, self._statements, kinds, None
            )
        return self._typed[key]

    def _lower(self, kinds: tuple[Any, ...]) -> Lowered:
        context, typed, library = remembering_context(), self._types(kinds), Library()
        symbol, signature = f"{self.name}.{next(_numbers)}", self.signature(kinds)
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            self._statements,
            typed.typemap,
            typed.return_type,
            typed.calltypes,
            mangler=lambda *_, **__: symbol,
            inline=True,
            noalias=False,
            abi_tags=(),
        )
        with context.push_code_library(library):
            lowering = Lowering(context, library, description, self._statements)
            lowering.write(symbol, signature)
        module = binding.parse_assembly(str(lowering.module))
        return Lowered(symbol, signature, module, tuple(lowering.callees), tuple(library.linked))


class Library:
    """This stands in for as much of numba's `CodeLibrary` as lowering asks for."""

    def __init__(self) -> None:
        self.linked: list[Any] = []

    def create_ir_module(self, name: str) -> Any:
        return remembering_context().create_module(name)

    def add_linking_library(self, library: Any) -> None:
        self.linked.append(library)
