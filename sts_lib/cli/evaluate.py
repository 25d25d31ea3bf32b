"""This is the command `sts evaluate`."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import click

from sts_lib.cli import options
from sts_lib.cli.training_options import folds_option, labelled_options
from sts_lib.engine.in_process import InProcess
from sts_lib.engine.protocol import Engine
from sts_lib.english.translation import Translator
from sts_lib.errors import StsError
from sts_lib.evaluation import results
from sts_lib.evaluation.answers import answer_files, write_answers
from sts_lib.evaluation.datasets import SetReader
from sts_lib.evaluation.measuring import measure, scores_by
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.jobs.scoring.forecast import tell_forecast
from sts_lib.jobs.scoring.language import warn_of_language
from sts_lib.models import load
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.recipe import DEFAULT_RECIPE, load_recipe
from sts_lib.models.transformers.library import split_name
from sts_lib.training.protocols import PROTOCOLS, Experiment


def _weights(_context: object, _option: object, given: Sequence[str]) -> dict[str, float]:
    weights = {}
    for name, _, weight in (each.rpartition("=") for each in given):
        weights[name] = click.FLOAT(weight)
        if not name or not 0 < weights[name] < math.inf:
            raise click.BadParameter("it takes a set's name and a number over 0, like MSRpar=2.")
    return weights


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option(
    "--model",
    "first",
    metavar="NAME|DIR",
    help=f"Default: {DEFAULT_MODEL}, or with --protocol {DEFAULT_RECIPE}.",
)
@click.option("--against", metavar="NAME|DIR", help="A second model, for a paired test.")
@options.lexicon_option
@options.second_opinion_options
@click.option(
    "--protocol",
    type=click.Choice(list(PROTOCOLS)),
    help="Train on part of the inputs and score the rest. --model and --against then name recipes.",
)
@folds_option
@click.option(
    "--difficulty",
    multiple=True,
    metavar="SET=WEIGHT",
    callback=_weights,
    help="A set's factor in the mean of Spearman. Repeatable. Default: 1.",
)
@click.option(
    "--resamples",
    type=click.IntRange(0, 100_000),
    default=results.DEFAULT_RESAMPLES,
    show_default=True,
    help="For the bootstrap.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table.")
@click.option(
    "--answers",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the scores to this folder, in SemEval's answer format.",
)
@click.option("--overwrite", is_flag=True, help="Replace earlier answers.")
@options.translation_options
@labelled_options
@options.engine_options
def evaluate(
    inputs: tuple[str, ...],
    first: str | None,
    against: str | None,
    lexicon: Path | None,
    second_opinion: str | None,
    doubt: tuple[float, float] | None,
    protocol: str | None,
    folds: int,
    difficulty: dict[str, float],
    resamples: int,
    as_json: bool,
    answers: Path | None,
    overwrite: bool,
    translator: Translator | None,
    reader: SetReader,
    engine: Engine,
) -> None:
    """Correlate a model's scores with gold labels.

    INPUTS are SemEval's folders or input files, the STS benchmark's files, or labelled tables.

    \b
    Example:
      sts evaluate labelled.csv --label grade --model my-model \\
        --against softalign-3
    """
    if first is None:
        first = DEFAULT_RECIPE if protocol else DEFAULT_MODEL
    names = [first, against] if against else [first]
    sources = reader.open(inputs)
    weights = results.difficulties(difficulty, [source.name for source in sources])
    files = answer_files(sources, answers, overwrite) if answers else {}
    models: list[tuple[str, Fingerprints | None]]
    if protocol:
        if answers or translator or not isinstance(engine, InProcess):
            raise StsError("--protocol runs without Spark, --translate and --answers.")
        if second_opinion is not None or doubt:
            raise StsError("--protocol trains recipes, which take no --second-opinion or --doubt.")
        recipes = list(map(load_recipe, names))
        sets = [source.load() for source in sources]
        scored = Experiment(sets, protocol, folds, lexicon, engine.threads).run(*recipes)
        models = [(f"{name}, {protocol}", None) for name in names]
    else:
        loaded = [
            load(options.local_model(name), lexicon=None if split_name(name)[0] else lexicon)
            for name in names
        ]
        loaded[0] = load(loaded[0], second_opinion=second_opinion, doubt=doubt)
        for source in sources:
            warn_of_language(loaded[0], source.pairs, translator)
        for model in loaded:
            tell_forecast(model, *(each.pairs for each in sources))
        score = scores_by(loaded)
        scored = [measure(engine, source, score, len(loaded), translator) for source in sources]
        models = [(each.signature, Fingerprints.of_model(each)) for each in loaded]
    for each in scored if files else ():
        write_answers(each, files[each.name])
    if files and not any(each.has_label.any() for each in scored):
        click.echo(f"There is no gold to compare with. The answers are in {answers}.", err=True)
        return
    found = results.evaluate(scored, models, weights, resamples)
    click.echo(json.dumps(found, indent=2) if as_json else results.as_table(found))
