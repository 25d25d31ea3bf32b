"""What adapting adds to a learner's score: a sum of bumps around some of the labelled pairs.

    c(x) = Σₖ wₖ·exp(−‖x − cₖ‖²)

x is a pair's first features and the learner's score, each times its scale. Far from every labelled
pair the correction is 0, so there the model is its parent.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.learners.svr import rbf_predictor

ADAPTED_SUFFIX = "-adapted"
"""It ends the name of a model that has a correction."""


class Correction(NamedTuple):
    scales: np.ndarray
    centres: np.ndarray
    weights: np.ndarray

    @staticmethod
    def is_in(file: ArrayFile) -> bool:
        return "correction_weights" in file.arrays

    @classmethod
    def load(cls, file: ArrayFile, width: int) -> Self | None:
        """For a model of `width` features. None if it was never adapted."""
        if not cls.is_in(file):
            return None
        scales = file.array("correction_scales", np.float32, None)
        centres = file.array("correction_centres", np.float32, None, len(scales))
        if not (0 < len(scales) <= width + 1 and len(centres)):
            file.refuse("its correction has the wrong shape")
        return cls(scales, centres, file.array("correction_weights", np.float32, len(centres)))

    def stored(self) -> dict[str, np.ndarray]:
        return {f"correction_{name}": x.astype(np.float32) for name, x in self._asdict().items()}

    def points(self, features: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Each pair's x, from its standardised features and the learner's score."""
        points = np.column_stack([features[:, : len(self.scales) - 1], scores])
        points *= self.scales
        return points

    def predictor(self) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        predict = rbf_predictor(self.centres, self.weights, 0, gamma=1)
        return lambda features, scores: predict(self.points(features, scores))
