"""What `sts mine` and `sts dedup` share: a list of texts, and perhaps a reference."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import click

from sts_lib.cli import options
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.jobs.scoring.language import warn_unless_english
from sts_lib.models.transformers.composite import Composite
from sts_lib.outputs.job import Destination, Job
from sts_lib.outputs.record import describe_files, describe_job
from sts_lib.pair_model import PairModel
from sts_lib.tables.inputs import open_texts
from sts_lib.tables.layout import Overrides
from sts_lib.tables.sources import InputTable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ListInputs:
    inputs: tuple[str, ...]
    column: str | None
    reference: tuple[str, ...]
    reference_column: str | None
    limit: int | None
    overrides: Overrides

    def open(self, engine: Engine) -> tuple[InputTable, InputTable | None]:
        """The reading options describe the inputs. A reference's layout is told from its head."""
        locate = engine.locate
        texts = open_texts(
            self.inputs, self.column, self.overrides, limit=self.limit, locate=locate
        )
        if not self.reference:
            return texts, None
        read = partial(open_texts, self.reference, option="--reference-column", locate=locate)
        if self.column and not self.reference_column:
            with suppress(StsError):  # It may lack a column of that name.
                return texts, read(texts.columns[0])
        reference = read(self.reference_column)
        if self.column and not self.reference_column and len(reference.schema) > 1:
            log.info("The reference's texts are in %r.", reference.columns[0])
        return texts, reference


def list_job(
    command: str,
    tables: tuple[InputTable, InputTable | None],
    model: PairModel,
    engine: Engine,
    settings: Mapping[str, Any],
    destination: Destination,
    **recorded: Any,
) -> Job:
    texts, reference = tables
    for table in filter(None, tables):
        warn_unless_english(model, table, None)
    if isinstance(model, Composite):
        log.info("A transformer is slow, so try a long list with --limit first.")
    files = describe_files(reference) if reference else []
    settings = {
        **settings,
        "column": texts.columns[0],
        "reference": [file.name for file in reference.files] if reference else [],
        "reference_column": reference and reference.columns[0],
    }
    description = describe_job(command, model.signature, engine.name, texts, settings) | recorded
    description["inputs"] += [file for file in files if file not in description["inputs"]]
    return Job(engine, texts, description, destination, reference)


def list_options(command: options.Command) -> options.Command:
    """Add the options that a command gets as its argument `lists`."""
    return options.with_options(
        options.gathered(command, "lists", ListInputs),
        click.argument("inputs", nargs=-1, required=True),
        click.option(
            "--column", metavar="C", help="The texts' column, by name or position from 1."
        ),
        click.option(
            "--reference",
            metavar="INPUT",
            multiple=True,
            help="Compare the inputs with these texts, and not with each other.",
        ),
        click.option("--reference-column", metavar="C", help="As --column, for the reference."),
        options.file_options,
    )
