"""`sts mine`."""

import logging

import click

from sts_lib.cli import options
from sts_lib.cli.list_options import ListInputs, list_job, list_options
from sts_lib.counts import counted
from sts_lib.engine.protocol import Engine
from sts_lib.jobs.mine import run_mining, tell_search
from sts_lib.jobs.scoring.choosing import ModelChooser, resumed_signature
from sts_lib.mining.in_memory import mining_search
from sts_lib.mining.pairs import TEXT_COLUMNS
from sts_lib.mining.search import LARGEST_TOP, MINING_SCORE
from sts_lib.outputs.destination import Destination

log = logging.getLogger(__name__)


@click.command()
@options.output_options
@click.option(
    "--min-score",
    type=float,
    metavar="X",
    help=f"Find pairs that score X or more. Default: {MINING_SCORE:g}, or 0 with --top.",
)
@click.option(
    "--top", type=click.IntRange(1, LARGEST_TOP), metavar="K", help="Find each text's best K."
)
@list_options
@options.model_options
@options.engine_options
def mine(
    lists: ListInputs,
    destination: Destination,
    min_score: float | None,
    top: int | None,
    chooser: ModelChooser,
    engine: Engine,
) -> None:
    """Find the paraphrases in a list of texts, or between it and a reference.

    INPUTS are tables, as for `sts score`, or plain text with a text on each line. Each pair comes
    once, with the file and row of each text, its score and its flags.

    \b
    Example:
      sts mine questions.csv --column text --min-score 4 -o paraphrases.csv
    """
    opened = lists.open(engine, destination)
    model = chooser.choose(resumed=resumed_signature(engine, destination))
    search = mining_search(model, min_score, top)
    # As in the record of `sts score`, so that other commands reuse the scores.
    as_scored = {"columns": list(TEXT_COLUMNS), "translate": None}
    settings = {**as_scored, "min_score": search.min_score, "top": top}
    names = {name: name for name in search.annotations.names}
    job = list_job("mine", opened, model, engine, settings, destination, annotations=names)
    record = run_mining(job, search, model, opened.fields)
    tell_search(record)
    least = f" with a score of {search.min_score:g} or more" if search.min_score > 0 else ""
    log.info("Found %s%s.", counted(record["pairs"], "pair"), least)
