"""What `sts report` costs beside `sts score --details`, and the size of its page.

The pairs are real ones, recombined. The last line is the worst case for the page's counts.
"""

import math
import os
import tempfile
from pathlib import Path

import click
import numpy as np
import pyarrow.parquet as pq

import sts_lib
from benchmarks.child import STS, Cost, cost_of
from benchmarks.data import data_argument, recombined
from benchmarks.markdown import print_table
from sts_lib.jobs.report.grid import Grid
from sts_lib.jobs.report.sliders import sliders_for
from sts_lib.jobs.report.summary import UNLABELLED, Summary

HEADER = ("Pairs", "CPU seconds", "Times `score`'s", "Peak MB", "Times `score`'s", "Page MB")


def cpu_cost_of(*job: object) -> Cost:
    before = os.times()
    cost, after = cost_of(*STS, *job), os.times()
    user = after.children_user - before.children_user
    return cost._replace(seconds=user + after.children_system - before.children_system)


def measured(data: Path, count: int, work: Path) -> list[str]:
    (pairs := work / str(count)).mkdir()
    for number, block in enumerate(recombined(data, count)):
        pq.write_table(block, pairs / f"{number}.parquet", row_group_size=65_536)
    job, page = (pairs, "--threads", 1, "--overwrite", "-o"), work / "page.html"
    score = cpu_cost_of("score", *job, work / "scored", "--details")
    report = cpu_cost_of("report", *job, page)
    return [
        f"{count:,}",
        f"{report.seconds:.1f}",
        f"{report.seconds / score.seconds:.2f}",
        f"{report.peak_bytes / 1e6:.0f}",
        f"{report.peak_bytes / score.peak_bytes:.2f}",
        f"{page.stat().st_size / 1e6:.2f}",
    ]


def fullest_grid(pairs: int) -> Grid:
    """Pairs with no labels, thrown at random into every cell that a pair could be in."""
    sliders = sliders_for(sts_lib.load().details, np.empty(0))
    levels = [np.unique(slider.levels(np.array(slider.stops))) for slider in sliders]
    every = np.meshgrid(*levels, [0, 1], [UNLABELLED], indexing="ij")
    grid = Grid.of(Summary.empty(sliders).grid.shape, np.reshape(every, (len(every), -1)))
    cells = math.prod(every[0].shape)
    counts = np.random.default_rng(0).multinomial(pairs, np.full(cells, 1 / cells))
    return Grid(grid.shape, grid.cells, counts)


@click.command(help=__doc__)
@data_argument
@click.option("--pairs", "counts", type=int, multiple=True, default=(10**5, 2 * 10**6))
def main(data: Path, counts: tuple[int, ...]) -> None:
    with tempfile.TemporaryDirectory() as work:
        print_table(HEADER, (measured(data, count, Path(work)) for count in counts))
    grid = fullest_grid(10**9)
    print(
        f"A billion pairs in all {len(grid.cells):,} cells take "
        f"{(grid.cells.nbytes + grid.counts.nbytes) / 1e6:.0f} MB in memory, and "
        f"{len(grid.packed()) * 4 / 3e6:.1f} MB of the page."
    )


if __name__ == "__main__":
    main()
