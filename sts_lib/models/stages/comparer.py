"""The comparer: a small network that reads each difference in its context.

It is fitted with its learner, by PyTorch, and scores in `comparer_network`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sts_lib.errors import StsError
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.alignment.passage_aligner import PassageAligner
from sts_lib.features.feature_set import Extractors, FeatureSet
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.part import Part
from sts_lib.models.learners import Learner
from sts_lib.models.learners.verdicts import Verdicts, with_torch
from sts_lib.models.stages.comparer_network import COLUMNS, ComparerWeights, ComparingAligner, gates
from sts_lib.models.stages.stage import Scoring, Stage, Training
from sts_lib.text.pairs import Pairs, text_columns


class Examples(NamedTuple):
    """These are the training pairs' passages, freed from any vocabulary."""

    pairs: np.ndarray  # by passage: the training pair that it belongs to
    features: np.ndarray
    gates: np.ndarray
    counts: np.ndarray  # by passage and side: how many of the rows below are its own
    windows: np.ndarray
    cases: np.ndarray


@dataclass(frozen=True)
class Comparer(Stage):
    common_pieces: int = 6000
    """This many of the commonest word pieces have weights of their own."""
    embeddings: str | None = None
    """The input embeddings of this encoder, of the BERT family, also describe each piece."""
    verdict_sets: tuple[str, ...] = ()
    """The labels of the sets whose names fit these patterns are verdicts, and not likenesses."""
    most_text_pairs = 400_000
    columns = COLUMNS

    def __post_init__(self) -> None:
        if self.common_pieces < 0:
            raise StsError("common_pieces must be at least 0.")

    def check(self, feature_set: FeatureSet, learner: Learner, takes_all_features: bool) -> None:
        if feature_set != AlignmentFeatures(version=3):
            raise StsError('[comparer] needs version = 3 of the feature set "alignment".')
        if not (isinstance(learner, Verdicts) and takes_all_features):
            raise StsError(
                '[comparer] is fitted with its learner, which must be "verdicts", on all the '
                "features."
            )

    def fit(self, training: Training) -> Training:
        fitting = with_torch("sts_lib.models.stages.comparer_training")
        return fitting.fit_comparer(self, training, examples_of(training))

    def apply(self, scoring: Scoring, file: ArrayFile) -> Scoring:
        def prepare(parts: Mapping[str, Part]) -> Extractors:
            weights = ComparerWeights.load(file, len(parts["vectors"].arrays["rows"]))
            return partial(ComparingAligner, scoring.prepare(parts), weights.laid_out())

        return scoring._replace(prepare=prepare)


def examples_of(training: Training) -> Examples:
    (a, b), blocks = text_columns(training.a, training.b), []
    for rows, parts in training.folds:
        aligner = training.feature_set.prepare(parts)(training.feature_set.names())
        assert isinstance(aligner, PassageAligner)
        done = 0
        for texts in Pairs.of(a.take(rows), b.take(rows)).blocks():
            passages, alignment = aligner.align_passages(aligner.vocabulary.tokenize(texts))
            per_pair, opened = np.diff(passages.offsets), gates(aligner.all_columns(alignment))
            pairs = np.repeat(rows[done : done + len(per_pair)], per_pair)
            offsets, windows, cases = aligner.contexts(alignment, opened)
            counts, features = np.diff(offsets).reshape(-1, 2), aligner.features(alignment)
            blocks.append(Examples(pairs, features, opened, counts, windows.copy(), cases.copy()))
            done += len(per_pair)
    return Examples(*map(np.concatenate, zip(*blocks, strict=True)))
