"""`sts score`."""

import logging

import click

from sts_lib.cli import options
from sts_lib.models.protocol import annotation_schema
from sts_lib.runs.choosing import ModelChooser, resumed_signature
from sts_lib.runs.engine import Engine
from sts_lib.runs.job import Destination, Job
from sts_lib.runs.record import describe_job
from sts_lib.runs.scoring import scoring_step, warn_unless_english
from sts_lib.runs.translating import translated
from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.layout import Overrides
from sts_lib.text.translation import Translator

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
    """
    pairs = open_pairs(inputs, columns, overrides, limit=limit, locate=engine.locate)
    model = chooser.choose(resumed=resumed_signature(engine, destination))
    step = scoring_step(model, pairs.schema.names, details=details, prefix=prefix)
    if not translator:
        warn_unless_english(model, pairs)
    settings = {
        "details": details,
        "prefix": step.prefix,
        "translate": translator and translator.spec,
    }
    description = describe_job("score", model.signature, engine.name, pairs, settings)
    said = annotation_schema(model.details if details else ())
    description["annotations"] = dict(zip(said.names, step.names, strict=True))
    counts = Job(engine, pairs, translated(step, translator), description, destination).run()
    log.info("%s. Model %s.", counts, model.signature)
