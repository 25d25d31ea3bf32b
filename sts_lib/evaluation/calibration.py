"""The lowest threshold whose precision a labelled sample can vouch for.

At a fixed threshold, the good pairs among the sample's n kept ones are binomial, so an exact test
can refute "the corpus's precision there is under the target". Trying every threshold at the full
risk would break the promise. This is the fallback procedure for a fixed sequence of tests: going
down from the top, each threshold in STARTS brings its share of the risk.
A test that passes hands its risk on to the next threshold, and one that fails loses it. The chance
that any false claim passes is then at most the risk, however the precision rises and falls.
"""

import json
import math
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import betainc, betaincinv

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import require_version

VERSION = 1
THRESHOLDS = np.arange(500, -1, -1)
"""In hundredths."""
STARTS = dict.fromkeys((475, 450, 425, 400, 350, 300), 0.16) | dict.fromkeys(
    (250, 200, 100, 0), 0.01
)
"""Each with its share of the risk. The low ones serve a corpus in which few pairs score high."""
MOST_LABELS = 100_000


@dataclass(frozen=True)
class Calibration:
    """With this confidence, the pairs that reach the threshold have at least this precision."""

    model: str
    translate: str | None
    threshold: float
    precision: float
    confidence: float
    pairs: int
    good: int
    kept: int
    good_kept: int

    def to_json(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def from_json(cls, name: str, content: bytes) -> Self:
        try:
            stored = json.loads(content)
            require_version(name, stored["version"], VERSION)
            for field in fields(cls):
                kind: Any = int | float if field.type is float else field.type
                if not isinstance(stored[field.name], kind):
                    raise TypeError(f"{field.name} is {stored[field.name]!r}")
            return cls(**{field.name: stored[field.name] for field in fields(cls)})
        except StsError:
            raise
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise StsError(
                f"{name} is not a calibration ({error}). Make one with `sts calibrate -o`."
            ) from error

    def __str__(self) -> str:
        low, high = _interval(self.good_kept, self.good, self.confidence)
        return (
            f"Threshold {self.threshold:.2f}\n"
            f"Precision: at least {percent(self.precision)}, with {percent(self.confidence)} "
            f"confidence. In the sample, {self.good_kept:,} of the {self.kept:,} pairs that it "
            "keeps are good.\n"
            f"Recall: about {self.good_kept / self.good:.0%} ({low:.0%} to {high:.0%}). It keeps "
            f"{self.good_kept:,} of the {self.good:,} good pairs among {self.pairs:,}."
        )


class KeptByThreshold:
    """By threshold, from the top down: the pairs that reach it, and the good ones among them."""

    def __init__(self, scores: np.ndarray, good: np.ndarray) -> None:
        bounds = (THRESHOLDS / 100).astype(np.float32)  # as `sts filter` compares them
        self.kept, self.good_kept = (
            len(among) - np.searchsorted(np.sort(among), bounds) for among in (scores, scores[good])
        )
        self.pairs, self.good = len(scores), int(np.count_nonzero(good))

    def lowest_passing(self, precision: float, confidence: float) -> int | None:
        """The threshold's index."""
        chances = _chances(self.good_kept, self.kept, precision)
        lowest, risk = None, 0.0
        for index, threshold in enumerate(THRESHOLDS.tolist()):
            risk += (1 - confidence) * STARTS.get(threshold, 0)
            if risk and chances[index] <= risk:
                lowest = index
                if self.kept[index] == self.pairs:  # The sample says nothing of lower scores.
                    break
            else:
                risk = 0.0
        return lowest

    def at_starts(self, confidence: float) -> list["Start"]:
        return [
            Start(threshold / 100, int(self.kept[i]), int(self.good_kept[i]), (1 - confidence) * x)
            for threshold, x in STARTS.items()
            for i in np.flatnonzero(threshold == THRESHOLDS)
        ]

    def best_precision(self, confidence: float) -> float:
        """The most that any threshold can be promised."""
        return max(start.promise for start in self.at_starts(confidence))

    def labels_needed(self, precision: float, confidence: float) -> int | None:
        """The size at which a sample with the same shares would pass, if one does."""
        sizes = np.geomspace(self.pairs, max(MOST_LABELS, self.pairs), 1000)
        growth, passes = sizes / self.pairs, np.zeros(len(sizes), np.bool_)
        for _, kept, good_kept, risk in self.at_starts(confidence):
            passes |= _chances(growth * good_kept, growth * kept, precision) <= risk
        return math.ceil(sizes[passes][0]) if passes.any() else None


class Start(NamedTuple):
    """What a sample has at one of STARTS."""

    threshold: float
    kept: int
    good_kept: int
    risk: float

    @property
    def promise(self) -> float:
        """The precision that it can vouch for, rounded down to a whole percent."""
        return math.floor(100 * _lower_bound(self.good_kept, self.kept, self.risk)) / 100


def fewest_good_pairs(precision: float, confidence: float) -> int:
    """How many kept pairs it takes to vouch for a precision, if all of them are good."""
    return math.ceil(math.log((1 - confidence) * max(STARTS.values()), precision))


def _chances(hits: np.ndarray, trials: np.ndarray, share: float) -> np.ndarray:
    """The binomial chance of at least so many hits. The counts need not be whole."""
    return np.where(hits > 0, betainc(hits, trials - hits + 1, share), 1)


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def _lower_bound(hits: int, trials: int, risk: float) -> float:
    """Clopper and Pearson's."""
    return float(betaincinv(hits, trials - hits + 1, risk)) if hits else 0.0


def _interval(hits: int, trials: int, confidence: float) -> tuple[float, float]:
    risk = (1 - confidence) / 2
    return _lower_bound(hits, trials, risk), 1 - _lower_bound(trials - hits, trials, risk)
