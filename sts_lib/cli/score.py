"""`sts score`."""

import logging

import click

from sts_lib.cli.options import engine_options, output_options, reading_options, translation_options
from sts_lib.models import load
from sts_lib.runs.engine import Engine
from sts_lib.runs.job import Destination, run
from sts_lib.runs.record import describe_job
from sts_lib.runs.scoring import scoring_step
from sts_lib.runs.translating import translated
from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.layout import Overrides
from sts_lib.text.translation import Translator

log = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@output_options
@click.option("--model", "model_name", metavar="NAME|DIR", help="See `sts models`.")
@click.option("--lexicon", metavar="DIR", help="The lexicon that the model was trained with.")
@click.option("--details", is_flag=True, help="Add overlap, coverage and the four conflict flags.")
@click.option("--prefix", help="Put this before the names of the new columns.")
@translation_options
@reading_options
@engine_options
def score(
    inputs: tuple[str, ...],
    destination: Destination,
    model_name: str | None,
    lexicon: str | None,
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
    model = load(model_name, lexicon=lexicon)
    pairs = open_pairs(inputs, columns, overrides, limit=limit, locate=engine.locate)
    step = scoring_step(model, pairs.schema.names, details=details, prefix=prefix)
    options = {
        "details": details,
        "prefix": step.prefix,
        "translate": translator and translator.spec,
    }
    job = describe_job("score", model.signature, engine.name, pairs, options)
    counts = run(engine, pairs, translated(step, translator), job, destination)
    log.info("%s. Model %s.", counts, model.signature)
