"""`sts leaks`."""

import logging
from dataclasses import replace
from functools import partial

import click
import pyarrow as pa

from sts_lib.cli import options
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.jobs.leaks.benchmarks import OPTION, Benchmarks
from sts_lib.jobs.leaks.job import run_leaks
from sts_lib.jobs.leaks.summary import summary_of
from sts_lib.jobs.leaks.texts import searched_fields
from sts_lib.jobs.scoring.choosing import ModelChooser, resumed_signature
from sts_lib.jobs.scoring.language import warn_of_language
from sts_lib.leaks.finder import VERBATIM, Finder
from sts_lib.leaks.judge import Judge
from sts_lib.outputs.destination import Destination, full_address
from sts_lib.outputs.job import Job
from sts_lib.outputs.record import describe_files, describe_job
from sts_lib.tables.inputs import open_table
from sts_lib.tables.layout import Overrides

log = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option(
    "--benchmark",
    metavar="INPUT",
    multiple=True,
    required=True,
    help="A test set, with an item in each row. Repeatable.",
)
@click.option(
    "--column",
    metavar="C",
    multiple=True,
    help="Search only this column, or this dotted path. Repeatable. Default: every text of a row.",
)
@click.option(OPTION, metavar="C", multiple=True, help="The items' column. Repeatable.")
@options.output_options
@click.option("--clean", metavar="OUT", help="Also write the input, less the rows that match.")
@click.option(
    "--min-score",
    type=float,
    metavar="X",
    help="A rewording scores X or more, and a short one needs more. The default is 3 for "
    "softalign-3, where 2.75 also finds the same problem with other numbers.",
)
@click.option("--verbatim", is_flag=True, help="Find only copies, which needs no model.")
@options.file_options
@options.model_options
@options.engine_options
def leaks(
    inputs: tuple[str, ...],
    benchmark: tuple[str, ...],
    column: tuple[str, ...],
    benchmark_column: tuple[str, ...],
    destination: Destination,
    clean: str | None,
    min_score: float | None,
    verbatim: bool,
    limit: int | None,
    overrides: Overrides,
    chooser: ModelChooser,
    engine: Engine,
) -> None:
    """Find a benchmark's items in training data, copied or reworded.

    INPUTS are tables, as for `sts score`, or plain text with a document on each line. The output
    has a row for each match, with the passage and the item side by side.

    \b
    Example:
      sts leaks train.jsonl --benchmark test.jsonl --benchmark-column question \\
        -o leaks.csv --clean clean.jsonl
    """
    if clean in ("", "-"):
        raise StsError("--clean needs the name of a folder or a file.")
    if verbatim and (chooser.named or chooser.second):
        raise StsError("--verbatim uses no model. Leave out the one or the other.")
    read = partial(open_table, places=engine)
    benchmarks = Benchmarks.read(benchmark, benchmark_column, read)
    model = None if verbatim else chooser.choose(resumed=resumed_signature(engine, destination))
    finder = Finder(benchmarks.items, Judge.of(model, min_score))
    for each in benchmarks.each:
        finder.tell_left_out(each.name, each.items, partial(benchmarks.label, each))
        if model:
            warn_of_language(model, benchmarks.sample(each), None)

    def columns(first_rows: pa.Table) -> tuple[str, ...]:
        """One input may lack another's column, unless that is named."""
        fields = searched_fields(first_rows, column)
        return tuple(dict.fromkeys(field.column for field in fields)) if column else ()

    table = read(inputs, columns, overrides, named=column, limit=limit, is_list=True)
    fields = searched_fields(table.first_rows, column)
    table = replace(table, columns=tuple(dict.fromkeys(field.column for field in fields)))
    table = destination.prepare(table, engine, clean, only_there=True)
    reference = benchmarks.table
    settings = {
        "columns": [field.name for field in fields],
        "benchmarks": [file.name for file in reference.files],
        "benchmark_columns": [[field.name for field in x.fields] for x in benchmarks.each],
        "min_score": finder.judge and finder.judge.min_score,
        "clean": clean and full_address(clean, engine),
    }
    signature = model.signature if model else VERBATIM
    description = describe_job("leaks", signature, engine.name, table, settings)
    description["inputs"] += [
        x for x in describe_files(reference) if x not in description["inputs"]
    ]
    job = Job(engine, table, description, destination, reference)
    for line in summary_of(run_leaks(job, finder, benchmarks, fields, clean)):
        log.info("%s", line)
