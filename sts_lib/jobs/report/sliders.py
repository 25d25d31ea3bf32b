"""The rules of `sts filter` that the page can move, and the stops at which it knows their count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Slider:
    column: str
    option: str
    stops: tuple[float, ...]
    is_floor: bool = True
    """Whether the rule keeps what lies above its bound."""

    @property
    def steps(self) -> int:
        return len(self.stops) - 1

    @property
    def digits(self) -> int:
        """The decimal places that tell its stops apart."""
        return max(2, *(len(f"{stop:.9f}".rstrip("0").partition(".")[2]) for stop in self.stops))

    def levels(self, values: np.ndarray) -> np.ndarray:
        """Level n lies between the stops n - 1 and n, so there are two more levels than steps.

        As in `sts filter`, values are compared in their own type, and one that is on a stop or is
        NaN passes. So the page's counts are the filter's.
        """
        stops = np.array(self.stops, values.dtype)
        if self.is_floor:
            return np.searchsorted(stops, values, "right")
        return np.where(np.isnan(values), 0, np.searchsorted(stops, values, "left"))

    def bars(self, levels: np.ndarray, count: int) -> np.ndarray:
        """Which of `count` equal bars each level is drawn in. The end bars take what is beyond."""
        return np.clip(levels - 1, 0, self.steps - 1) * count // self.steps


# The counts have a cell for every combination of stops, so these are few. Hardly any pair that
# scores well has a share under a half.
_SHARES = (0, *(n / 20 for n in range(10, 21)))
_OF_DETAILS = (
    Slider("overlap", "--max-overlap", tuple(n / 20 for n in range(21)), is_floor=False),
    Slider("a_in_b", "--min-a-in-b", _SHARES),
    Slider("b_in_a", "--min-b-in-a", _SHARES),
)


def sliders_for(details: Sequence[str], users_scores: np.ndarray) -> tuple[Slider, ...]:
    """The score's, and then one for each detail that a rule can bound.

    `users_scores` are the first of a `--score-column`, whose scale they tell.
    """
    score = Slider("score", "--min-score", _score_stops(users_scores[np.isfinite(users_scores)]))
    return (score, *(slider for slider in _OF_DETAILS if slider.column in details))


def _score_stops(scores: np.ndarray) -> tuple[float, ...]:
    """Up to 1, 5, 10, 50 and so on, from 0 or from as far below it. A few strays do not count."""
    low, high = np.quantile(scores, [0.02, 0.98], method="nearest") if len(scores) else (0, 5)
    size = min(max(-float(low), float(high), 1), 10**12)
    power = 10 ** math.ceil(math.log10(size))
    top = power // 2 if size <= power // 2 else power
    if low < 0:
        return tuple(n * top / 200 for n in range(-200, 201))
    return tuple(n * top / 500 for n in range(501))
