"""One hash of a module's source, and of the source of all that it imports."""

import ast
import contextlib
import functools
import hashlib
import sys
from collections.abc import Iterator
from importlib.util import resolve_name
from typing import Any, NamedTuple

PYTHON = (sys.implementation.cache_tag, getattr(sys, "abiflags", ""))
"""Builds and patch releases of one Python share this, and so can share compiled code."""


class _Module(NamedTuple):
    version: str
    imports: tuple[str, ...] = ()


def source_hash(function: Any) -> str | None:
    """Hash all the source that a function depends on, with no path, so a copy has the same hash.

    Call this at import, as the files may later change. It gives None for a closure, whose values
    are in no source, and if some source cannot be read, as in a notebook.
    """
    return None if function.__closure__ else _module_hash(function.__module__)


@functools.cache
def _module_hash(name: str) -> str | None:
    own_packages = ("sts_lib", _package_of(name))
    versions: dict[str, str] = {}
    waiting = [name]
    while waiting:
        if (each := waiting.pop()) in versions:
            continue
        module = _read(each) if _package_of(each) in own_packages else _library(each)
        if module is None:
            return None
        versions[each] = module.version
        waiting += module.imports
    return hashlib.sha256(repr(sorted(versions.items())).encode()).hexdigest()


def _package_of(name: str) -> str:
    return name.partition(".")[0]


def _library(name: str) -> _Module | None:
    """A library that states its version is not read."""
    package = _package_of(name)
    if package in sys.stdlib_module_names:
        return _Module(str(PYTHON))
    version = vars(sys.modules[package]).get("__version__")
    return _Module(str(version)) if version else _read(name)


@functools.cache
def _read(name: str) -> _Module | None:
    module = sys.modules.get(name)
    if hasattr(module, "__path__") and getattr(module, "__file__", None) is None:
        return _Module("a folder with no __init__.py")
    try:
        source = module.__loader__.get_data(module.__file__)  # type: ignore[union-attr]
        tree = _parse_imports(source)
    except (AttributeError, OSError, SyntaxError, ValueError):
        return None
    names = _imported_names(tree, getattr(module, "__package__", None))
    imports = tuple(each for each in names if sys.modules.get(each))
    return _Module(hashlib.sha256(source).hexdigest(), imports)


def _parse_imports(source: bytes) -> ast.AST:
    """Parse a module only as far as its last import, since the rest would slow every start."""
    end = source.find(b"\n\n", max(source.rfind(b"import"), 0))
    with contextlib.suppress(SyntaxError):
        return ast.parse(source[:end] if end >= 0 else source)
    return ast.parse(source)


def _imported_names(node: ast.AST, package: str | None) -> Iterator[str]:
    """Yield what may be a module. An import inside a function binds nothing that a kernel reads."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parent = resolve_name("." * node.level + (node.module or ""), package)
        yield parent
        yield from (f"{parent}.{alias.name}" for alias in node.names)
    elif not isinstance(node, ast.FunctionDef | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imported_names(child, package)
