"""What transformers and second opinions share: each is built on a fitted model's details."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from sts_lib.arguments import checked
from sts_lib.errors import StsError
from sts_lib.leaks.in_memory import LeakMethods
from sts_lib.pair_model import LACKING, PairModel, lacks, name_in


class _NoSuchMethod(StsError, AttributeError):
    """A clear message for a user, and false for `hasattr`."""


class Composite(LeakMethods, ABC):
    """A model whose details come from another one, its `describer`."""

    name: str
    signature: str
    details: tuple[str, ...]
    describer: PairModel

    @abstractmethod
    def annotate(self, a: Any, b: Any, *, details: bool = True, threads: int = 1) -> pa.Table:
        """A row a pair: `score`, or else the `problem`; and the columns of `details`."""

    @abstractmethod
    def without_prompts(self) -> "Composite":
        """Give the model that this name stood for in releases that used no encoder's prompt."""

    @checked
    def score(self, a: Any, b: Any, *, threads: int = 1) -> np.ndarray:
        """A float32 from 0 to 5 for each pair (a[i], b[i]), or NaN where there is no score."""
        return self.annotate(a, b, details=False, threads=threads)["score"].to_numpy().copy()

    def __repr__(self) -> str:
        return f"<sts_lib.{type(self).__name__} {self.signature}>"

    if not TYPE_CHECKING:  # which would then let any misspelt attribute pass

        def __getattr__(self, name: str) -> Any:
            if name in LACKING:
                raise _NoSuchMethod(lacks(self, name))
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


def as_recorded(model: PairModel, signatures: Collection[str | None]) -> PairModel:
    """Give the model, or its earlier form if that is the one which something has recorded."""
    names = {name_in(signature) for signature in signatures if signature}
    if isinstance(model, Composite) and model.name in names and model.signature not in signatures:
        earlier = model.without_prompts()
        if earlier.signature in signatures:
            return earlier
    return model


def describer_of(model: PairModel) -> PairModel:
    """The model that gives the same details, but for the marks, and runs no transformer."""
    return describer_of(model.describer) if isinstance(model, Composite) else model
