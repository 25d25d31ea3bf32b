"""What a second opinion gains for the pairs that it is asked, and a multilingual encoder."""

from pathlib import Path

import click
import numpy as np

from benchmarks.data import data_argument
from benchmarks.generalisation import without
from benchmarks.markdown import print_table
from benchmarks.peers import MULTILINGUAL_ENCODER
from benchmarks.tiers import FIRST_OPINION, ROBERTA, remembering
from benchmarks.verdicts import HALVES, MIN_SCORE, read_judged
from sts_lib.evaluation.datasets import LabelledSet, read_sets
from sts_lib.evaluation.metrics import interval
from sts_lib.models.transformers.second_opinion import DEFAULT_DOUBT

QUORA_SAMPLE, RESAMPLES = 2000, 2000
ALL = (0.0, 5.0)
BANDS = ((3.1, 3.9), DEFAULT_DOUBT, (2.0, 4.5), ALL)
"""The first asks about a quarter of Quora's pairs."""
TESTS = ("stsbenchmark/sts-test.csv", "semeval/2016", "semeval/2017")


def resamples(count: int) -> np.ndarray:
    """Rows of positions: all of them in order, and then the bootstrap's draws."""
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    return np.vstack([np.arange(count), draws])


def pearson(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([np.corrcoef(scores[x], labels[x])[0, 1] for x in resamples(len(scores))])


def shown(values: np.ndarray, style: str) -> str:
    return "{0:{3}} ({1:{3}} to {2:{3}})".format(values[0], *interval(values[1:]), style)


def annotated(a: list[str], b: list[str]) -> dict[str, tuple[np.ndarray, float]]:
    """By model: its scores, and the share of the pairs that the cross-encoder read."""
    found = {FIRST_OPINION: (remembering(FIRST_OPINION).score(a, b), 0.0)}
    for band in BANDS:
        table = remembering(FIRST_OPINION, ROBERTA, band).annotate(a, b)
        found[doubt(band)] = np.array(table["score"]), np.mean(table["asked"])
    return found | {"The cross-encoder alone": (remembering(ROBERTA).score(a, b), 1.0)}


def doubt(band: tuple[float, float]) -> str:
    return "--doubt {:g} {:g}".format(*band)


def on_graded_pairs(title: str, pairs: LabelledSet) -> None:
    rows = [
        [name, f"{share:.0%}", shown(pearson(scores, pairs.labels), ".3f")]
        for name, (scores, share) in annotated(pairs.a, pairs.b).items()
    ]
    print_table([f"{title}, {len(pairs):,} pairs", "Asked", "Pearson"], rows)


def on_quora(data: Path, half: str) -> None:
    whole = read_judged(data, "quora", half)
    sample = np.sort(np.random.default_rng(0).permutation(len(whole["good"]))[:QUORA_SAMPLE])
    good, draws = whole["good"][sample], resamples(len(sample))
    found = annotated(*(list(whole[side][sample]) for side in ("sentence1", "sentence2")))
    right = {name: ((x >= MIN_SCORE) == good)[draws].mean(axis=1) for name, (x, _) in found.items()}
    pearsons = {name: pearson(scores, good) for name, (scores, _) in found.items()}

    def gain(figures: dict[str, np.ndarray], name: str) -> str:
        alone, most = figures[FIRST_OPINION], figures[doubt(ALL)]
        return shown((figures[name] - alone) / (most - alone), ".0%")

    rows = [
        [
            *(name, f"{share:.1%}", f"{right[name][0]:.1%}", gain(right, name)),
            *(f"{pearsons[name][0]:.3f}", gain(pearsons, name)),
        ]
        for name, (_, share) in found.items()
    ]
    title, of_all = f"Quora's `{half}` half, {len(sample):,} pairs", "Share of asking all's gain"
    print_table([title, "Asked", f"Right at {MIN_SCORE}", of_all, "Pearson", of_all], rows)


def on_spanish(data: Path) -> None:
    rows, model = [], remembering(MULTILINGUAL_ENCODER)
    for track in ("4a", "4b"):
        (pairs,) = read_sets([data / f"semeval/2017/STS.input.track{track}.es-en.txt"])
        found = pearson(model.score(pairs.a, pairs.b), pairs.labels)
        rows.append([f"Track {track}, {len(pairs)} pairs", shown(found, ".3f")])
    print_table([MULTILINGUAL_ENCODER, "Pearson"], rows)


@click.command(help=__doc__)
@data_argument
@click.option(
    "--half",
    type=click.Choice(HALVES),
    default="report",
    help="`choose` takes Quora's other half and STS-B dev, and touches no test set.",
)
def main(data: Path, half: str) -> None:
    on_quora(data, half)
    if half == "choose":
        (dev,) = read_sets([data / "stsbenchmark/sts-dev.csv"])
        on_graded_pairs("STS-B dev", without(dev, read_sets(data / each for each in TESTS)))
    else:
        on_graded_pairs("STS-B test", *read_sets([data / TESTS[0]]))
        on_spanish(data)


if __name__ == "__main__":
    main()
