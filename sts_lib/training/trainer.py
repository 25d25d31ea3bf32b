"""Fitting a recipe on labelled sets, less the pairs that are excluded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sts_lib.evaluation.datasets import LabelledSet, joined
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.folder import open_part, part_files
from sts_lib.lexicon.part import Part
from sts_lib.models.recipe import Recipe
from sts_lib.models.stages.stage import Fold, Training
from sts_lib.models.storage import StoredModel
from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.training.exclusions import FEWEST_PAIRS, Exclusions


def recipe_parts(recipe: Recipe, lexicon: Path | None = None) -> dict[str, Part]:
    """Every model also names those of alignment, since the detail columns read them."""
    files, names = part_files(lexicon), recipe.features.part_names()
    return {
        name: open_part(name, files) for name in sorted(names | AlignmentFeatures().part_names())
    }


class Featurized(NamedTuple):
    """The sets' features, and what the stages that read text have fitted."""

    sets: list[MeasuredSet]
    arrays: Mapping[str, np.ndarray] = {}
    learner_arrays: Mapping[str, np.ndarray] = {}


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
        """Fit the stages that read text. A pair that is left out reaches none, and has zeros."""
        pairs = joined(sets)
        sound = Pairs.of(*text_columns(pairs.a, pairs.b)).problems == 0
        whole = MeasuredSet.of(pairs, np.where(sound, 0, np.nan)[:, None])
        usable = self.exclusions.usable(whole)
        kept = pairs.where(usable)
        training = self._training(kept.labels, self._weights(sets)[usable], np.empty(0))
        values = np.repeat(whole.values.astype(np.float32), len(training.names), axis=1)
        if len(kept) >= FEWEST_PAIRS:  # `fit` refuses fewer.
            folds = [Fold(np.arange(len(kept)), self.parts)]
            names = np.repeat([each.name for each in sets], list(map(len, sets)))[usable].tolist()
            training = training._replace(a=kept.a, b=kept.b, set_names=names, folds=folds)
            for stage in self.recipe.text_stages:
                training = stage.fit(training)
            values[usable] = _features(training, threads)
        whole, ends = replace(whole, values=values), np.cumsum(list(map(len, sets)))
        measured = [
            replace(whole.where(slice(end - len(each), end)), name=each.name)
            for each, end in zip(sets, ends, strict=True)
        ]
        return Featurized(measured, training.arrays, training.learner_arrays)

    def fit(self, featurized: Featurized) -> StoredModel:
        """Fit the stages that need only features."""
        recipe, (usable, kept, record) = self.recipe, self.exclusions.choose(featurized.sets)
        training = self._training(kept.labels, self._weights(featurized.sets)[usable], kept.values)
        arrays = {**Fingerprints.of(kept.hashes).stored(), **featurized.arrays}
        training = training._replace(arrays=arrays, learner_arrays=featurized.learner_arrays)
        for stage in recipe.stages[len(recipe.text_stages) :]:
            training = stage.fit(training)
        file = ArrayFile.of({**training.arrays, **training.learner_arrays})
        record["notes"] += training.notes
        names = tuple(training.names)
        return StoredModel(recipe, names, file, self.parts, record, recipe.rules_hash())

    def _training(self, labels: np.ndarray, weights: np.ndarray, features: np.ndarray) -> Training:
        recipe = self.recipe
        names = recipe.candidates()
        return Training(
            recipe.features, recipe.learner, self.parts, labels, weights, names, features
        )

    def _weights(self, sets: Sequence[LabelledSet | MeasuredSet]) -> np.ndarray:
        return np.repeat([self.recipe.weight_of(each.name) for each in sets], list(map(len, sets)))


def _features(training: Training, threads: int) -> np.ndarray:
    """Compute each fold's features through its own parts, unless a stage has computed them."""
    if len(training.features):
        return training.features
    a, b = text_columns(training.a, training.b)
    features = np.empty((len(a), len(training.names)), np.float32)
    for rows, parts in training.folds:
        featurize = Featurizer(training.feature_set, parts, training.names)
        features[rows] = featurize(a.take(rows), b.take(rows), threads)
    return features
