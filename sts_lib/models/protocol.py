"""What a job may ask of a model, whatever its kind."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa


@runtime_checkable
class PairModel(Protocol):
    """Annotates two columns of text. It pickles, and threads can share it.

    A score is the same for both orders, 5 for identical texts, and independent of the batch.
    """

    @property
    def signature(self) -> str:
        """The name, and a hash of all that decides a score."""
        ...

    @property
    def details(self) -> tuple[str, ...]:
        """The names of the columns that `annotate` adds to `score` and `problem`."""
        ...

    def annotate(self, a: Any, b: Any, *, details: bool = True, threads: int = 1) -> pa.Table:
        """A row a pair, in the columns of `annotation_schema`."""
        ...


@runtime_checkable
class Embedder(PairModel, Protocol):
    """A model that can also shortlist pairs, which mining needs."""

    def embed(self, texts: Any, *, threads: int = 1) -> np.ndarray:
        """A unit float32 row a text, or zeros for one that has a problem."""
        ...


def is_flag(detail: str) -> bool:
    return detail.endswith("_conflict")


def flags_among(details: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(is_flag, details))


def annotation_schema(details: Sequence[str] = ()) -> pa.Schema:
    columns = [(name, pa.bool_() if is_flag(name) else pa.float32()) for name in details]
    return pa.schema([("score", pa.float32()), ("problem", pa.string()), *columns])
