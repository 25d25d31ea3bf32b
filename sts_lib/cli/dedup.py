"""`sts dedup`."""

import logging

import click

from sts_lib.cli import options
from sts_lib.cli.list_options import ListInputs, list_job, list_options, warn_if_rows_hold_more
from sts_lib.counts import counted
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.jobs.mine import run_dedup, tell_search
from sts_lib.jobs.scoring.choosing import ModelChooser, resumed_signature
from sts_lib.jobs.scoring.thresholds import meaning_of
from sts_lib.mining.in_memory import duplicate_search
from sts_lib.mining.search import DUPLICATE_SCORE
from sts_lib.mining.shapes import Holds, Shape, added_columns
from sts_lib.outputs.destination import Destination, full_address
from sts_lib.outputs.passing_on import passing_rows_on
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
@click.option(
    "--prefer", metavar="C", help="Of each set, keep the row with the highest value here."
)
@click.option("--prefer-longest", is_flag=True, help="Of each set, keep the longest text.")
@click.option("--mark", is_flag=True, help="Keep every row, and add group, duplicate and score.")
@options.prefix_option
@list_options
@options.model_options
@options.engine_options
def dedup(
    lists: ListInputs,
    destination: Destination,
    rejected: str | None,
    min_score: float | None,
    mark: bool,
    prefix: str | None,
    chooser: ModelChooser,
    engine: Engine,
) -> None:
    """Keep the first of each set of near-duplicates, with all its columns.

    INPUTS are as for `sts mine`. With --reference, the rows that repeat one of its texts are
    dropped instead. A list with no other column can be written as a .txt file.

    \b
    Example:
      sts dedup faq.csv --column text -o clean.csv --rejected dropped.csv
    """
    if destination.address is None or rejected in ("", "-"):
        raise StsError("The kept rows need a folder or a file (-o), and so do rejected ones.")
    opened = lists.open(engine, destination, rejected)
    warn_if_rows_hold_more(opened)
    model = chooser.choose(resumed=resumed_signature(engine, destination))
    search, fields = duplicate_search(model, min_score), opened.fields.texts
    outputs: list[tuple[str, Holds]] = [(destination.address, "marked" if mark else "kept")]
    outputs += [(rejected, "rejected")] if rejected else []
    ours = [name for _, holds in outputs for name in added_columns(holds, fields.names).names]
    prefix = choose_prefix(ours, opened.texts.schema.names, prefix) if ours else ""
    settings = {
        "min_score": search.min_score,
        "rejected": rejected and full_address(rejected, engine),
        "prefix": prefix,
        "prefer": fields.prefer and fields.prefer.name,
        "prefer_longest": fields.prefer_longest or None,
        "mark": mark or None,
    }
    job = list_job("dedup", opened, model, engine, settings, destination)
    job, columns = passing_rows_on(job, [address for address, _ in outputs])
    shapes = [
        (address, Shape(holds, own, fields.names, prefix))
        for (address, holds), own in zip(outputs, columns, strict=True)
    ]
    record = run_dedup(job, search, model, opened.fields, shapes)
    tell_search(record)
    log.info(
        "%s %s, and %s %s that %s, with a score of %g or more.",
        "Found" if mark else "Kept",
        counted(record["kept"], "row") + (" to keep" if mark else ""),
        "marked" if mark else "dropped",
        f"{record['rejected']['duplicate']:,}",
        "repeat the reference" if opened.reference else "repeat a kept one",
        search.min_score,
    )
    advice = "" if rejected or mark else " To read the dropped rows, add --rejected FILE."
    log.info("%s%s", meaning_of(model.signature, search.min_score), advice)
