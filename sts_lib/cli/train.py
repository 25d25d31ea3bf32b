"""`sts train`."""

import os
from pathlib import Path

import click

from sts_lib.evaluation import train as training
from sts_lib.evaluation.datasets import read_sets
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.recipe import load_recipe
from sts_lib.models.storage import require_room_for_model

_EXISTING = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=_EXISTING)
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="The model's folder."
)
@click.option(
    "--recipe",
    default=DEFAULT_MODEL,
    show_default=True,
    help="A shipped recipe's name, or a TOML file.",
)
@click.option(
    "--exclude",
    multiple=True,
    type=_EXISTING,
    help="A test set, whose pairs are dropped from training. Repeatable.",
)
@click.option(
    "--lexicon", type=_EXISTING, help="A folder of lexicon parts that replace the shipped ones."
)
@click.option(
    "--threads", type=click.IntRange(1), default=os.cpu_count() or 1, help="Default: all cores."
)
@click.option("--overwrite", is_flag=True, help="Replace the model in the output folder.")
def train(
    inputs: tuple[Path, ...],
    output: Path,
    recipe: str,
    exclude: tuple[Path, ...],
    lexicon: Path | None,
    threads: int,
    overwrite: bool,
) -> None:
    """Fit a recipe on labelled pairs."""
    require_room_for_model(output, overwrite)
    model = training.train(
        load_recipe(recipe), read_sets(inputs), read_sets(exclude), lexicon, threads
    )
    model.save(output, overwrite=overwrite)
    pairs = sum(each["pairs"] for each in model.training["sets"])
    click.echo(f"Trained {model.signature} on {pairs:,} pairs, and saved it in {output}.", err=True)
