"""What `sts mine` and `sts dedup` share: a list of texts, and perhaps a reference."""

import logging
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import click
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.cli import options
from sts_lib.cli.repeating import typed_words
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.jobs.mine import FieldsOf
from sts_lib.jobs.scoring.baseline import warn_of_high_baseline
from sts_lib.jobs.scoring.language import warn_of_language
from sts_lib.mining.fields import FieldNames, Fields
from sts_lib.mining.records import text_of
from sts_lib.models.transformers.composite import Composite
from sts_lib.outputs.destination import Destination
from sts_lib.outputs.job import Job
from sts_lib.outputs.record import describe_files, describe_job
from sts_lib.pair_model import PairModel
from sts_lib.tables.inputs import open_texts
from sts_lib.tables.layout import Overrides
from sts_lib.tables.sources import InputTable

log = logging.getLogger(__name__)

_MUCH_LONGER = 1.4


class OpenLists(NamedTuple):
    texts: InputTable
    reference: InputTable | None
    fields: FieldsOf


@dataclass(frozen=True)
class ListInputs:
    inputs: tuple[str, ...]
    column: tuple[str, ...]
    reference: tuple[str, ...]
    reference_column: tuple[str, ...]
    role: tuple[str, ...]
    within: str | None
    limit: int | None
    overrides: Overrides
    prefer: str | None = None
    prefer_longest: bool = False

    def open(self, engine: Engine, to: Destination, rejected: str | None = None) -> OpenLists:
        """The reading options describe the inputs. A reference's layout is told from its head."""
        names = FieldNames(
            self.column,
            self.reference_column,
            self.role,
            self.within,
            self.prefer,
            self.prefer_longest,
        )
        read = partial(open_texts, command=self._command(), places=engine)
        texts = read(self.inputs, self.column, self.overrides, limit=self.limit)
        ours = replace(names, columns=self.column or texts.columns).of_input(
            texts.first_rows, bool(self.reference)
        )
        texts = to.prepare(texts, engine, rejected)
        if not self.reference:
            return OpenLists(texts, None, FieldsOf(ours, None))
        read = partial(read, self.reference, option="--reference-column")
        reference, wanted = None, self.reference_column or (ours.names if ours.names[1:] else ())
        if self.column and not wanted:
            with suppress(StsError):  # It may lack a column of that name.
                reference, wanted = read(ours.names), ours.names
        reference = reference or read(wanted)
        names = replace(names, reference_columns=wanted or reference.columns)
        if self.column and not wanted and len(reference.schema) > 1:
            log.info("The reference's texts are in %r.", reference.columns[0])
        return OpenLists(
            texts, reference, FieldsOf(ours, names.of_reference(reference.first_rows, ours))
        )

    def _command(self) -> str:
        command = click.get_current_context().command
        typed = typed_words([option.opts[-1] for option in command.params])
        return shlex.join(["sts", str(command.name), *self.inputs, *typed])


def list_job(
    command: str,
    lists: OpenLists,
    model: PairModel,
    engine: Engine,
    settings: Mapping[str, Any],
    destination: Destination,
    **recorded: Any,
) -> Job:
    texts, reference, (ours, theirs) = lists
    for table, fields in ((texts, ours), (reference, theirs)):
        if table and fields:
            warn_of_language(model, _as_compared(table, fields), None)
    warn_of_high_baseline(model, _as_compared(texts, ours), settings["min_score"])
    if isinstance(model, Composite):
        log.info("A transformer is slow, so try a long list with --limit first.")
    files = describe_files(reference) if reference else []
    # An option that is not given is null, as it is in the record of a release that lacked it.
    settings = {
        **settings,
        "column": _recorded(ours),
        "reference": [file.name for file in reference.files] if reference else [],
        "reference_column": theirs and _recorded(theirs),
        "role": list(ours.roles) or None,
        "within": ours.within and ours.within.name,
    }
    description = describe_job(command, model.signature, engine.name, texts, settings) | recorded
    description["inputs"] += [file for file in files if file not in description["inputs"]]
    return Job(engine, texts, description, destination, reference, ours.columns)


def warn_if_rows_hold_more(lists: OpenLists) -> None:
    """A row that holds a test question with its answer or a prompt is no duplicate of it."""
    texts, reference, (ours, theirs) = lists
    if not (reference and theirs):
        return
    samples = (_as_compared(*each).first_rows[0] for each in ((texts, ours), (reference, theirs)))
    rows, items = (pc.mean(pc.binary_length(sample)).as_py() or 0 for sample in samples)
    if rows > _MUCH_LONGER * items > 0:
        log.warning(
            "The first rows are %.1f times as long as the reference's, and dedup compares whole "
            "texts. To find the reference's texts inside the rows, use sts leaks.",
            rows / items,
        )


def _recorded(fields: Fields) -> str | list[str]:
    return fields.names if len(fields.names) > 1 else fields.names[0]


def _as_compared(table: InputTable, fields: Fields) -> InputTable:
    """Give a table whose first rows have one column, with all that is compared of them."""
    name, (records, _problems) = " and ".join(fields.names), fields.records(table.first_rows)
    return replace(table, first_rows=pa.table({name: text_of(records)}), columns=(name,))


def list_options(command: options.Command) -> options.Command:
    """Add the options that a command gets as its argument `lists`."""
    return options.with_options(
        options.gathered(command, "lists", ListInputs),
        click.argument("inputs", nargs=-1, required=True),
        click.option(
            "--column",
            metavar="C",
            multiple=True,
            help="A field to compare: a name, a position from 1, or a path such as meta.title. "
            "Repeat it for several, all of which must match.",
        ),
        click.option(
            "--role",
            metavar="ROLE",
            multiple=True,
            help="Compare a chat's turns of this role. Repeatable. Default: user.",
        ),
        click.option("--within", metavar="C", help="Compare only rows that share a value in C."),
        click.option(
            "--reference",
            metavar="INPUT",
            multiple=True,
            help="Compare the inputs with these texts, and not with each other.",
        ),
        click.option(
            "--reference-column", metavar="C", multiple=True, help="As --column, for the reference."
        ),
        options.file_options,
    )
