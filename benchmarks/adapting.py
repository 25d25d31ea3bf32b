"""What `sts train --from` gains on each judged set, and what it loses on STS-B dev.

With `--half report`, the command runs as a user would run it, on labels drawn from the `choose`
half, and the `report` half is scored. With `--half choose`, which is for choosing settings, labels
come from two thirds of that half, and the other third, which shares no sentence, is scored.
"""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import sts_lib
from benchmarks.child import STS
from benchmarks.data import data_argument
from benchmarks.markdown import print_table
from benchmarks.verdicts import FIVE, HALVES, read_judged
from scripts.public_data import PublicData
from sts_lib.evaluation.datasets import LabelledSet, joined, read_sets
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.models.model import DEFAULT_MODEL, Model, stored_model
from sts_lib.training.adapting import Adapter, Settings
from sts_lib.training.held_out import DEFAULT_SHARE

FOLDS = 3


def judged(data: Path, name: str, half: str) -> LabelledSet:
    rows = read_judged(data, name, half)
    return LabelledSet(name, list(rows["sentence1"]), list(rows["sentence2"]), rows["label"])


def development_pairs(data: Path) -> LabelledSet:
    """STS-B dev, less the pairs of the test sets."""
    sources = PublicData(data, Path())
    dev = joined(read_sets(sources.benchmark("dev")))
    tests = joined(read_sets([*sources.benchmark("test"), *sources.semeval("2016", "2017")]))
    tested = Fingerprints.of(pair_hashes(tests.labelled().a, tests.labelled().b))
    return dev.where(~tested.has_pair(pair_hashes(dev.a, dev.b)))


def pearson(model: Model, pairs: LabelledSet) -> float:
    return float(np.corrcoef(model.score(pairs.a, pairs.b), pairs.labels)[0, 1])


def drawn(pairs: LabelledSet, count: int, seed: int) -> LabelledSet:
    return pairs.where(np.random.default_rng(seed).permutation(len(pairs)) < count)


def folds(pairs: LabelledSet, seed: int) -> Iterator[tuple[LabelledSet, LabelledSet]]:
    """Pairs that are joined by shared sentences stay in one fold."""
    sentences, ends = np.unique(pair_hashes(pairs.a, pairs.b), return_inverse=True)
    first, second = ends.reshape(-1, 2).T
    links = coo_array((np.ones(len(pairs)), (first, second)), (len(sentences),) * 2)
    count, groups = connected_components(links, directed=False)
    owners = np.random.default_rng(seed).permutation(count)[groups[first]] % FOLDS
    return ((pairs.where(owners != fold), pairs.where(owners == fold)) for fold in range(FOLDS))


def by_command(parent: str, labels: LabelledSet, folder: Path) -> Model:
    """The labels are on the set's own scale, and no option says what that is."""
    table = pa.table({"sentence1": labels.a, "sentence2": labels.b, "label": labels.labels})
    pq.write_table(table, folder / "labels.parquet")
    job = ["train", folder / "labels.parquet", "--from", parent, "-o", folder / "model"]
    subprocess.run([*STS, *job, "--overwrite", "--threads", "1"], check=True, capture_output=True)
    return sts_lib.load(folder / "model")


@click.command(help=__doc__)
@data_argument
@click.option("--half", type=click.Choice(HALVES), default="report", show_default=True)
@click.option("--labels", "count", type=click.IntRange(50), default=500, show_default=True)
@click.option("--draws", type=click.IntRange(1), default=5, show_default=True)
@click.option("--from", "name", default=DEFAULT_MODEL, show_default=True)
@click.option("--set", "changes", type=(str, float), multiple=True, help="A setting, on `choose`.")
def main(
    data: Path, half: str, count: int, draws: int, name: str, changes: list[tuple[str, float]]
) -> None:
    if changes and half == "report":
        raise click.UsageError("Settings are compared on --half choose.")
    parent, dev, rows = sts_lib.load(name), development_pairs(data), {}
    settings = Settings(**{key: type(getattr(Settings, key))(value) for key, value in changes})
    adapter = Adapter(stored_model(parent), hold_out=DEFAULT_SHARE, settings=settings)
    dev_before = pearson(parent, dev)
    for title, file in FIVE.items():
        pool, trials = judged(data, file, "choose"), []
        for seed in range(draws):
            splits = [(pool, judged(data, file, half))] if half == "report" else folds(pool, seed)
            for known, tested in splits:
                labels, start = drawn(known, count, seed), time.perf_counter()
                with tempfile.TemporaryDirectory() as work:
                    if half == "report":
                        model = by_command(name, labels, Path(work))
                    else:
                        model = Model(adapter.train([labels]))
                    seconds = time.perf_counter() - start
                    before, after = pearson(parent, tested), pearson(model, tested)
                    change = pearson(model, dev) - dev_before
                trials.append([len(tested), before, after, after - before, change, seconds])
        worst = np.min(trials, axis=0)
        rows[title] = [*np.mean(trials, axis=0)[:5], worst[3], worst[4], np.max(trials, axis=0)[5]]
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    header = ["", "Pairs", "Before", "After", "Gain", "STS-B dev", "Worst gain", "Worst on dev"]
    forms = [",.0f", ".3f", ".3f", "+.3f", "+.3f", "+.3f", "+.3f", ".1f"]
    print(f"Pearson's r. On {len(dev):,} pairs of STS-B dev, {name} has {dev_before:.3f}.\n")
    cells = ([title, *map(format, row, forms)] for title, row in rows.items())
    print_table([*header, "Most seconds"], cells)


if __name__ == "__main__":
    main()
