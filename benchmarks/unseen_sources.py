"""Train softalign-3 without some sources of the same-meaning pairs, and judge it on those.

It needs the `distill` extra. No training pair shares a sentence with a source that is left out.
"""

import sys
import tempfile
from pathlib import Path

import click

import sts_lib
from benchmarks.data import data_argument
from benchmarks.markdown import print_table
from benchmarks.release import ROOT
from benchmarks.same_meaning import EARLIER, read_rows, scorer_of, summary
from sts_lib.evaluation.datasets import read_sets
from sts_lib.models.recipe import load_recipe
from sts_lib.text.plain import sentence_key
from sts_lib.training.trainer import Trainer, recipe_parts

SOURCES = ("advising", "gpteacher", "nl2bash", "snli")


@click.command(help=__doc__)
@data_argument
@click.argument("sources", nargs=-1)
def main(data: Path, sources: tuple[str, ...]) -> None:
    sys.path.append(str(ROOT / "scripts"))
    from public_data import TRAINING_YEARS, PublicData
    from verdict_pairs import VerdictSets

    left_out = {name: read_rows(data, ("source", "=", name)) for name in sources or SOURCES}
    with tempfile.TemporaryDirectory() as work:
        public, recipe = PublicData(data, Path(work)), load_recipe("softalign-3")
        for rows in left_out.values():
            public.judged.update(map(sentence_key, [*rows["sentence1"], *rows["sentence2"]]))
        sets = read_sets([*public.semeval(*TRAINING_YEARS), *VerdictSets(public).write()])
        trained = Trainer(recipe, recipe_parts(recipe), read_sets(public.held_out)).train(sets)
    models = {"Trained without it": sts_lib.Model(trained), EARLIER: sts_lib.load(EARLIER)}
    cells = (
        [source, f"{len(rows['label']):,}", name, *summary(rows, scorer_of(model)(rows))]
        for source, rows in left_out.items()
        for name, model in models.items()
    )
    print_table(["Left out", "Pairs", "Model", "AUC", "Wrong at 4.5", "Found"], cells)


if __name__ == "__main__":
    main()
