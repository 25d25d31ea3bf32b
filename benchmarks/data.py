"""The public data that benchmarks run on, laid out as docs/training.md describes."""

from pathlib import Path

import click

RESERVED = 60_000
"""The rows of pairs.parquet with a lower id fed no lexicon and no model."""

data_argument = click.argument(
    "data", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
