"""From a fitted recipe's features to scores."""

import numpy as np

from sts_lib.models.correction import Correction
from sts_lib.models.stages.stage import Scoring
from sts_lib.models.storage import StoredModel

TOP_SCORE = 5


class Scorer:
    """It takes rows of `columns`: the model's features, then any more that its ceiling reads."""

    def __init__(self, model: StoredModel) -> None:
        self._width = len(model.features)
        self._ceiling = model.recipe.ceiling
        self._scoring = Scoring(model.recipe.features.prepare, self._width)
        for stage in model.recipe.stages:
            self._scoring = stage.apply(self._scoring, model.arrays)
        self.correction = Correction.load(model.arrays, self._width)
        self._correct = self.correction.predictor() if self.correction else None
        self.columns = model.features
        if self._ceiling:
            self.columns += ("shorter_length", *model.recipe.flags)

    def uncorrected(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the standardised features, and what the learner says of them."""
        features = self._scoring.scale(rows)
        return features, self._scoring.predict(features).clip(0, TOP_SCORE)

    def learned(self, rows: np.ndarray) -> np.ndarray:
        """Give the scores before the ceiling."""
        features, scores = self.uncorrected(rows)
        if self._correct:
            return (scores + self._correct(features, scores)).clip(0, TOP_SCORE)
        return scores

    def __call__(self, rows: np.ndarray, identical: np.ndarray) -> np.ndarray:
        scores = self.learned(rows)
        if self._ceiling:
            length, *flags = rows[:, self._width : len(self.columns)].T
            scores = self._ceiling.apply(scores, np.maximum.reduce(flags), length)
        scores[identical] = TOP_SCORE
        return scores
