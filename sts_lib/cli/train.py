"""`sts train`."""

import logging
from dataclasses import replace
from pathlib import Path

import click

from sts_lib.cli.options import engine_options, lexicon_option
from sts_lib.cli.training_options import labelled_options, recipe_option
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import SetReader
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.recipe import load_recipe
from sts_lib.models.remote import require_room, save_model
from sts_lib.training import job as training
from sts_lib.training.fitting import recipe_parts
from sts_lib.training.trainer import Trainer

log = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="DIR", help="The model's folder.")
@click.option("--overwrite", is_flag=True, help="Replace the model in that folder.")
@recipe_option(DEFAULT_MODEL)
@click.option(
    "--exclude",
    multiple=True,
    metavar="INPUT",
    help="A test set, whose pairs are dropped from training. Repeatable.",
)
@lexicon_option
@labelled_options
@engine_options
def train(
    inputs: tuple[str, ...],
    output: str,
    overwrite: bool,
    recipe_name: str,
    exclude: tuple[str, ...],
    lexicon: Path | None,
    reader: SetReader,
    engine: Engine,
) -> None:
    """Fit a recipe on labelled pairs.

    INPUTS are labelled tables, SemEval's folders or input files, STS-B's files, or RTE's.
    """
    if not output:
        raise StsError("The output's name is empty. Name a folder with -o.")
    folder = engine.locate(output)
    require_room(folder, overwrite)
    recipe, reader = load_recipe(recipe_name), replace(reader, locate=engine.locate)
    parts, sources = recipe_parts(recipe, lexicon), reader.open(inputs)
    tests = replace(reader, labelling=None, limit=None).open(exclude)
    model = training.train(engine, Trainer(recipe, parts, [each.load() for each in tests]), sources)
    save_model(model, folder, overwrite)
    for note in model.training["notes"]:
        log.info(note)
    pairs = sum(each["pairs"] for each in model.training["sets"])
    log.info("Trained %s on %s pairs, and saved it in %s.", model.signature, f"{pairs:,}", folder)
