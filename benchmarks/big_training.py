"""The time and memory that `sts train` takes on a million pairs.

The pairs are real ones, recombined and each with a word added. They are model-labelled, with noise.
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import sts_lib
from benchmarks.child import cost_of_sts
from benchmarks.data import data_argument

RECIPES = ("softalign-1", "jimenez-run1", "sagan-run3")


def generate(data: Path, count: int, path: Path) -> None:
    real, random = pq.read_table(data / "pairs.parquet"), np.random.default_rng(0)
    rows = random.integers(len(real), size=count)
    partners = np.where(random.random(count) < 0.8, rows, random.permutation(rows))
    words = pc.list_flatten(pc.utf8_split_whitespace(real["sentence1"])).cast(pa.string())
    added = words.take(random.integers(len(words), size=count))
    a = real["sentence1"].take(rows)
    b = pc.binary_join_element_wise(real["sentence2"].take(partners).cast(pa.string()), added, " ")
    labels = sts_lib.load("jimenez-run3").score(a, b) + random.normal(0, 0.5, count)
    table = pa.table({"sentence1": a, "sentence2": b, "label": labels.clip(0, 5)})
    pq.write_table(table, path, row_group_size=65_536)


@click.command(help=__doc__)
@data_argument
@click.option("--pairs", "count", type=click.IntRange(100), default=1_000_000, show_default=True)
@click.option("--recipe", "recipes", multiple=True, default=RECIPES, show_default=True)
def main(data: Path, count: int, recipes: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as work:
        pairs = Path(work, "pairs.parquet")
        with ProcessPoolExecutor(1) as child:
            child.submit(generate, data, count, pairs).result()
        print(f"| {count:,} pairs, one thread | Time | CPU | Peak memory |\n|{' --- |' * 4}")
        for recipe in recipes:
            options = ["--recipe", recipe, "--threads", 1, "-o", Path(work, "model"), "--overwrite"]
            print(f"| `{recipe}` | {cost_of_sts('train', pairs, *options)} |", flush=True)


if __name__ == "__main__":
    main()
