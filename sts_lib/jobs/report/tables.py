"""The page's fixed tables and charts, summed from the grid."""

from typing import NamedTuple

import numpy as np

from sts_lib.jobs.report.examples import Example
from sts_lib.jobs.report.grid import Grid
from sts_lib.jobs.report.samples import BANDS
from sts_lib.jobs.report.sliders import Slider
from sts_lib.jobs.report.summary import CONFLICT_AXIS, GOOD_LABEL, LABEL_AXIS, UNLABELLED


class Band(NamedTuple):
    """Scores from `low` to under `high`. The end bands take the ends, and what is beyond them."""

    low: float
    high: float
    pairs: int
    labelled: int
    good: int
    examples: list[Example]


def bands_of(grid: Grid, score: Slider, examples: list[Example]) -> list[Band]:
    """From the highest down."""
    hundredths, labels = score.bars(grid.levels(0), 100), grid.levels(LABEL_AXIS)
    drawn = score.bars(np.array([each.row["levels"][0] for each in examples], np.int64), 100)

    def band(low: int, high: int) -> Band:
        inside = (low <= hundredths) & (hundredths < high)
        return Band(
            score.stops[low * score.steps // 100],
            score.stops[high * score.steps // 100],
            int(grid.counts[inside].sum()),
            int(grid.counts[inside & (labels != UNLABELLED)].sum()),
            int(grid.counts[inside & (labels == GOOD_LABEL)].sum()),
            [each for each, place in zip(examples, drawn, strict=True) if low <= place < high],
        )

    return [band(low, high) for low, high in BANDS]


def score_by_overlap(grid: Grid, sliders: tuple[Slider, ...]) -> list[list[int]]:
    """A column for each twentieth of the scores, or none if the model gives no overlap."""
    for axis, slider in enumerate(sliders):
        if slider.column == "overlap":
            cells = 10 * sliders[0].bars(grid.levels(0), 20) + slider.bars(grid.levels(axis), 10)
            return grid.sums(cells, 200).reshape(20, 10).tolist()
    return []


def with_a_conflict(grid: Grid) -> int:
    return int(grid.sums(grid.levels(CONFLICT_AXIS), 2)[1])
