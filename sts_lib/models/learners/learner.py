"""What a learner must offer to be named in a recipe."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from sts_lib.lexicon.array_file import ArrayFile

Predictor = Callable[[np.ndarray], np.ndarray]
"""From float32 rows of scaled features to one float32 each. It starts no threads."""


class Fitted(NamedTuple):
    arrays: dict[str, np.ndarray]
    notes: tuple[str, ...] = ()
    """Sentences for the model card."""


class Learner(Protocol):
    """A frozen dataclass whose fields are the keys of a recipe's `[learner]` table."""

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Fitted: ...

    def predictor(self, file: ArrayFile, width: int) -> Predictor:
        """From the arrays that `fit` made, on `width` features."""
        ...
