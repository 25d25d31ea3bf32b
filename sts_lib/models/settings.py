"""A recipe's TOML tables as frozen dataclasses, with every key and type checked."""

import dataclasses
import math
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from sts_lib.errors import StsError

T = TypeVar("T")
_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def read_settings(cls: type[T], table: Any, where: str) -> T:
    _require(isinstance(table, dict), where, "a table", table)
    types = get_type_hints(cls)
    fields = dataclasses.fields(cls)  # type: ignore[arg-type]
    known = [field.name for field in fields]
    if unknown := [key for key in table if key not in known]:
        raise StsError(f"[{where}] has no key {unknown[0]!r}. Its keys are: {', '.join(known)}.")
    for field in fields:
        if (
            field.name not in table
            and field.default is field.default_factory is dataclasses.MISSING
        ):
            raise StsError(f"[{where}] needs the key {field.name!r}.")
    return cls(
        **{key: read_value(types[key], value, f"{where}.{key}") for key, value in table.items()}
    )


def read_choice(registry: Mapping[str, type[T]], table: Any, where: str, key: str) -> T:
    """The settings of the class that the table's `key` names."""
    _require(isinstance(table, dict), where, "a table", table)
    name = table.get(key)
    _require(name in list(registry), f"{where}.{key}", f"one of {', '.join(registry)}", name)
    return read_settings(registry[name], {k: v for k, v in table.items() if k != key}, where)


def read_value(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return read_value(next(each for each in arguments if each is not NoneType), value, where)
    if dataclasses.is_dataclass(kind):
        return read_settings(kind, value, where)  # type: ignore[arg-type]
    if origin is Literal:
        _require(value in arguments, where, f"one of {', '.join(arguments)}", value)
    elif origin is tuple:
        _require(isinstance(value, list), where, "a list", value)
        return tuple(read_value(arguments[0], item, where) for item in value)
    elif origin is dict:
        _require(isinstance(value, dict), where, "a table", value)
        return {
            key: read_value(arguments[1], item, f"{where}.{key}") for key, item in value.items()
        }
    elif kind is float:
        _require(type(value) in (int, float) and math.isfinite(value), where, "a number", value)
        return float(value)
    else:
        _require(type(value) is kind, where, _TYPE_NAMES[kind], value)
    return value


def _require(holds: bool, where: str, wanted: str, found: Any) -> None:
    if not holds:
        raise StsError(f"{where} must be {wanted}, not {found!r}.")
