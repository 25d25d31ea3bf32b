"""What the page is made from adds up alike in any batches, and has a bounded size."""

import pickle
from functools import reduce
from itertools import pairwise
from operator import add
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_lib.jobs.report import examples
from sts_lib.jobs.report.grid import Grid
from sts_lib.jobs.report.sliders import sliders_for
from sts_lib.jobs.report.spread import Spread, choose
from sts_lib.models.explain.findings import Findings
from tests.command import sts
from tests.corpus import corpus

CUTS = [0, 0, 1, 40, 700, 701, 3000]


def test_grids_add_up_to_the_dense_counts_and_survive_packing():
    shape = (50, 7, 2)
    levels = np.random.default_rng(0).integers(0, shape, (3000, 3)).T
    grid = reduce(add, (Grid.of(shape, levels[:, i:j]) for i, j in pairwise(CUTS)))
    for _ in range(33):  # past what 32 bits hold
        grid += grid
    grid, dense = pickle.loads(pickle.dumps(grid)), np.zeros(shape, np.int64)
    np.add.at(dense, tuple(levels), 2**33)
    assert grid.cells.tolist() == np.flatnonzero(dense).tolist()
    assert grid.counts.tolist() == dense[tuple(map(grid.levels, range(3)))].tolist()


@pytest.mark.parametrize("size", [5, 64, 2000])
def test_a_spread_is_even_and_does_not_depend_on_the_batches(size):
    chance = np.random.default_rng(size)
    strata, priorities = chance.geometric(0.2, 3000), chance.random(3000)

    def spread(start, stop):
        rows = start + choose(size, strata[start:stop], priorities[start:stop])
        return Spread(size, strata[rows], priorities[rows], pa.table({"row": rows}))

    whole = spread(0, 3000)
    assert reduce(add, (spread(*ends) for ends in pairwise(CUTS))).rows == whole.rows
    there, taken = np.bincount(strata), np.bincount(whole.strata, minlength=strata.max() + 1)
    assert taken.sum() == size
    assert (taken >= np.minimum(there, taken.max() - 1)).all()


@pytest.mark.parametrize(
    ("scores", "ends"),
    [
        ([], (0, 5)),
        ([0.2, 0.9], (0, 1)),
        ([-0.2, 0.9], (-1, 1)),
        ([1, 5, np.inf, np.nan], (0, 5)),
        ([3, 5.5], (0, 10)),
        ([*range(101), 999], (0, 100)),
    ],
)
def test_a_users_scores_tell_their_scale(scores, ends):
    (slider,) = sliders_for((), np.array(scores))
    assert (slider.stops[0], slider.stops[-1]) == ends


@pytest.mark.usefixtures("in_a_new_folder")
def test_the_page_hardly_grows_with_the_corpus(stand_in, monkeypatch):
    monkeypatch.delattr(type(stand_in), "explain")
    stand_in.details = ()
    for count in (3000, 60_000):
        scores = pa.array(np.random.default_rng(0).uniform(0, 5, count))
        pq.write_table(corpus(count).append_column("mine", scores), "in.parquet")
        sts("report", "in.parquet", "-o", count, "--model", "stand-in", "--score-column", "mine")
    assert Path("60000").stat().st_size < 1.1 * Path("3000").stat().st_size


@pytest.mark.usefixtures("in_a_new_folder")
def test_long_texts_are_cut_and_fewer_of_them_are_explained(stand_in):
    def explain(a, b):
        explained.append(a)
        return Findings(a, b, "stand-in")

    explained, stand_in.details, stand_in.explain = [], (), explain
    for length in (600, 30_000):
        texts = [f"{n} " + "x" * length for n in range(200)]
        pq.write_table(pa.table({"s1": texts, "s2": texts, "mine": range(200)}), "in.parquet")
        sts("report", "in.parquet", "-o", length, "--model", "stand-in", "--score-column", "mine")
    assert len(explained) == examples.FEWEST_EXAMPLES
    assert "x" * 2001 not in Path("30000").read_text("utf-8")
    assert "Only the start is shown" in Path("30000").read_text("utf-8")
