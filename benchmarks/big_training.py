"""The time and memory that `sts train` takes on a million pairs.

The pairs are real ones, recombined. They are model-labelled, with noise.
"""

import tempfile
from pathlib import Path

import click
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import sts_lib
from benchmarks.child import HEADER, STS, cost_of
from benchmarks.data import data_argument, recombined
from benchmarks.markdown import print_table

RECIPES = ("softalign-2", "softalign-1", "jimenez-run1", "sagan-run3")


def write_input(data: Path, count: int, path: Path) -> None:
    pairs = pa.concat_tables(recombined(data, count))
    scores = sts_lib.load("jimenez-run3").score(pairs["sentence1"], pairs["sentence2"])
    labels = scores + np.random.default_rng(0).normal(0, 0.5, count)
    pq.write_table(pairs.append_column("label", [labels.clip(0, 5)]), path, row_group_size=65_536)


@click.command(help=__doc__)
@data_argument
@click.option("--pairs", "count", type=click.IntRange(100), default=1_000_000, show_default=True)
@click.option("--recipe", "recipes", multiple=True, default=RECIPES, show_default=True)
def main(data: Path, count: int, recipes: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as work:
        write_input(data, count, pairs := Path(work, "pairs.parquet"))
        job = [*STS, "train", pairs, "--threads", 1, "-o", Path(work, "model"), "--overwrite"]
        rows = ([f"`{name}`", *cost_of(*job, "--recipe", name).cells()] for name in recipes)
        print_table([f"{count:,} pairs, one thread", *HEADER], rows)


if __name__ == "__main__":
    main()
