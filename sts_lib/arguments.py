"""Check what a program passes to a public function, so that a wrong type gets an `StsError`."""

import functools
import inspect
from collections.abc import Callable
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin

import numpy as np

from sts_lib.errors import StsError

Function = TypeVar("Function", bound=Callable[..., Any])

_ACCEPTED = {int: Integral, float: Real, Path: PathLike, bool: Integral | np.bool_ | None}


def checked(function: Function) -> Function:
    """Check each argument by its annotation. `Any` and containers are left to the function."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def wrapper(*args: Any, **keywords: Any) -> Any:
        for name, value in (dict(zip(signature.parameters, args, strict=False)) | keywords).items():
            wanted = signature.parameters[name].annotation if name in signature.parameters else Any
            kinds = get_args(wanted) if get_origin(wanted) in (Union, UnionType) else (wanted,)
            if not any(_is_a(value, kind) for kind in kinds):
                listed = " or ".join(kind.__name__.removesuffix("Type") for kind in kinds)
                raise StsError(f"{name} takes {listed}, and not {_name(type(value))}.")
        return function(*args, **keywords)

    return cast(Function, wrapper)


def refuse_container(texts: Any, kind: Any) -> None:
    """A dict would give its keys for texts, and a set has no order by which to pair them."""
    if isinstance(texts, kind):
        raise StsError(f"Give the texts as a list, and not as a {type(texts).__name__}.")


def _is_a(value: Any, kind: Any) -> bool:
    if kind in (Any, inspect.Parameter.empty) or get_origin(kind):
        return True
    # Spark Connect has classes of its own, under the same names.
    has_its_name = _name(kind) in map(_name, type(value).__mro__)
    return has_its_name or isinstance(value, _ACCEPTED.get(kind, kind))


def _name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}.{kind.__name__}".removeprefix("builtins.")
