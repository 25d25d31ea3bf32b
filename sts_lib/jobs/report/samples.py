"""Which pairs of a batch may become the page's examples."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.jobs.report.sliders import Slider
from sts_lib.jobs.report.spread import Spread, choose
from sts_lib.pair_model import is_flag

BANDS = ((90, 100), (80, 90), (60, 80), (40, 60), (20, 40), (0, 20))
"""In hundredths of the score's range."""
EXAMPLES, WORST_ERRORS = 4, 6
"""Of each band and flag, and in each direction."""
ALONG_THE_SCORE, ALONG_A_RULE = 240, 20
MOST_BYTES = 2000
"""Of a text. One more is kept, which shows that the text was cut."""


@dataclass(frozen=True)
class ExamplePool:
    """A batch. `keys` are random and unique, and `levels` has a row for each axis of the grid."""

    texts: Mapping[str, pa.ChunkedArray]
    figures: pa.Table
    keys: np.ndarray
    levels: np.ndarray

    def samples(
        self,
        sliders: tuple[Slider, ...],
        scored: np.ndarray,
        marks: Mapping[str, np.ndarray],
        has_conflict: np.ndarray,
    ) -> dict[str, Spread]:
        """Most lie along the upper half of the scores, where thresholds are chosen.

        The other rules have some of their own, since a threshold's neighbours may all fail them.
        """
        hundredths = sliders[0].bars(self.levels[0], 100)
        is_high = hundredths >= 50
        bands = np.searchsorted(sorted(low for low, _ in BANDS), hundredths, "right")
        along = np.where(is_high, hundredths, hundredths // 5)
        samples = {
            "bands": self._at_random(EXAMPLES * len(BANDS), bands, scored),
            "score": self._at_random(ALONG_THE_SCORE, along, scored),
            "conflict": self._at_random(ALONG_A_RULE, along, scored & is_high & has_conflict),
        }
        for slider, levels in zip(sliders[1:], self.levels[1:], strict=False):
            strata = 2 * slider.bars(levels, 10) + (hundredths >= 85)
            among = scored & (hundredths >= 70)
            samples[slider.column] = self._at_random(ALONG_A_RULE, strata, among)
        for flag in filter(is_flag, marks):
            samples[flag] = self._at_random(EXAMPLES, np.zeros_like(bands), scored & marks[flag])
        return samples

    def worst_errors(self, errors: np.ndarray, usable: np.ndarray) -> dict[str, Spread]:
        """An error is a score less its label."""
        strata = np.zeros(len(errors), np.int64)
        return {
            "too_high": self._spread(WORST_ERRORS, strata, -errors, usable & (errors > 0)),
            "too_low": self._spread(WORST_ERRORS, strata, errors, usable & (errors < 0)),
        }

    def _at_random(self, size: int, strata: np.ndarray, among: np.ndarray) -> Spread:
        return self._spread(size, strata, self.keys, among)

    def _spread(
        self, size: int, strata: np.ndarray, priorities: np.ndarray, among: np.ndarray
    ) -> Spread:
        chosen = np.flatnonzero(among)
        chosen = chosen[choose(size, strata[chosen], priorities[chosen])]
        rows = self.figures.take(chosen).append_column("key", pa.array(self.keys[chosen]))
        levels = pa.array(self.levels[:, chosen].T.astype(np.int16).ravel())
        rows = rows.append_column(
            "levels", pa.FixedSizeListArray.from_arrays(levels, len(self.levels))
        )
        for name, texts in self.texts.items():
            whole = texts.take(chosen).cast(pa.large_binary())
            rows = rows.append_column(name, pc.binary_slice(whole, 0, MOST_BYTES + 1))
        return Spread(size, strata[chosen], priorities[chosen], rows)
