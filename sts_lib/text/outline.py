"""A pair's word counts and its duplicate key, together."""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.text.duplicate_keys import duplicate_keys
from sts_lib.text.duplicate_keys import mixed as mixed
from sts_lib.text.pairs import Pairs
from sts_lib.text.word_counts import word_counts


class Outline(NamedTuple):
    words: np.ndarray
    keys: np.ndarray

    @classmethod
    def of(cls, pairs: Pairs) -> Self:
        return cls(word_counts(pairs), duplicate_keys(pairs))
