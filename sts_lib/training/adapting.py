"""Adapting a fitted model to a user's labels, by a correction that is added to its score.

The correction is the mean of a Gaussian process on the model's errors, with a prior of 0, through
a few centres (the Nyström approximation). All that the parent has stays as it is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import LabelledSet
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.correction import ADAPTED_SUFFIX, Correction
from sts_lib.models.fitted_features import FittedFeatures
from sts_lib.models.learners.least_squares import BLOCK_ROWS
from sts_lib.models.recipe import Recipe
from sts_lib.models.sampling import sample_rows
from sts_lib.models.scorer import Scorer
from sts_lib.models.storage import StoredModel
from sts_lib.training.exclusions import Exclusions

LEAST_AGREEMENT = 0.3
"""Labels whose r with the scores is lower are taken to have this, which bounds their stretch."""
WIDENINGS = (1, 4, 16, 64)
JITTER = 1e-4
"""Keeps the weights of centres that nearly coincide small enough for float32."""


@dataclass(frozen=True)
class Settings:
    """`benchmarks.adapting --half choose` compares others."""

    variance: float = 0.4
    """The prior's, in points of score squared: how far the correction is expected to go."""
    clear_gain: float = 0.2
    """The prior is widened while that takes this share off the cross-validated error."""
    gamma: float = 0.5
    """The kernel is exp(−gamma·d − score_gamma·(s − s′)²), where d is the mean squared difference
    of two pairs' standardised features, and s and s′ are the learner's scores."""
    score_gamma: float = 0.25
    centres: int = 128


@dataclass(frozen=True)
class Adapter:
    parent: StoredModel
    excluded: Sequence[LabelledSet] = ()
    hold_out: float = 0
    settings: Settings = field(default_factory=Settings)

    @cached_property
    def exclusions(self) -> Exclusions:
        return Exclusions(self.excluded, self.hold_out)

    def featurizer(self) -> Featurizer:
        """It gives the columns that `fit` takes."""
        features = FittedFeatures(self.parent.recipe, self.parent.arrays)
        return Featurizer(features, self.parent.parts, Scorer(self.parent).columns)

    def train(self, sets: Sequence[LabelledSet], threads: int = 1) -> StoredModel:
        featurize = self.featurizer()
        return self.fit([MeasuredSet.of(each, featurize(each.a, each.b, threads)) for each in sets])

    def fit(self, sets: Sequence[MeasuredSet]) -> StoredModel:
        parent, (_, pairs, training) = self.parent, self.exclusions.choose(sets)
        seen = Fingerprints.load(parent.arrays).union(Fingerprints.of(pairs.hashes))
        arrays = parent.arrays.arrays | seen.stored() | self._correction(pairs).stored()
        name = parent.recipe.name.removesuffix(ADAPTED_SUFFIX) + ADAPTED_SUFFIX
        return replace(
            parent,
            recipe=Recipe.from_table(parent.recipe.table | {"name": name}),
            arrays=ArrayFile.of(arrays),
            training=training | {"parent": {"signature": parent.signature, **parent.training}},
            rules=parent.recipe.rules_hash(),
        )

    def _correction(self, pairs: MeasuredSet) -> Correction:
        """With the parent's own, if that was adapted too."""
        scorer = Scorer(self.parent)
        scores = scorer(pairs.values, np.zeros(len(pairs), np.bool_))
        errors = on_scale_of(scores, pairs.labels) - scores
        earlier = scorer.correction or self._no_correction()
        points = earlier.points(*scorer.uncorrected(pairs.values))
        centres = points[sample_rows(len(points), self.settings.centres)]
        weights = np.concatenate(
            [earlier.weights, _weights(points, errors, centres, self.settings)]
        )
        return Correction(earlier.scales, np.vstack([earlier.centres, centres]), weights)

    def _no_correction(self) -> Correction:
        """It reads the feature set's own columns, and not those that stages add after them."""
        width = len({*self.parent.features} & {*self.parent.recipe.features.names()})
        gammas = [*[self.settings.gamma / width] * width, self.settings.score_gamma]
        return Correction(np.sqrt(gammas, dtype=np.float32), np.empty((0, width + 1)), np.empty(0))


def on_scale_of(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The labels, through the inverse of the line that predicts them from the scores.

    What is left to learn then has no mean and no slope, so the scores keep their meaning. Labels
    with the scores' own spread would instead pull every score toward the middle.
    """
    if np.ptp(scores) == 0:
        raise StsError("The model gives all these pairs one score. Label more varied pairs.")
    agreement = np.corrcoef(scores, labels)[0, 1]
    if agreement < -3 / math.sqrt(len(labels)):
        raise StsError(
            f"The labels fall as the model's scores rise (r = {agreement:.2f}). If a low label "
            "means alike, name the high end first: --scale 1 0, say."
        )
    standardised = (labels - labels.mean()) / labels.std()
    return scores.mean() + scores.std() * standardised / max(agreement, LEAST_AGREEMENT)


def _weights(
    points: np.ndarray, errors: np.ndarray, centres: np.ndarray, settings: Settings
) -> np.ndarray:
    """Labels that follow a clear rule get a wider prior, by generalised cross-validation."""
    gram, moments = np.zeros((len(centres), len(centres))), np.zeros(len(centres))
    for start in range(0, len(points), BLOCK_ROWS):
        basis = _kernel(points[start : start + BLOCK_ROWS], centres)
        gram += basis.T @ basis
        moments += errors[start : start + BLOCK_ROWS] @ basis
    penalty = errors.var() / settings.variance * _kernel(centres, centres)
    gain = max(settings.clear_gain, 10 / len(errors))  # Few pairs gain more by chance.
    best, to_beat = np.zeros(len(centres)), math.inf
    for widening in WIDENINGS:
        inverse = np.linalg.inv(gram + penalty / widening + JITTER * np.eye(len(centres)))
        weights, freedom = inverse @ moments, np.sum(inverse * gram)
        squares = errors @ errors - 2 * weights @ moments + weights @ gram @ weights
        if not (validated := squares / (len(errors) - freedom) ** 2) < to_beat:
            break
        best, to_beat = weights, (1 - gain) * validated
    return best


def _kernel(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.exp(-cdist(points, centres, "sqeuclidean"))
