"""How softalign holds up outside its training data.

`held_out` trains softalign-1's recipe again, and the other parts measure the default model.
`held_out` and `teachers` need the `distill` extra.
"""

import importlib
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import click
import numpy as np
import pyarrow.parquet as pq
from nltk.tokenize import NLTKWordTokenizer

import sts_lib
from benchmarks.data import RESERVED, data_argument
from benchmarks.markdown import print_table
from benchmarks.verdicts import PAWS_TUNED_ON, read_judged
from scripts.public_data import TRAINING_YEARS, PublicData
from sts_lib.evaluation.datasets import LabelledSet, joined, read_sets
from sts_lib.evaluation.metrics import OVERALL, figures, interval
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.features.featurizer import Featurizer
from sts_lib.models.learners.svr import Svr
from sts_lib.models.recipe import load_recipe
from sts_lib.models.stages.tuning import tuned_parts
from sts_lib.pair_model import flags_among
from sts_lib.training.trainer import Trainer, recipe_parts

PAIRS_PER_SOURCE = 1000
RIVAL = Svr(C=0.5, gamma=0.003, epsilon=0.4)


def rebuild_script() -> ModuleType:
    """It imports its neighbours by their bare names, as a script may."""
    sys.path.append(str(Path(__file__).parents[1] / "scripts"))
    return importlib.import_module("rebuild")


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.corrcoef(x, y)[0, 1])


def without(pairs: LabelledSet, tests: Sequence[LabelledSet]) -> LabelledSet:
    barred = joined(tests).labelled()
    return pairs.where(
        ~Fingerprints.of(pair_hashes(barred.a, barred.b)).has_pair(pair_hashes(pairs.a, pairs.b))
    )


def held_out(sources: PublicData) -> None:
    """Each source of training pairs is left out in turn, with all its years."""
    tests, recipe = read_sets(sources.held_out), load_recipe("softalign-1")
    sets = [without(each.labelled(), tests) for each in read_sets(sources.semeval(*TRAINING_YEARS))]
    sets = [each for each in sets if len(each)]
    parts, extra = recipe_parts(recipe), read_sets([rebuild_script().labelled_by_cosine(sources)])
    results = {}
    for source in sorted({each.name.split("/")[1] for each in sets}, key=str.lower):
        left_out = joined([each for each in sets if each.name.endswith(f"/{source}")])
        trainer = Trainer(recipe, parts, [left_out])
        featurized = trainer.featurize(
            [each for each in sets if not each.name.endswith(f"/{source}")] + extra
        )
        model, rival = (
            trainer.fit(featurized),
            replace(trainer, recipe=replace(recipe, learner=RIVAL)).fit(featurized),
        )
        cosine = Featurizer(recipe.features, tuned_parts(parts, model.arrays), ["cosine"])(
            left_out.a, left_out.b
        )
        scores = [sts_lib.Model(each).score(left_out.a, left_out.b) for each in (model, rival)]
        results[source] = left_out.labels, np.column_stack([*scores, cosine])
    found = figures(list(results.values()), resamples=1000)
    rows = [
        [name, f"{len(gold):,}", *(f"{r:.3f}" for r in found.by_set[0, :, number, 0])]
        for number, (name, (gold, _)) in enumerate(results.items())
    ]
    means = found.overall[:, :, OVERALL.index("Mean")]
    rows.append(["Mean, by size", f"{sum(map(len, sets)):,}", *(f"{r:.3f}" for r in means[0])])
    print_table(["Left out", "Pairs", "softalign-1", "With an SVR", "Its own cosine"], rows)
    for column, name in ((1, "the SVR"), (2, "the cosine")):
        gains = means[:, 0] - means[:, column]
        print(
            "Gain over {}: {:+.4f} (95%: {:+.4f} to {:+.4f})".format(
                name, gains[0], *interval(gains[1:])
            )
        )
    print()


def reserved_rows(sources: PublicData) -> list[dict[str, str]]:
    return pq.read_table(
        sources.data / "pairs.parquet", filters=[("id", "<", RESERVED)]
    ).to_pylist()


def teachers(sources: PublicData) -> None:
    model, reserved, rows = sts_lib.load(), reserved_rows(sources), []
    teacher_cosines = rebuild_script().teacher_cosines
    for source in sorted({row["source"] for row in reserved}):
        sample = [row for row in reserved if row["source"] == source][:PAIRS_PER_SOURCE]
        a, b = ([row[side] for row in sample] for side in ("sentence1", "sentence2"))
        rows.append(
            [source, f"{len(a):,}", f"{pearson(model.score(a, b), teacher_cosines(a, b)):.3f}"]
        )
    print_table(["Source", "Pairs", "Pearson with the vectors' teachers"], rows)


def spellings(sources: PublicData) -> None:
    (dev,) = read_sets(sources.benchmark("dev"))
    dev = without(dev, read_sets([*sources.benchmark("test"), *sources.semeval("2016", "2017")]))
    model, tokenize = sts_lib.load(), NLTKWordTokenizer().tokenize
    plain, rows = model.score(dev.a, dev.b), []
    for name, respell in {
        "As written": str,
        "Lower case": str.lower,
        "Capitals": str.upper,
        "Tokenised": lambda text: " ".join(tokenize(text)),
        "Curly quotes, no-break spaces": lambda text: text.replace("'", "’").replace(" ", "\xa0"),
    }.items():
        scores = model.score(list(map(respell, dev.a)), list(map(respell, dev.b)))
        rows.append(
            [name, f"{pearson(scores, dev.labels):.3f}", f"{np.abs(scores - plain).mean():.4f}"]
        )
    print_table([f"STS-B dev, {len(dev):,} pairs", "Pearson", "Mean change of score"], rows)


def flags(sources: PublicData) -> None:
    """Of PAWS and Quora, only the rows on which no rule was chosen."""
    model = sts_lib.load()
    names = flags_among(model.details)

    def flagged(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
        table = model.annotate(list(a), list(b))
        return np.column_stack([table[flag].fill_null(False) for flag in names])

    def row(name: str, found: np.ndarray) -> list[str]:
        return [name, f"{len(found):,}", *(f"{share:.1%}" for share in found.mean(axis=0))]

    lines = (sources.data / "paws/dev.tsv").read_text("utf-8").splitlines()[1 + PAWS_TUNED_ON :]
    odd = (fields for fields in (line.split("\t") for line in lines) if int(fields[0]) % 2)
    _, a, b, labels = zip(*odd, strict=True)
    paws, differ = flagged(a, b), np.array(labels) == "0"
    (test,) = read_sets(sources.benchmark("test"))
    top = test.where(test.labels >= 4.5)
    sides, quora = ("sentence1", "sentence2"), read_judged(sources.data, "quora", "report")
    wrong = [each for each in reserved_rows(sources) if each["label"] == "contradiction"]
    rows = [
        row("STS-B test, gold 4.5 or more", flagged(top.a, top.b)),
        row("PAWS paraphrases", paws[~differ]),
        row("Quora duplicates", flagged(*(quora[side][quora["good"]] for side in sides))),
        row("NLI contradictions", flagged(*([each[side] for each in wrong] for side in sides))),
        row("PAWS non-paraphrases", paws[differ]),
    ]
    print_table([f"Flagged by {model.name}", "Pairs", *names], rows)
    swap = paws[:, names.index("swap_conflict")]
    print(
        f"swap_conflict on {len(swap):,} PAWS pairs: precision {differ[swap].mean():.3f}, "
        f"recall {swap[differ].mean():.3f}\n"
    )


PARTS = {part.__name__: part for part in (held_out, teachers, spellings, flags)}


@click.command(help=__doc__)
@data_argument
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, parts: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as work:
        sources = PublicData(data, Path(work))
        for name in parts or PARTS:
            PARTS[name](sources)


if __name__ == "__main__":
    main()
