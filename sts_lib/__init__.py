"""Semantic textual similarity, from 0 to 5, for pairs of English sentences."""

import importlib
from typing import TYPE_CHECKING, Any

from sts_lib.errors import StsError

if TYPE_CHECKING:
    from sts_lib.models import Model, load

__all__ = ["Model", "StsError", "load"]


def __getattr__(name: str) -> Any:
    """The models, and numba with them, are imported on first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("sts_lib.models"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
