"""Fitting a recipe on labelled sets, less the pairs that are excluded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sts_lib.evaluation.datasets import LabelledSet, joined
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.lexicon.part import Part
from sts_lib.models.recipe import Recipe
from sts_lib.models.storage import StoredModel
from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.training.exclusions import Exclusions
from sts_lib.training.fitting import TrainingPairs, cross_fitted_features, fit


class Featurized(NamedTuple):
    sets: list[MeasuredSet]
    arrays: dict[str, np.ndarray]
    """Those of the recipe's tuning and reader, if it has them."""
    learner: Mapping[str, np.ndarray] = {}
    """Its arrays, if it was fitted with the reader, on all of these pairs."""


@dataclass(frozen=True)
class Trainer:
    recipe: Recipe
    parts: Mapping[str, Part]
    excluded: Sequence[LabelledSet] = ()
    hold_out: float = 0

    @cached_property
    def exclusions(self) -> Exclusions:
        return Exclusions(self.excluded, self.hold_out)

    def train(self, sets: Sequence[LabelledSet], threads: int = 1) -> StoredModel:
        return self.fit(self.featurize(sets, threads))

    def featurize(self, sets: Sequence[LabelledSet], threads: int = 1) -> Featurized:
        """From text in memory. A pair that is left out never reaches the tuning, and has zeros."""
        pairs = joined(sets)
        sound = Pairs.of(*text_columns(pairs.a, pairs.b)).problems == 0
        whole = MeasuredSet.of(pairs, np.where(sound, 0, np.nan)[:, None])
        usable = self.exclusions.usable(whole)
        kept = pairs.where(usable)
        training = TrainingPairs(kept.a, kept.b, kept.labels, self._weights(sets)[usable])
        features, arrays, learner = cross_fitted_features(
            self.recipe, self.parts, training, threads
        )
        values = np.repeat(whole.values.astype(np.float32), features.shape[1], axis=1)
        values[usable] = features
        whole, ends = replace(whole, values=values), np.cumsum(list(map(len, sets)))
        measured = [
            replace(whole.where(slice(end - len(each), end)), name=each.name)
            for each, end in zip(sets, ends, strict=True)
        ]
        return Featurized(measured, arrays, learner)

    def fit(self, featurized: Featurized) -> StoredModel:
        usable, kept, training = self.exclusions.choose(featurized.sets)
        arrays = Fingerprints.of(kept.hashes).stored() | featurized.arrays
        weights = self._weights(featurized.sets)[usable]
        return fit(
            self.recipe,
            self.parts,
            kept.values,
            kept.labels,
            training,
            arrays,
            weights,
            featurized.learner,
        )

    def _weights(self, sets: Sequence[LabelledSet | MeasuredSet]) -> np.ndarray:
        return np.repeat([self.recipe.weight_of(each.name) for each in sets], list(map(len, sets)))
