"""Options of the commands that read recipes or labelled pairs."""

import functools
from collections.abc import Callable
from typing import Any

import click

from sts_lib.cli.options import Command, reading_options
from sts_lib.evaluation.datasets import SetReader
from sts_lib.evaluation.labels import Labelling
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
    """Gives `reader`."""

    @functools.wraps(command)
    def wrapper(
        columns: Any, limit: Any, overrides: Any, label: Any, scale: Any, **rest: Any
    ) -> Any:
        reader = SetReader(columns, overrides, Labelling(label, scale), limit)
        return command(**rest, reader=reader)

    label = click.option("--label", metavar="COLUMN", help="A table's column of labels.")
    scale = click.option(
        "--scale",
        nargs=2,
        type=float,
        metavar="LOW HIGH",
        help="A table's labels for unrelated and for equivalent. Default: 0 5, or 0 1.",
    )
    return label(scale(reading_options(wrapper)))
