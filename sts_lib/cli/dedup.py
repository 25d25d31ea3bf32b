"""`sts dedup`."""

import logging

import click

from sts_lib.cli import options
from sts_lib.cli.list_options import ListInputs, list_job, list_options
from sts_lib.counts import counted
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.jobs.mine import run_dedup, tell_search
from sts_lib.jobs.scoring.choosing import ModelChooser, resumed_signature
from sts_lib.mining.duplicates import VERDICT
from sts_lib.mining.in_memory import duplicate_search
from sts_lib.mining.search import DUPLICATE_SCORE
from sts_lib.outputs.job import Destination
from sts_lib.storage.paths import resolved
from sts_lib.tables.columns import choose_prefix

log = logging.getLogger(__name__)


@click.command()
@options.output_options
@click.option("--rejected", metavar="OUT", help="Also write each dropped row, and what it repeats.")
@click.option(
    "--min-score",
    type=float,
    metavar="X",
    help=f"Duplicates score X or more, and have no conflict. Default: {DUPLICATE_SCORE:g}.",
)
@options.prefix_option
@list_options
@options.model_options
@options.engine_options
def dedup(
    lists: ListInputs,
    destination: Destination,
    rejected: str | None,
    min_score: float | None,
    prefix: str | None,
    chooser: ModelChooser,
    engine: Engine,
) -> None:
    """Keep the first of each set of near-duplicates, with all its columns.

    INPUTS are as for `sts mine`. With --reference, the rows that repeat one of its texts are
    dropped instead. A list with no other column can be written as a .txt file.
    """
    if destination.address is None or rejected in ("", "-"):
        raise StsError("The kept rows need a folder or a file (-o), and so do rejected ones.")
    texts, reference = tables = lists.open(engine)
    model = chooser.choose(resumed=resumed_signature(engine, destination))
    search = duplicate_search(model, min_score)
    prefix = choose_prefix(VERDICT.names, texts.schema.names, prefix) if rejected else ""
    settings = {
        "min_score": search.min_score,
        "rejected": rejected and str(resolved(engine.locate(rejected))),
        "prefix": prefix,
    }
    job = list_job("dedup", tables, model, engine, settings, destination)
    addresses = [destination.address, *([rejected] if rejected else [])]
    record = run_dedup(job, search, model, addresses, [prefix + name for name in VERDICT.names])
    tell_search(record)
    log.info(
        "Kept %s, and dropped %s that %s, with a score of %g or more.",
        counted(record["kept"], "row"),
        f"{record['rejected']['duplicate']:,}",
        "repeat the reference" if reference else "repeat a kept one",
        search.min_score,
    )
