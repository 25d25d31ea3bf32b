"""Jobs share these options. A group of them hands its command one checked argument."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from sts_lib.engine.in_process import InProcess
from sts_lib.engine.protocol import Engine
from sts_lib.english.translation import DEFAULT_TIMEOUT, Translator
from sts_lib.errors import StsError
from sts_lib.jobs.scoring.choosing import ModelChooser
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.remote import fetch_lexicon, fetch_model, fetch_transformer
from sts_lib.models.transformers.library import split_name
from sts_lib.models.transformers.second_opinion import DEFAULT_DOUBT
from sts_lib.outputs.destination import Destination
from sts_lib.storage.paths import AnyPath, is_remote, is_table_name
from sts_lib.tables.catalogs import TABLE_FORMATS
from sts_lib.tables.layout import Overrides

Command = Callable[..., Any]

details_option = click.option(
    "--details", is_flag=True, help="Add the model's details, such as its conflict flags."
)
prefix_option = click.option("--prefix", help="Put this before the names of the new columns.")
score_column_option = click.option(
    "--score-column", metavar="COLUMN", help="Take the scores from this column of the input."
)


def with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    return functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def gathered(command: Command, name: str, make: Callable[..., Any]) -> Command:
    """Hand the options that `make` takes to it, and its result to the command, as `name`."""
    taken = inspect.signature(make).parameters

    @functools.wraps(command)
    def wrapper(**options: Any) -> Any:
        value = make(**{key: options.pop(key) for key in taken if key in options})
        return command(**options, **{name: value})

    return wrapper


class _LexiconFolder(click.Path):
    """A remote one stays an address, until there is an engine to fetch it."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return value if is_remote(str(value)) else super().convert(value, param, ctx)


def lexicon_option(command: Command) -> Command:
    """Add options that pass `lexicon`, a folder on this machine."""

    def local(lexicon: Path | str | None) -> Path | None:
        return fetch_lexicon(locate(lexicon)) if isinstance(lexicon, str) else lexicon

    return click.option(
        "--lexicon",
        type=_LexiconFolder(exists=True, file_okay=False, path_type=Path),
        metavar="DIR",
        help="A folder of lexicon parts that replace the shipped ones.",
    )(gathered(command, "lexicon", local))


def _limit_torch_threads() -> None:
    if threads := click.get_current_context().params.get("threads"):
        os.environ["OMP_NUM_THREADS"] = str(threads)  # PyTorch reads it when it is imported.


def local_model(name: str) -> str:
    """Give what `load` takes: the name or folder itself, or the copy of a remote model."""
    kind, place = split_name(name)
    if kind is None:
        return str(fetch_model(locate(name))) if is_remote(name) else name
    _limit_torch_threads()
    if is_remote(place):
        return f"{kind}:{fetch_transformer(locate(place))}"
    return name


def second_opinion_options(command: Command) -> Command:
    """Add options that pass `second_opinion` and `doubt`, the arguments of `load`."""

    def local(second_opinion: str | None) -> str | None:
        return second_opinion and local_model(second_opinion)

    return with_options(
        gathered(command, "second_opinion", local),
        click.option(
            "--second-opinion",
            metavar="MODEL",
            help="A slower model, to ask about the pairs in doubt. Adds the column `asked`.",
        ),
        click.option(
            "--doubt",
            type=float,
            nargs=2,
            metavar="LOW HIGH",
            help="The first scores that are in doubt. Default: {:g} {:g}.".format(*DEFAULT_DOUBT),
        ),
    )


def model_options(command: Command, *, asks_again: bool = True) -> Command:
    """Add options that pass `chooser`."""

    def chooser(model: Any, lexicon: Any, second_opinion: Any = None, doubt: Any = None) -> Any:
        _limit_torch_threads()  # A record may lead to a transformer that no option names.
        return ModelChooser.of(model and local_model(model), lexicon, second_opinion, doubt)

    named = click.option(
        "--model",
        metavar="NAME|DIR",
        help="A shipped or a trained model, or encoder:, cross-encoder: or nli:NAME|DIR. "
        f"Default: {DEFAULT_MODEL}, unless a calibration or a run record names another.",
    )
    more = [second_opinion_options] if asks_again else []
    return with_options(gathered(command, "chooser", chooser), named, lexicon_option, *more)


def reading_options(command: Command) -> Command:
    """Add options that pass `columns`, `limit` and `overrides`, the arguments of `open_pairs`."""
    return with_options(
        file_options(command),
        click.option(
            "--columns",
            nargs=2,
            metavar="A B",
            callback=lambda _context, _option, value: value or (),
            help="The two text columns, by name or by position from 1.",
        ),
        click.option("--aligned", is_flag=True, help="Pair two files, line by line."),
    )


def file_options(command: Command) -> Command:
    """Add options that pass `limit` and `overrides`."""
    return with_options(
        gathered(command, "overrides", Overrides),
        click.option("--limit", type=click.IntRange(1), metavar="N", help="Take the first N rows."),
        click.option("--encoding", metavar="NAME", help="The encoding of text files."),
        click.option(
            "--delimiter",
            metavar="CHAR",
            callback=lambda _context, _option, value: "\t" if value in ("tab", r"\t") else value,
            help="The character between fields, or 'tab'.",
        ),
        click.option("--quoting/--no-quoting", default=None, help="Whether fields are quoted."),
        click.option("--header/--no-header", default=None, help="Whether a row names the columns."),
        click.option(
            "--skip-lines",
            type=click.IntRange(0),
            default=0,
            metavar="N",
            help="Leave out the first N lines of each text file.",
        ),
    )


def output_options(command: Command) -> Command:
    """Add options that pass `destination`."""
    return with_options(
        gathered(command, "destination", Destination),
        click.option(
            "-o",
            "--output",
            "address",
            metavar="OUT",
            callback=lambda _context, _option, value: None if value == "-" else value,
            help="A .csv, .tsv or .jsonl file. Any other name, even .json, is a Parquet folder. "
            "filter and dedup need it, and the others write CSV to stdout without it.",
        ),
        click.option(
            "--output-format",
            type=click.Choice(["csv", "tsv", "jsonl", "json"], case_sensitive=False),
            help="Write -o as one file of this format, whatever its name. json is one array.",
        ),
        click.option(
            "--table-format",
            type=click.Choice(TABLE_FORMATS),
            help="The format of a new table:NAME, or folder. Default: the catalog's.",
        ),
        click.option("--overwrite", is_flag=True, help="Replace an earlier output, on success."),
        click.option("--resume", is_flag=True, help="Go on with a run that was stopped."),
        click.option(
            "--formula-guard/--no-formula-guard",
            default=True,
            help="In CSV and TSV, put ' before text that a spreadsheet would run. Default: on.",
        ),
    )


def translation_options(command: Command) -> Command:
    """Add options that pass `translator`, which is None without --translate."""

    def translator(translate: str | None, translate_timeout: int) -> Translator | None:
        return None if translate is None else Translator.of(translate, translate_timeout)

    return with_options(
        gathered(command, "translator", translator),
        click.option(
            "--translate",
            metavar="SPEC",
            help="Put Spanish texts into English first: apertium:spa-eng, or command:PROGRAM.",
        ),
        click.option(
            "--translate-timeout",
            type=click.IntRange(1, 86_400),
            default=DEFAULT_TIMEOUT,
            metavar="SECONDS",
            help=f"The time that the translator has for a batch. Default: {DEFAULT_TIMEOUT}.",
        ),
    )


def engine_options(command: Command) -> Command:
    """Pass `engine`, and close it afterwards. Spark starts only when it is first needed."""
    return with_options(
        gathered(command, "engine", lambda master, threads, work_folder: current_engine()),
        click.option(
            "--threads", type=click.IntRange(1), metavar="N", help="Default: one for each core."
        ),
        click.option(
            "--master", metavar="URL", help="Run on Spark: local[4], yarn, sc://host, ..."
        ),
        click.option(
            "--work-folder",
            metavar="DIR",
            help="Where Spark keeps a copy of a table, if it needs one. Executors must reach it.",
        ),
    )


def locate(address: str) -> AnyPath:
    """Find a path as the running command's engine does."""
    return current_engine().locate(address)


def current_engine() -> Engine:
    """Give the engine of the running command, which closes it when it ends."""
    context = click.get_current_context()
    if __name__ not in context.meta:
        engine = _engine(context.params)
        context.meta[__name__] = context.with_resource(closing(engine))
    return context.meta[__name__]


def _engine(given: Mapping[str, Any]) -> Engine:
    master, threads = given.get("master"), given.get("threads")
    if master is None and given.get("work_folder"):
        raise StsError("--work-folder is for tables on Spark. Add --master, or leave it out.")
    if master is None:
        return InProcess(threads)
    if threads:
        raise StsError(f"--threads is for runs without Spark. Use --master 'local[{threads}]'.")
    if not find_spec("pyspark") or not find_spec("pandas"):
        raise StsError(
            "Spark needs the spark extra: pip install '.[spark]' in the project's folder. "
            "Without --master, the job runs in this process."
        )
    from sts_lib.spark.engine import SparkEngine
    from sts_lib.spark.session import check_master

    check_master(master)
    words = (
        x for value in given.values() for x in (value if isinstance(value, tuple) else [value])
    )
    names_a_table = any(isinstance(word, str) and is_table_name(word) for word in words)
    return SparkEngine(master, given.get("work_folder"), with_metastore=names_a_table)
