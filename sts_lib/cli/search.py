"""This is the command `sts search`."""

import json
from functools import partial
from pathlib import Path

import click
import tomli_w

from sts_lib.cli.options import lexicon_option
from sts_lib.cli.training_options import (
    folds_option,
    labelled_options,
    recipe_option,
)
from sts_lib.engine.in_process import usable_cores
from sts_lib.evaluation.datasets import SetReader
from sts_lib.models.recipe import DEFAULT_RECIPE, load_recipe
from sts_lib.storage.paths import require_room_for_file, write_whole
from sts_lib.training import search as searching
from sts_lib.training.protocols import PROTOCOLS, Experiment


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@recipe_option(DEFAULT_RECIPE)
@click.option(
    "--try",
    "choices",
    multiple=True,
    required=True,
    metavar="KEY=V1,V2,...",
    help="Values for one of the recipe's keys, such as learner.C=0.6,53. Repeatable.",
)
@click.option("--grid", is_flag=True, help="Try every combination. Default: one key at a time.")
@click.option("--protocol", type=click.Choice(list(PROTOCOLS)), default="k-fold", show_default=True)
@folds_option
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the best recipe as this TOML file.",
)
@click.option("--overwrite", is_flag=True, help="Replace that file.")
@lexicon_option
@labelled_options
def search(
    inputs: tuple[str, ...],
    recipe_name: str,
    choices: tuple[str, ...],
    grid: bool,
    protocol: str,
    folds: int,
    output: Path | None,
    overwrite: bool,
    lexicon: Path | None,
    reader: SetReader,
) -> None:
    """Choose a recipe's constants by cross-validation on labelled pairs.

    \b
    Example:
      sts search labelled.csv --recipe jimenez-run1 --try learner.C=0.6,53 \\
        -o best.toml
    """
    if output:
        require_room_for_file(output, overwrite)
    recipe, varied = load_recipe(recipe_name), list(map(searching.Choice.parse, choices))
    sets = [source.load() for source in reader.open(inputs)]
    experiment = Experiment(sets, protocol, folds, lexicon, usable_cores())
    goal, trials = searching.goal_of(experiment), []
    for trial in searching.search(recipe, varied, partial(searching.judge, experiment), grid):
        trials.append(trial)
        click.echo(f"{goal} {trial.figure:.4f}  {_shown(trial)}")
    best = max(trials, key=lambda trial: trial.figure)
    click.echo(f"Best: {goal} {best.figure:.4f}  {_shown(best)}")
    if output:
        write_whole(output, tomli_w.dumps(best.recipe.table).encode())


def _shown(trial: searching.Trial) -> str:
    changes = (f"{key}={json.dumps(value)}" for key, value in trial.settings.items())
    return " ".join(changes) or "the recipe as it is"
