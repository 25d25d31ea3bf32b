"""What a trained stage must offer: to fit itself, and to take its place in scoring."""

from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple, Protocol

import numpy as np

from sts_lib.features.feature_set import Extractors, FeatureSet
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.part import Part
from sts_lib.models.learners.learner import Learner, Predictor


class Fold(NamedTuple):
    """Some of the training pairs, and the lexicon parts through which they are seen."""

    rows: np.ndarray
    parts: Mapping[str, Part]


class Training(NamedTuple):
    """Labelled pairs that can be scored, and what the stages so far have made of them."""

    feature_set: FeatureSet
    learner: Learner
    parts: Mapping[str, Part]
    labels: np.ndarray
    weights: np.ndarray
    names: Sequence[str]
    features: np.ndarray  # a column for each of `names`; it has no rows until they are computed
    a: Sequence[str] = ()  # Only the stages that read text get these four.
    b: Sequence[str] = ()
    set_names: Sequence[str] = ()
    folds: Sequence[Fold] = ()
    arrays: Mapping[str, np.ndarray] = {}
    learner_arrays: Mapping[str, np.ndarray] = {}  # A stage may fit the learner along with itself.
    notes: tuple[str, ...] = ()  # for the model card

    def is_in(self, patterns: Sequence[str]) -> np.ndarray:
        """Say of each pair whether its set's name fits one of the patterns, as in a shell."""
        fits = {name: any(fnmatchcase(name, x) for x in patterns) for name in {*self.set_names}}
        return np.array([fits[name] for name in self.set_names], np.bool_)


class Scoring(NamedTuple):
    """The way from a lexicon to scores. Each stage wraps or replaces a step of it."""

    prepare: Callable[[Mapping[str, Part]], Extractors]
    width: int = 0  # the number of features that the model uses
    scale: Callable[[np.ndarray], np.ndarray] = np.asarray
    predict: Predictor = np.asarray


class Stage(Protocol):
    """A frozen dataclass whose fields are the keys of its table in a recipe."""

    @property
    def most_text_pairs(self) -> int:
        """The size of the sample of text that it learns from, or 0 if it needs only features."""
        return 0

    @property
    def columns(self) -> tuple[str, ...]:
        """The features that it adds to the feature set's."""
        return ()

    def check(self, feature_set: FeatureSet, learner: Learner, takes_all_features: bool) -> None:
        """Raise a `StsError` if it cannot work with the rest of its recipe."""
        return

    def fit(self, training: Training) -> Training: ...

    def apply(self, scoring: Scoring, file: ArrayFile) -> Scoring:
        """Join the way to a score, with the arrays that `fit` added."""
        ...
