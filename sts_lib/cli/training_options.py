"""The commands that read recipes or labelled pairs share these options."""

from collections.abc import Callable
from typing import Any

import click

from sts_lib.cli.options import Command, current_engine, gathered, reading_options
from sts_lib.evaluation.datasets import SetReader
from sts_lib.evaluation.labels import Labelling, parse_label_map
from sts_lib.training.protocols import DEFAULT_FOLDS

folds_option = click.option(
    "--folds", type=click.IntRange(2), default=DEFAULT_FOLDS, show_default=True, help="For k-fold."
)


def recipe_option(default: str) -> Callable[[Command], Command]:
    return click.option(
        "--recipe",
        "recipe_name",
        metavar="NAME|FILE",
        default=default,
        show_default=True,
        help="A shipped recipe's name, or a TOML file.",
    )


def labelled_options(command: Command) -> Command:
    """Add options that pass `reader`."""

    def reader(
        columns: Any, limit: Any, overrides: Any, label: Any, scale: Any, label_map: Any
    ) -> SetReader:
        labelling = Labelling(label, scale, parse_label_map(label_map))
        return SetReader(columns, overrides, labelling, limit, current_engine())

    label = click.option("--label", metavar="COLUMN", help="A table's column of labels.")
    scale = click.option(
        "--scale",
        nargs=2,
        type=float,
        metavar="LOW HIGH",
        help="A table's labels for unrelated and for equivalent. Default: 0 5, or 0 1.",
    )
    label_map = click.option(
        "--label-map",
        multiple=True,
        metavar="WORD=NUMBER",
        help="Read this label as this number. Repeat it for each word.",
    )
    return label(scale(label_map(reading_options(gathered(command, "reader", reader)))))
