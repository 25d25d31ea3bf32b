"""Runs a feature set over columns of text."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from sts_lib.features.batches import Pool, map_slices
from sts_lib.features.feature_set import FeatureSet
from sts_lib.lexicon.part import Part
from sts_lib.text.pairs import Pairs, text_columns


class Featurizer:
    """Computes named features: one float32 row a pair, which is NaN for a pair with a problem."""

    def __init__(
        self, features: FeatureSet, parts: Mapping[str, Part], names: Sequence[str]
    ) -> None:
        self._extractors = Pool(partial(features.prepare(parts), names))
        self._features, self._parts, self.names = features, parts, names

    def __reduce__(self) -> tuple[Any, ...]:
        return Featurizer, (self._features, self._parts, self.names)

    def __call__(self, a: Any, b: Any, threads: int = 1) -> np.ndarray:
        return np.concatenate(map_slices(self.of_pairs, *text_columns(a, b), threads))

    def of_pairs(self, pairs: Pairs) -> np.ndarray:
        blocks = []
        for texts in pairs.blocks():
            with self._extractors.borrow() as extractor:
                blocks.append(extractor.extract(extractor.vocabulary.tokenize(texts)))
        return pairs.by_input_row(np.concatenate(blocks))
