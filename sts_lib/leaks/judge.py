"""Deciding whether a passage is a rewording of an item, by a model's score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.pair_model import PairModel, name_of

TOP_SCORE = 5.0
OTHER_NUMBERS = 0.25
"""The same problem with other numbers gets a score this far under the model's usual threshold."""
_WITHOUT_NUMBERS = 0.5
"""It is told with its numbers made equal. Any two problems are then more alike, by about this."""
_MEASURED = {"softalign-3": 3.0, "softalign-2": 3.25, "multilingual-1": 3.25}
_UNMEASURED = 4.0
"""Any other model gets the score that means "the same", which is the cautious choice."""
_RISE = 0.6
_CONFLICT, _NEARLY_A_COPY = "number_conflict", 0.85
"""A model also sees numbers that are spelled out. In a free rewording its flag is often wrong."""
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*( [^<>]*=[^<>]*| ?/)?>")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def usual_score(model: PairModel) -> float:
    return _MEASURED.get(name_of(model), _UNMEASURED)


def raised(score: np.ndarray | float, caution: np.ndarray | float) -> np.ndarray:
    """Give the score that an item needs. Short texts, and code, are often alike by chance."""
    return np.asarray(score + (TOP_SCORE - score) * _RISE * caution, np.float32)


@dataclass(frozen=True)
class Judge:
    model: PairModel
    min_score: float

    @classmethod
    def of(cls, model: PairModel | None, min_score: float | None) -> Self | None:
        """There is none without a model. The least score is the model's own, unless it is given."""
        if model is None:
            if min_score is not None:
                raise StsError("A verbatim search scores nothing, so it takes no least score.")
            return None
        if min_score is not None and not 0 <= min_score <= TOP_SCORE:
            raise StsError(f"The least score must lie from 0 to 5, and not at {min_score:g}.")
        return cls(model, usual_score(model) if min_score is None else float(min_score))

    def scores(
        self, passages: Sequence[str], items: Sequence[str], caution: np.ndarray
    ) -> np.ndarray:
        """Give each pair's score, or NaN if it is no match."""
        usual = usual_score(self.model)
        pairs = [
            [_TAG.sub(" ", text) for text in pair] for pair in zip(passages, items, strict=True)
        ]
        differ = np.array([_have_other_numbers(*pair) for pair in pairs], bool)
        for k in np.flatnonzero(differ):
            pairs[k] = [_NUMBER.sub("1", text) for text in pairs[k]]
        asked = np.flatnonzero(~differ | (self.min_score <= usual - OTHER_NUMBERS))
        scores = np.full(len(pairs), np.nan, np.float32)
        a, b = ([pairs[k][side] for k in asked] for side in range(2))
        said = self.model.annotate(a, b, details=_CONFLICT in self.model.details)
        scores[asked] = said["score"].to_numpy()
        passed = scores >= raised(
            np.where(differ, usual + _WITHOUT_NUMBERS, self.min_score), caution
        )
        if {_CONFLICT, "overlap"} <= set(said.column_names):
            in_words = pc.and_(said[_CONFLICT], pc.greater(said["overlap"], _NEARLY_A_COPY))
            differ[asked] |= in_words.fill_null(False).to_numpy()
        scores[differ] = np.minimum(scores[differ], usual - OTHER_NUMBERS)
        return np.where(passed & (scores >= np.float32(self.min_score)), scores, np.nan)


def _have_other_numbers(a: str, b: str) -> bool:
    """Tell whether each has a number that the other lacks. One alone may be spelled out there."""
    x, y = ({float(n.replace(",", "")) for n in _NUMBER.findall(text)} for text in (a, b))
    return bool(x - y and y - x)
