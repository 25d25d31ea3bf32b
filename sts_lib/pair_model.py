"""What a job may ask of a model, whatever its kind."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa

from sts_lib.errors import StsError

ASKED, TRUNCATED = "asked", "truncated"
MARKS = (TRUNCATED, ASKED)
"""Details that say how a pair was scored. A model that has one gives it with every score."""

_NO_VECTORS = "has no sentence vectors, so it cannot embed or mine. Use softalign-3 or an encoder."
LACKING = {
    **dict.fromkeys(("embed", "mine", "dedup"), _NO_VECTORS),
    "explain": "cannot say why a pair has its score. Explain it with softalign-3.",
    "save": "was not trained by sts, so it cannot be saved or adapted. Use softalign-3.",
}
"""What is said of a model that has no method of this name."""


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
        """A row a pair, in the columns of `annotation_schema(details_given(self, details))`."""
        ...


@runtime_checkable
class Embedder(PairModel, Protocol):
    """A model that can also shortlist pairs, which mining needs."""

    def embed(self, texts: Any, *, threads: int = 1) -> np.ndarray:
        """A unit float32 row a text, or zeros for one that has a problem."""
        ...

    def least_cosine(self, score: float) -> float:
        """The cosine that nearly all pairs with at least this score exceed."""
        ...


def name_in(signature: str) -> str:
    return signature.rpartition(":")[0]


def name_of(model: PairModel) -> str:
    return name_in(model.signature)


def lacks(model: PairModel, method: str) -> str:
    return f"{name_of(model)} {LACKING[method]}"


def require(model: PairModel, method: str) -> Any:
    """The model, if it has this method."""
    if not hasattr(model, method):
        raise StsError(lacks(model, method))
    return model


def details_given(model: PairModel, details: bool) -> tuple[str, ...]:
    """Those that `annotate(a, b, details=details)` gives."""
    return tuple(name for name in model.details if details or name in MARKS)


def is_flag(detail: str) -> bool:
    return detail.endswith("_conflict")


def flags_among(details: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(is_flag, details))


def annotation_schema(details: Sequence[str] = ()) -> pa.Schema:
    columns = [(x, pa.bool_() if is_flag(x) or x in MARKS else pa.float32()) for x in details]
    return pa.schema([("score", pa.float32()), ("problem", pa.string()), *columns])
