"""This is the command `sts featurize`."""

import logging
from pathlib import Path

import click

from sts_lib.cli.options import (
    engine_options,
    lexicon_option,
    output_options,
    prefix_option,
    reading_options,
    translation_options,
)
from sts_lib.cli.training_options import recipe_option
from sts_lib.engine.protocol import Engine
from sts_lib.english.translation import Translator
from sts_lib.features.featurizer import Featurizer
from sts_lib.jobs.score import add_columns
from sts_lib.jobs.scoring.new_columns import feature_columns
from sts_lib.lexicon.array_file import content_hash
from sts_lib.models.recipe import load_recipe
from sts_lib.outputs.destination import Destination
from sts_lib.outputs.job import Job
from sts_lib.outputs.record import describe_job
from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.layout import Overrides
from sts_lib.training.trainer import recipe_parts

log = logging.getLogger(__name__)

DEFAULT_RECIPE = "softalign-1"
"""It does not follow the default model, since programs read its columns by name."""


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@output_options
@recipe_option(DEFAULT_RECIPE)
@click.option("--all", "every", is_flag=True, help="Every feature of the set, selected or not.")
@lexicon_option
@prefix_option
@translation_options
@reading_options
@engine_options
def featurize(
    inputs: tuple[str, ...],
    destination: Destination,
    recipe_name: str,
    every: bool,
    lexicon: Path | None,
    prefix: str | None,
    translator: Translator | None,
    columns: tuple[str, ...],
    limit: int | None,
    overrides: Overrides,
    engine: Engine,
) -> None:
    """Add a recipe's features to every pair, a column each, for a learner of your own.

    INPUTS are as for `sts score`. The features are unscaled, and owe nothing to any label.

    \b
    Example:
      sts featurize pairs.csv --recipe softalign-1 -o features.csv
    """
    recipe = load_recipe(recipe_name)
    parts, names = recipe_parts(recipe, lexicon), recipe.features.names()
    chosen = names if every else recipe.selection.candidates(names)
    featurizer = Featurizer(recipe.features, parts, chosen)
    pairs = open_pairs(inputs, columns, overrides, limit=limit, places=engine)
    pairs = destination.prepare(pairs, engine)
    new = feature_columns(featurizer, pairs.schema.names, prefix)
    identity = [recipe.table["features"], chosen, [part.hash for part in parts.values()]]
    signature = f"{recipe.name}:{content_hash(identity)[:12]}"
    options = {"prefix": new.prefix, "translate": translator and translator.spec}
    job = describe_job("featurize", signature, engine.name, pairs, options)
    counts = add_columns(Job(engine, pairs, job, destination), new, translator)
    log.info("%s, with %d features of %s.", counts, len(chosen), signature)
