"""Says what a feature set must offer to be named in a recipe."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from sts_lib.lexicon.part import Part
from sts_lib.text.vocabulary import Tokens, Vocabulary


class Extractor(Protocol):
    """Computes features for one thread, and remembers the words that it has met."""

    vocabulary: Vocabulary

    def extract(self, tokens: Tokens) -> np.ndarray:
        """Return one float32 row a pair, from tokens of its own vocabulary."""
        ...


class Extractors(Protocol):
    """This is a feature set joined to a lexicon. Threads share it."""

    def __call__(self, names: Sequence[str]) -> Extractor: ...


class FeatureSet(Protocol):
    """This is a frozen dataclass whose fields are the keys of a recipe's `[features]` table.

    It may also have `rules()`: its version and its tables as plain data, which signatures cover.
    """

    def names(self) -> tuple[str, ...]:
        """List every feature that it can compute."""
        ...

    def part_names(self) -> set[str]:
        """Name the lexicon parts that it reads."""
        ...

    def prepare(self, parts: Mapping[str, Part]) -> Extractors: ...
