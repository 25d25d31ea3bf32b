"""`sts train`."""

import logging
import math
from dataclasses import replace
from pathlib import Path

import click
from click.core import ParameterSource

from sts_lib.cli.options import engine_options, lexicon_option, local_model
from sts_lib.cli.training_options import labelled_options, recipe_option
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import SetReader
from sts_lib.evaluation.labels import Labelling
from sts_lib.jobs.scoring.language import warn_of_language
from sts_lib.models.model import DEFAULT_MODEL, Model, load_fitted, stored_model
from sts_lib.models.recipe import DEFAULT_RECIPE, load_recipe
from sts_lib.models.remote import require_room, save_model
from sts_lib.models.storage import LEXICON, StoredModel
from sts_lib.storage.paths import AnyPath
from sts_lib.training import job as training
from sts_lib.training.adapting import Adapter
from sts_lib.training.held_out import DEFAULT_SHARE
from sts_lib.training.trainer import Trainer, recipe_parts

log = logging.getLogger(__name__)

FEW_PAIRS = 2000


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="DIR", help="The model's folder.")
@click.option("--overwrite", is_flag=True, help="Replace the model in that folder.")
@click.option(
    "--from",
    "parent",
    metavar="NAME|DIR",
    help="Adapt this model to the labels, in place of fitting a recipe from the start.",
)
@recipe_option(DEFAULT_RECIPE)
@click.option(
    "--hold-out",
    type=click.FloatRange(0, 1, max_open=True),
    metavar="SHARE",
    help="Keep this share of the pairs from the model, to measure and calibrate on. "
    f"Default: {DEFAULT_SHARE} with --from, or else 0.",
)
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
    parent: str | None,
    recipe_name: str,
    hold_out: float | None,
    exclude: tuple[str, ...],
    lexicon: Path | None,
    reader: SetReader,
    engine: Engine,
) -> None:
    """Adapt a model to labelled pairs, or fit a recipe on them.

    INPUTS are labelled tables, SemEval's folders or input files, STS-B's files, or RTE's. It
    reports Pearson's r on held-out pairs, before and after.

    \b
    Example:
      sts train labelled.csv --label grade --from softalign-3 -o my-model
    """
    if not output:
        raise StsError("The output's name is empty. Name a folder with -o.")
    source = click.get_current_context().get_parameter_source("recipe_name")
    names_a_recipe = source is not ParameterSource.DEFAULT
    if parent is not None and names_a_recipe:
        raise StsError("An adapted model keeps its parent's recipe. Give --from or --recipe.")
    if hold_out is None:
        hold_out = 0 if parent is None else DEFAULT_SHARE
    if math.isnan(hold_out):
        raise StsError("--hold-out takes a share of at least 0 and under 1.")
    folder = engine.locate(output)
    require_room(folder, overwrite)
    tests = replace(reader, labelling=None, limit=None).open(exclude)
    excluded = [each.load() for each in tests]

    trainer: Trainer | Adapter
    if parent is None:
        recipe = load_recipe(recipe_name)
        trainer = Trainer(recipe, recipe_parts(recipe, lexicon), excluded, hold_out)
        before = _default_model()
    else:
        before = load_fitted(local_model(parent), lexicon=lexicon)
        trainer = Adapter(stored_model(before), excluded, hold_out)
        _refuse_to_lose_a_lexicon(trainer.parent, folder)
        reader = replace(reader, labelling=replace(reader.labelling or Labelling(), any_scale=True))
    sources = reader.open(inputs)
    # The user's lexicon, or the multilingual part, may know words that the default model does not.
    if before and (parent or not (lexicon or "multilingual" in recipe.features.part_names())):
        for each in sources:
            warn_of_language(before, each.pairs, None)
    model = training.train(engine, trainer, sources, before)
    has_lexicon = isinstance(trainer, Adapter) and trainer.parent.holds_its_lexicon
    _save(model, folder, overwrite, has_lexicon)
    for note in model.training["notes"]:
        log.info(note)
    pairs = sum(each["pairs"] for each in model.training["sets"])
    log.info("Trained %s on %s pairs, and saved it in %s.", model.signature, f"{pairs:,}", folder)
    if parent is None and not names_a_recipe and pairs < FEW_PAIRS:
        log.info("With so few pairs, --from %s usually gives a better model.", DEFAULT_MODEL)


def _refuse_to_lose_a_lexicon(parent: StoredModel, folder: AnyPath) -> None:
    """A remote model is saved without a lexicon, and the one in its folder is removed."""
    if parent.holds_its_lexicon and not isinstance(folder, Path) and (folder / LEXICON).exists():
        raise StsError(f"The new model may need the lexicon in {folder}. Name another folder.")


def _default_model() -> Model | None:
    """It does not open while the shipped lexicon is being rebuilt."""
    try:
        return load_fitted(DEFAULT_MODEL)
    except StsError as error:
        log.warning("There is no figure from before: %s", error)
        return None


def _save(model: StoredModel, folder: AnyPath, overwrite: bool, with_lexicon: bool) -> None:
    if with_lexicon and isinstance(folder, Path):
        return model.save(folder, with_lexicon, overwrite)
    save_model(model, folder, overwrite)
    if with_lexicon:
        log.warning(
            "The parent's lexicon is not copied to a remote folder. Name it with --lexicon."
        )
