"""Opening a network with sentence-transformers, for scoring and for the teachers alike."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from sts_lib.errors import StsError

ENCODER, CROSS_ENCODER, NLI = "encoder", "cross-encoder", "nli"
CLASSES = {ENCODER: "SentenceTransformer", CROSS_ENCODER: "CrossEncoder", NLI: "CrossEncoder"}
"""The library's class for each kind of transformer."""


def split_name(model: object) -> tuple[str | None, str]:
    """A transformer's kind, and its name or folder. Any other model has no kind."""
    kind, colon, place = model.partition(":") if isinstance(model, str) else ("", "", "")
    return (kind, place) if colon and kind in CLASSES else (None, "")


def require_library() -> None:
    if not find_spec("sentence_transformers"):
        raise StsError(
            "A transformer needs PyTorch and sentence-transformers. In the project's folder, run: "
            "pip install '.[transformers]'. On Spark, the executors need them too."
        )


def open_network(kind: str, name: str, **options: Any) -> Any:
    """By its name on huggingface.co, or by its folder. Code that comes with it is never run."""
    require_library()
    try:
        opener = getattr(importlib.import_module("sentence_transformers"), CLASSES[kind])
        with _no_progress_bars():
            return opener(name, trust_remote_code=False, **options)
    except MemoryError:
        raise
    except Exception as error:  # The libraries have no class in common for a damaged file.
        raise StsError(
            f"Cannot load the {kind} {name}: {first_line(error)}. Check it, or fetch it again."
        ) from error


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(". ")


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    bars = importlib.import_module("transformers.utils.logging")
    were_on = bars.is_progress_bar_enabled()
    bars.disable_progress_bar()
    try:
        yield
    finally:
        if were_on:
            bars.enable_progress_bar()
