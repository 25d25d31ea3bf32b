"""A learner that gives the chances of three verdicts, and a graded likeness, as one score."""

import importlib
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.learners.learner import Fitted, Predictor
from sts_lib.models.learners.network import RELU, Layer, Network

SAME, NEARLY, DIFFERENT = 5.0, 4.0, 3.0
"""These labels stand for the verdicts. A label between two of them is a mix of the two."""
VERDICTS = 3
"""The network's outputs are the verdicts' logits, and then the likeness."""


@dataclass(frozen=True)
class Verdicts:
    """The score is (1 − s)·(5·P(same) + nearly·P(nearly) + P(different)·min(g, 3)) + s·g.

    g is the likeness from 0 to 5, and s its `likeness_share`. It is fitted with PyTorch.
    """

    hidden: int = 64
    epochs: float = 4
    rate: float = 0.005
    noise: float = 0.4
    """The deviation of the Gaussian noise that is added to the standardised features."""
    nearly: float = 4.5
    likeness_share: float = 0.4

    def __post_init__(self) -> None:
        if not 0 < self.hidden <= 4096 or min(self.epochs, self.rate) <= 0 or self.noise < 0:
            raise StsError(
                "hidden must be 1 to 4096, epochs and rate over 0, and noise at least 0."
            )
        if not (DIFFERENT <= self.nearly <= SAME and 0 <= self.likeness_share <= 1):
            raise StsError("nearly must lie from 3 to 5, and likeness_share from 0 to 1.")

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Fitted:
        training = with_torch("sts_lib.models.learners.verdicts_training")
        return Fitted(training.fit_verdicts(self, features, labels))

    def predictor(self, file: ArrayFile, width: int) -> Predictor:
        weights = file.array("weights_0", np.float32, width, self.hidden)
        hidden = Layer(weights, file.array("bias_0", np.float32, self.hidden), RELU)
        readout = file.array("weights_1", np.float32, self.hidden, VERDICTS + 1)
        network = Network([hidden], readout, file.array("bias_1", np.float32, VERDICTS + 1))
        return lambda features: self._score(network(features))

    def _score(self, outputs: np.ndarray) -> np.ndarray:
        logits, likeness = outputs[:VERDICTS], outputs[VERDICTS].clip(0, SAME)
        same, nearly, different = np.exp(logits - logits.max(axis=0))
        expected = SAME * same + self.nearly * nearly + np.minimum(likeness, DIFFERENT) * different
        verdict = expected / (same + nearly + different)
        return verdict + self.likeness_share * (likeness - verdict)


def with_torch(module: str) -> Any:
    """Import a module that fits with PyTorch, which scoring never needs."""
    if not find_spec("torch"):
        raise StsError(
            "This recipe is fitted with PyTorch. In the project's folder, run: pip install "
            "'.[distill]'. Or adapt a model with --from, which needs no PyTorch."
        )
    return importlib.import_module(module)
