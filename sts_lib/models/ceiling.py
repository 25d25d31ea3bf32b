"""Keeps a contradiction from scoring as a paraphrase.

The labelled sets have few pairs that differ by one negation or by swapped roles alone, too few for
a learner to be trusted with them, so this is a rule.
"""

from dataclasses import dataclass

import numpy as np

from sts_lib.errors import StsError


@dataclass(frozen=True)
class Ceiling:
    """With a conflict, what a score has above `knee` is multiplied by `slope`.

    That holds where the shorter text has up to `short` words, and fades out by `long`: one
    conflict says less about a long text, and is more often a false alarm.
    """

    knee: float = 3.0
    slope: float = 0.4
    short: int = 20
    long: int = 40

    def __post_init__(self) -> None:
        if not (0 <= self.knee <= 5 and 0 <= self.slope <= 1 and 0 <= self.short < self.long):
            raise StsError("A ceiling needs a knee in 0-5, a slope in 0-1, and short under long.")

    def apply(
        self, scores: np.ndarray, conflicts: np.ndarray, shorter_length: np.ndarray
    ) -> np.ndarray:
        force = conflicts * ((self.long - shorter_length) / (self.long - self.short)).clip(0, 1)
        return scores - force * (1 - self.slope) * np.maximum(scores - self.knee, 0)
