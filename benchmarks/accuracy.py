"""Pearson on the test sets, with bootstrap intervals, for our models and the peers."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import sts_lib
from benchmarks.data import data_argument
from benchmarks.markdown import print_table
from benchmarks.peers import PEERS
from benchmarks.tiers import CROSS_ENCODER, SECOND_OPINION, TIERS, remembering
from sts_lib.evaluation.datasets import LabelledSet, read_sets
from sts_lib.evaluation.metrics import OVERALL, figures, interval
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.storage import shipped_models

TESTS = {
    "STS-B test": "stsbenchmark/sts-test.csv",
    "STS 2016": "semeval/2016",
    "STS 2017, track 5": "semeval/2017/STS.input.track5.en-en.txt",
}
TRANSFORMER = "all-MiniLM-L6-v2"
EARLIER = "softalign-2"
SOFTALIGN = (DEFAULT_MODEL, EARLIER, "softalign-1")
"""Their training excludes every pair of the three tests."""


class Result(NamedTuple):
    pearson: float
    resampled: np.ndarray

    def __format__(self, sign: str) -> str:
        return "{0:{3}.3f} ({1:{3}.3f} to {2:{3}.3f})".format(
            self.pearson, *interval(self.resampled), sign
        )


def measure(score: Callable[[list[str], list[str]], np.ndarray], sets: list[LabelledSet]) -> Result:
    """The mean of the sets' Pearson, weighted by size. Every model meets the same resamples."""
    found = figures(
        [(each.labels, score(each.a, each.b)[:, None]) for each in sets], resamples=2000
    )
    means = found.overall[:, 0, OVERALL.index("Mean")]
    return Result(means[0], means[1:])


def has_seen(model: str, test: str) -> bool:
    if model in (CROSS_ENCODER, SECOND_OPINION):
        return test == "STS 2016"
    return test == "STS-B test" and model not in (*SOFTALIGN, *TIERS, *PEERS)


@click.command(help=__doc__)
@data_argument
def main(data: Path) -> None:
    tests = {
        name: [each.labelled() for each in read_sets([data / path])] for name, path in TESTS.items()
    }
    names = dict.fromkeys([*SOFTALIGN, *shipped_models()])
    scorers = {name: sts_lib.load(name).score for name in names}
    scorers |= {name: remembering(*TIERS[name]).score for name in TIERS}
    scorers |= {
        name: make() for name, make in PEERS.items() if name != "model2vec"
    }  # Its weights are random.
    results = {
        name: {
            test: measure(score, sets) for test, sets in tests.items() if not has_seen(name, test)
        }
        for name, score in scorers.items()
    }
    rows = [
        [name, *(f"{found[test]}" if test in found else "" for test in tests)]
        for name, found in results.items()
    ]
    for rival in (EARLIER, TRANSFORMER):
        ours, theirs = results[DEFAULT_MODEL], results[rival]
        gains = (
            Result(*(x - y for x, y in zip(ours[test], theirs[test], strict=True)))
            for test in tests
        )
        rows.append([f"{DEFAULT_MODEL} less {rival}", *(f"{gain:+}" for gain in gains)])
    print_table(
        ["", *(f"{test} ({sum(map(len, sets)):,} pairs)" for test, sets in tests.items())], rows
    )


if __name__ == "__main__":
    main()
