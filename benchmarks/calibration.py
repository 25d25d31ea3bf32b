"""How often `sts calibrate` breaks its promise, over repeated splits of the reserved Quora pairs.

Each split labels a random sample. The threshold is then judged on the whole corpus, of which the
promise speaks, and on the unlabelled rest alone, whose own chance makes that a harder test.
"""

from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pyarrow.parquet as pq

import sts_lib
from benchmarks.data import RESERVED, data_argument
from benchmarks.markdown import print_table
from sts_lib.evaluation.calibration import THRESHOLDS, KeptByThreshold

CONFIDENCE = 0.95


class Trials(NamedTuple):
    """Shares of all the splits, and the mean recall of those that found a threshold."""

    found: float
    broken: float
    short_on_the_rest: float
    recall: float
    broken_by_sample_alone: float


def quora(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """The default model's scores, and whether Quora calls the pair a duplicate."""
    wanted = [("id", "<", RESERVED), ("source", "=", "quora")]
    table = pq.read_table(data / "pairs.parquet", filters=wanted)
    scores = sts_lib.load().score(table["sentence1"], table["sentence2"])
    return scores, table["label"].to_numpy() == "duplicate"


def trials(
    scores: np.ndarray, good: np.ndarray, size: int, precision: float, splits: int
) -> Trials:
    random, whole = np.random.default_rng(0), KeptByThreshold(scores, good)
    is_false = whole.good_kept < precision * whole.kept
    recalls, broken, short, naive = [], 0, 0, 0
    for _ in range(splits):
        labelled = random.choice(len(scores), size, replace=False)
        sample = KeptByThreshold(scores[labelled], good[labelled])
        kept, good_kept = whole.kept - sample.kept, whole.good_kept - sample.good_kept
        if (index := sample.lowest_passing(precision, CONFIDENCE)) is not None:
            broken += is_false[index]
            short += good_kept[index] < precision * kept[index]
            recalls.append(good_kept[index] / good_kept[len(THRESHOLDS) - 1])
        seem_enough = np.flatnonzero(
            (sample.good_kept >= precision * sample.kept) & (sample.kept > 0)
        )
        naive += len(seem_enough) and is_false[seem_enough[-1]]
    recall = float(np.mean(recalls)) if recalls else 0
    return Trials(len(recalls) / splits, broken / splits, short / splits, recall, naive / splits)


def second_tries(
    scores: np.ndarray, good: np.ndarray, size: int, precision: float, splits: int
) -> list[float]:
    """Where a sample falls short, as many more pairs are labelled as `calibrate` advises.

    The share of samples that are so advised, the share of those that then find a threshold, and
    the share of all samples whose promise is broken, at either try.
    """
    random, whole = np.random.default_rng(0), KeptByThreshold(scores, good)
    is_false = whole.good_kept < precision * whole.kept
    advised = found = broken = 0
    for _ in range(splits):
        first = random.integers(len(scores), size=size)
        sample = KeptByThreshold(scores[first], good[first])
        index = sample.lowest_passing(precision, CONFIDENCE)
        if index is None and (needed := sample.labels_needed(precision, CONFIDENCE)):
            both = np.concatenate([first, random.integers(len(scores), size=needed - size)])
            index = KeptByThreshold(scores[both], good[both]).lowest_passing(precision, CONFIDENCE)
            advised, found = advised + 1, found + (index is not None)
        broken += index is not None and is_false[index]
    return [advised / splits, found / max(advised, 1), broken / splits]


@click.command(help=__doc__)
@data_argument
@click.option("--splits", type=click.IntRange(1), default=5000, show_default=True)
def main(data: Path, splits: int) -> None:
    scores, good = quora(data)
    print(f"{len(good):,} pairs, {good.mean():.0%} of them good. Confidence {CONFIDENCE:.0%}.\n")
    rows = [
        [f"{precision:.0%}", f"{size:,}", *(f"{share:.1%}" for share in found)]
        for precision in (0.6, 0.7, 0.8, 0.9)
        for size in (200, 500, 2000)
        for found in [trials(scores, good, size, precision, splits)]
    ]
    header = ["Precision", "Labels", "Threshold found", "Promise broken", "Short on the rest"]
    print_table([*header, "Recall", "Broken by trusting the sample"], rows)
    rows = [
        [f"{precision:.0%}", *(f"{share:.1%}" for share in found)]
        for precision in (0.7, 0.8, 0.9)
        for found in [second_tries(scores, good, 200, precision, -(-splits // 5))]
    ]
    print_table(["Precision", "More advised after 200", "Then found", "Promise broken"], rows)


if __name__ == "__main__":
    main()
