"""The last stage of every model: select the features, scale them, and give them to a learner."""

from dataclasses import dataclass

import numpy as np

from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.learners import Learner
from sts_lib.models.sampling import repeated_by_weight
from sts_lib.models.stages.scaling import Scaling
from sts_lib.models.stages.selection import Selection
from sts_lib.models.stages.stage import Scoring, Stage, Training


@dataclass(frozen=True)
class Learning(Stage):
    selection: Selection
    learner: Learner

    def fit(self, training: Training) -> Training:
        if training.learner_arrays:
            return training
        features, labels, weights = training.features, training.labels, training.weights
        if np.ptp(weights) > 0:
            rows = repeated_by_weight(weights, len(weights))  # This works for any learner.
            features, labels = features[rows], labels[rows]
        selected = self.selection.select(training.names, features, labels)
        features = features[:, [training.names.index(name) for name in selected]]
        scaling = Scaling.fit(features)
        arrays, notes = self.learner.fit(scaling.apply(features), labels)
        arrays = scaling.stored() | arrays
        return training._replace(names=selected, learner_arrays=arrays, notes=notes)

    def apply(self, scoring: Scoring, file: ArrayFile) -> Scoring:
        scaling = Scaling.load(file, scoring.width)
        predict = self.learner.predictor(file, scoring.width)
        return scoring._replace(scale=scaling.apply, predict=predict)
