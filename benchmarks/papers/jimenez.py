"""Jimenez's Tables 2 to 6, and run 1 with other resources."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import sts_lib
from benchmarks.papers import published
from benchmarks.papers.bench import Bench, beside, correlations, scored, short, table, trained
from sts_lib.english.translation import Translator
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.folder import open_part, part_files
from sts_lib.models.recipe import Recipe, load_recipe
from sts_lib.training.search import with_settings
from sts_lib.training.trainer import recipe_parts

YEARS = ("2012", "2013", "2014", "2015")
TRAINING = ("2012-train", *YEARS)
RUNS = ("jimenez-run1", "jimenez-run2", "jimenez-run3")
BY_RUN = ("", "Run 1", "Run 2", "Run 3")


def tables(bench: Bench, lexicon: Path) -> dict[str, str]:
    """`lexicon` has the part `word2vec`, and perhaps `glove` and `paraphrases`."""
    training, tests = bench.sets(*TRAINING), bench.sets("2016")
    protocols = {
        (name, run): bench.protocol(load_recipe(RUNS[run - 1]), training, name)
        for name, run in published.BY_YEAR
    }
    by_year = (
        [f"Run {run}, {name}", *_years(protocols[name, run], theirs)]
        for (name, run), theirs in published.BY_YEAR.items()
    )
    held_out = [correlations(protocols["held-out", run]) for run in (1, 2, 3)]
    official = [correlations(scored(sts_lib.load(name), tests)) for name in RUNS]
    run1 = load_recipe(RUNS[0])
    voting = Recipe.from_table(run1.table | {"selection": {"method": "k_best"}})
    candidates = Featurizer(run1.features, recipe_parts(run1), run1.features.names())
    pairs = MeasuredSet.joined([MeasuredSet.of(x, candidates(x.a, x.b)) for x in training])
    elected = voting.selection.select(candidates.names, pairs.values, pairs.labels)
    variants = (
        [
            title,
            beside(correlations(scored(model, tests))["Mean"], published.OFFICIAL_2016["Mean"][0]),
        ]
        for title, recipe, folder in _variants(run1, voting, lexicon)
        for model in [trained(recipe, training, tests, folder)]
    )
    return {
        "jimenez_2": table(["Feature", *YEARS], _single_features(bench, run1)),
        "elected": ", ".join(f"`{name}`" for name in elected),
        "jimenez_3": table(["", *YEARS], by_year),
        "jimenez_4": table(BY_RUN, _by_run(held_out, published.BY_SET)),
        "jimenez_5": table(BY_RUN, _by_run(official, published.OFFICIAL_2016)),
        "variants": table(["Run 1", "Mean on 2016"], variants),
        "jimenez_6": table(BY_RUN, [*_by_run([{}] * 3, published.CROSS_LINGUAL), *_spanish(bench)]),
    }


def _years(sets: Sequence[MeasuredSet], theirs: Sequence[float], column: int = 0) -> Iterator[str]:
    for year, figure in zip(YEARS, theirs, strict=True):
        ours = correlations([x for x in sets if x.name.startswith(f"{year}/")], column)["Mean"]
        # Without SMT, 2013's mean is over other sets than the paper's, so there is no gap to give.
        yield beside(ours, figure).rpartition(" (")[0] if year == "2013" else beside(ours, figure)


def _by_run(
    ours: Sequence[Mapping[str, float]], theirs: Mapping[str, Sequence[float]]
) -> Iterator[list[str]]:
    for name, figures in theirs.items():
        yield [name, *(beside(run.get(name), x) for run, x in zip(ours, figures, strict=True))]


def _single_features(bench: Bench, recipe: Recipe) -> Iterator[list[str]]:
    featurize = Featurizer(recipe.features, recipe_parts(recipe), list(published.SINGLE_FEATURES))
    sets = [MeasuredSet.of(each, featurize(each.a, each.b)) for each in bench.sets(*YEARS)]
    for column, (name, theirs) in enumerate(published.SINGLE_FEATURES.items()):
        yield [f"`{name}`", *_years(sets, theirs, column)]


def _variants(
    run1: Recipe, voting: Recipe, lexicon: Path
) -> Iterator[tuple[str, Recipe, Path | None]]:
    yield "With PPDB off", with_settings(run1, {"features.simplify": False}), None
    yield "With the features that our own vote elects", voting, None
    files = part_files(lexicon)
    narrow = "glove" if "glove" in files else "word2vec"
    vectors = {"S3": "word2vec", "N300": "word2vec", "S4": narrow, "N50": narrow}
    settings = {f"features.cardinalities.{name}.vectors": part for name, part in vectors.items()}
    own = [open_part(name, files) for name, path in files.items() if path.parent == lexicon]
    title = "With " + " and ".join(f"`{part.credit.source}`" for part in own)
    yield f"{title}, and no distilled vectors", with_settings(run1, settings), lexicon


def _spanish(bench: Bench) -> Iterator[list[str]]:
    translator = Translator.of("apertium:spa-eng")
    for each in (each for each in bench.sets("2017") if each.name.endswith("es-en")):
        english = translator.in_english(each.a, each.b)
        runs = (MeasuredSet.of(each, sts_lib.load(x).score(*english)[:, None]) for x in RUNS)
        yield [each.name, *(f"**{short(correlations([run])['ALL'])}**" for run in runs)]
