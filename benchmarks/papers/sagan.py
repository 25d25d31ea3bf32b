"""Sagan's Tables 1, 2, 3 and 5."""

import sts_lib
from benchmarks.papers import published
from benchmarks.papers.bench import Bench, beside, correlations, scored, table, trained
from sts_lib.evaluation.datasets import read_sets
from sts_lib.models.recipe import Recipe, load_recipe

LEARNERS = ("Polynomial SVR", "MLP", "Linear regression")


def tables(bench: Bench) -> dict[str, str]:
    svr = load_recipe("sagan-run1")
    others = ({"method": "mlp", "hidden": [16]}, {"method": "linear"})
    recipes = [svr, *(Recipe.from_table(svr.table | {"learner": each}) for each in others)]
    sets = {each.name.partition("/")[2]: each for each in bench.sets("2012-train")}
    (sets["RTE-3"],) = read_sets([bench.data / "nltk_data/corpora/rte.zip"])

    def folded(recipe: Recipe, *names: str) -> float:
        return correlations(bench.protocol(recipe, [sets[x] for x in names], "k-fold"))["ALL"]

    def tested(recipe: Recipe, training: list[str], test: str) -> float:
        model = trained(recipe, [sets[name] for name in training], [sets[test]])
        return correlations(scored(model, [sets[test]]))["ALL"]

    def row(title: str, ours: list[float], theirs: tuple[float, ...]) -> list[str]:
        return [title, *(beside(x, y, 2) for x, y in zip(ours, theirs, strict=True))]

    first = [folded(recipe, "MSRpar", "MSRvid") for recipe in recipes]
    second = [
        each
        for name, theirs in published.BY_TRAINING_SET.items()
        for each in (
            row(
                f"{name}, tested on MSRpar", [tested(x, [name], "MSRpar") for x in recipes], theirs
            ),
            row(f"{name}, 10-fold", [folded(recipe, name) for recipe in recipes], theirs),
        )
    ]
    third = []
    for (other, test), theirs in published.WITH_RTE.items():
        training = [other, "RTE-3"] if other else ["RTE-3"]
        third.append([" + ".join(training), test, beside(tested(svr, training, test), theirs)])
    runs = [
        correlations(scored(sts_lib.load(f"sagan-run{run}"), bench.sets("2012")))
        for run in (1, 2, 3)
    ]
    fifth = (
        [name, *(beside(run[name], x) for run, x in zip(runs, theirs, strict=True))]
        for name, theirs in published.OFFICIAL_2012.items()
    )
    return {
        "sagan_1": table(
            ["Training", *LEARNERS], [row("MSRpar + MSRvid", first, published.CROSS_VALIDATED)]
        ),
        "sagan_2": table(["Training", *LEARNERS], second),
        "sagan_3": table(["Training", "Test", "Pearson"], third),
        "sagan_5": table(["", "Run 1", "Run 2", "Run 3"], fifth),
    }
