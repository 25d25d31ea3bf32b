"""This is the command `sts score`."""

import logging

import click

from sts_lib.cli import options
from sts_lib.engine.protocol import Engine
from sts_lib.english.translation import Translator
from sts_lib.jobs.score import add_columns
from sts_lib.jobs.scoring.baseline import warn_of_high_baseline
from sts_lib.jobs.scoring.choosing import ModelChooser, resumed_signature
from sts_lib.jobs.scoring.forecast import tell_forecast
from sts_lib.jobs.scoring.language import warn_of_language
from sts_lib.jobs.scoring.new_columns import score_columns
from sts_lib.outputs.destination import Destination
from sts_lib.outputs.job import Job
from sts_lib.outputs.record import describe_job
from sts_lib.pair_model import annotation_schema, details_given
from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.layout import Overrides

log = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@options.output_options
@options.model_options
@options.details_option
@options.prefix_option
@options.translation_options
@options.reading_options
@options.engine_options
def score(
    inputs: tuple[str, ...],
    destination: Destination,
    chooser: ModelChooser,
    details: bool,
    prefix: str | None,
    translator: Translator | None,
    columns: tuple[str, ...],
    limit: int | None,
    overrides: Overrides,
    engine: Engine,
) -> None:
    """Add a score from 0 to 5 to every pair.

    INPUTS are Parquet, CSV, TSV or JSON Lines files, gzipped or not; folders or globs of them; or
    - for standard input. A text file's layout is told from its head, unless options state it.

    \b
    Example:
      sts score pairs.csv --columns question1 question2 --details -o scores.csv
    """
    pairs = open_pairs(inputs, columns, overrides, limit=limit, places=engine)
    pairs = destination.prepare(pairs, engine)
    model = chooser.choose(resumed=resumed_signature(engine, destination))
    new = score_columns(model, pairs.schema.names, details=details, prefix=prefix)
    warn_of_language(model, pairs, translator)
    warn_of_high_baseline(model, pairs, None)
    tell_forecast(model, pairs)
    settings = {
        "details": details,
        "prefix": new.prefix,
        "translate": translator and translator.spec,
    }
    description = describe_job("score", model.signature, engine.name, pairs, settings)
    said = annotation_schema(details_given(model, details))
    description["annotations"] = dict(zip(said.names, new.names, strict=True))
    counts = add_columns(Job(engine, pairs, description, destination), new, translator)
    log.info("%s. Model %s.", counts, model.signature)
