"""`min`, `max`, `int` and `in` of numbers, which numba would compile from Python for each type."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from numba import types
from numba.core import cgutils, typing

_COMPARISONS = {min: operator.lt, max: operator.gt}


def are_numbers(kinds: Sequence[Any]) -> bool:
    return all(isinstance(kind, types.Number | types.Boolean) for kind in kinds)


def signature_of(typing_context: Any, function: Any, kinds: Sequence[Any]) -> Any:
    """Find the signature of a call that `apply` can make, or else give None."""
    builtin = getattr(function, "typing_key", None)
    if builtin not in (min, max, int) or not are_numbers(kinds):
        return None
    kinds = [types.unliteral(kind) for kind in kinds]
    if builtin is int and len(kinds) == 1:
        result = kinds[0] if isinstance(kinds[0], types.Integer) else types.intp
    elif builtin is not int and len(kinds) > 1:
        result = typing_context.unify_types(*kinds)
    else:
        return None
    return typing.signature(result, *[result] * len(kinds))


def apply(context: Any, builder: Any, function: Any, kind: Any, values: Sequence[Any]) -> Any:
    """The values are cast to `kind` already, which is all that `int` does."""
    best, *others = values
    for value in others:
        is_better = _compare(context, builder, _COMPARISONS[function.typing_key], kind, value, best)
        best = builder.select(is_better, value, best)
    return best


def contains(context: Any, builder: Any, kinds: Sequence[Any], items: Any, value: Any) -> Any:
    """Write `value in items`. `kinds` holds the types of the tuple and of the value."""
    items_kind, value_kind = kinds
    kind = context.typing_context.unify_types(items_kind.dtype, value_kind)
    value = context.cast(builder, value, value_kind, kind)
    matches = []
    for item in cgutils.unpack_tuple(builder, items, len(items_kind)):
        item = context.cast(builder, item, items_kind.dtype, kind)
        matches.append(_compare(context, builder, operator.eq, kind, item, value))
    return functools.reduce(builder.or_, matches)


def _compare(context: Any, builder: Any, operation: Any, kind: Any, x: Any, y: Any) -> Any:
    signature = typing.signature(types.boolean, kind, kind)
    return context.get_function(operation, signature)(builder, (x, y))
