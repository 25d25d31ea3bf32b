"""numba's typing and target contexts, made to remember their answers.

numba searches all overloads of `+` anew for each sum that it meets, in each round of inference.
"""

import copy
import functools
from typing import Any

from numba import types
from numba.core import callconv, cpu, typing
from numba.core.registry import cpu_target

from sts_lib.compiled.compiler import scalars


def without_literals(kinds: Any) -> tuple[Any, ...]:
    """numba gives each constant number a type of its own. LLVM folds constants anyway."""
    return tuple(k if isinstance(k, types.StringLiteral) else types.unliteral(k) for k in kinds)


def codes(kinds: Any) -> tuple[int, ...]:
    """Make a key for some types. Hashing a type itself walks all the types that it holds."""
    return tuple(kind._code for kind in kinds)


class _TypingContext(typing.Context):
    answers: dict[Any, Any]

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        resolve = super().resolve_function_type
        if keywords or not all(isinstance(kind, types.Type) for kind in arguments):
            return resolve(function, arguments, keywords)
        if getattr(function, "__module__", None) == "_operator" and scalars.are_numbers(arguments):
            arguments = without_literals(arguments)
        key = (function, codes(arguments))
        if self.answers.get(key) is None:
            short = scalars.signature_of(self, function, arguments)
            self.answers[key] = short or resolve(function, arguments, keywords)
        return self.answers[key]

    def resolve_setitem(self, *kinds: Any) -> Any:
        return self._remembered(("setitem", codes(kinds)), super().resolve_setitem, *kinds)

    def resolve_static_getitem(self, value: Any, index: Any) -> Any:
        key = ("static_getitem", value._code, repr(index))
        return self._remembered(key, super().resolve_static_getitem, value, index)

    def resolve_getattr(self, kind: Any, name: str) -> Any:
        return self._remembered((kind._code, name), super().resolve_getattr, kind, name)

    def _remembered(self, key: Any, resolve: Any, *arguments: Any) -> Any:
        if key not in self.answers:
            self.answers[key] = resolve(*arguments)
        return self.answers[key]


class _TargetContext(cpu.CPUContext):
    answers: dict[Any, Any]

    def refresh(self) -> None:
        """numba calls this at each failed search. Only intrinsics can be new by then."""
        for registry in self._registries:
            self.install_registry(registry)

    def get_value_type(self, kind: Any) -> Any:
        if kind._code not in self.answers:
            self.answers[kind._code] = super().get_value_type(kind)
        return self.answers[kind._code]

    def cast(self, builder: Any, value: Any, source: Any, target: Any) -> Any:
        return value if source is target else super().cast(builder, value, source, target)


@functools.cache
def remembering_context() -> Any:
    """Make a target context whose `typing_context` remembers too."""
    target = _copy_as(_TargetContext, cpu_target.target_context)
    target.typing_context = _copy_as(_TypingContext, cpu_target.typing_context)
    target.enable_nrt = False
    target.error_model = callconv.create_error_model("numpy", target)
    return target


def _copy_as(subclass: type, context: Any) -> Any:
    """Make a copy that shares numba's tables, and leaves other users of numba as they were."""
    remembering = copy.copy(context)
    remembering.__class__, remembering.answers = subclass, {}
    return remembering
