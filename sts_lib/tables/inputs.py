"""From what a user names to a checked table."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.tables.catalogs import THIS_MACHINE, Places
from sts_lib.tables.columns import pair_columns
from sts_lib.tables.describing import describe, describe_aligned
from sts_lib.tables.fields import text_fields
from sts_lib.tables.finding import find_files
from sts_lib.tables.layout import Overrides
from sts_lib.tables.schemas import merge, respell
from sts_lib.tables.sources import InputTable, Source

log = logging.getLogger(__name__)

# Shared among the files, so that ten thousand of them are still described quickly.
_HEAD_BYTES = 16 << 20


def open_pairs(
    inputs: Sequence[str],
    columns: Sequence[str] = (),
    overrides: Overrides | None = None,
    *,
    limit: int | None = None,
    places: Places = THIS_MACHINE,
) -> InputTable:
    """A table of two texts a row: the `columns` that the user named, or else the likely two."""
    choose = partial(pair_columns, wanted=columns)
    return open_table(inputs, choose, overrides, named=columns, limit=limit, places=places)


def open_texts(
    inputs: Sequence[str],
    named: Sequence[str] = (),
    overrides: Overrides | None = None,
    *,
    option: str = "--column",
    command: str = "",
    limit: int | None = None,
    places: Places = THIS_MACHINE,
) -> InputTable:
    """Open a list, whose texts are in the fields that `option` named, or else in the likely one."""

    def choose(first_rows: pa.Table) -> tuple[str, ...]:
        return tuple(field.column for field in text_fields(first_rows, named, option, command))

    return open_table(
        inputs, choose, overrides, named=named, limit=limit, places=places, is_list=True
    )


def open_table(
    inputs: Sequence[str],
    choose_columns: Callable[[pa.Table], tuple[str, ...]],
    overrides: Overrides | None = None,
    *,
    named: Sequence[str] = (),
    limit: int | None = None,
    places: Places = THIS_MACHINE,
    is_list: bool = False,
) -> InputTable:
    """Find and describe the inputs. Every mistake that their heads can show is raised here.

    `choose_columns` picks the texts' columns, given the first rows. A row of a delimited file
    that holds the `named` columns is its header.
    """
    overrides = overrides or Overrides()
    files = find_files(inputs, places)
    if overrides.aligned:
        sources = [describe_aligned(files, overrides)]
    else:
        sources, head_bytes = [], max(_HEAD_BYTES // len(files), 1 << 16)
        for file in files:
            if source := describe(file, overrides, named, head_bytes, is_list):
                sources.append(source)
            elif len(files) > 1:
                log.warning("%s is empty.", file.name)
        if not sources:
            raise StsError(f"There is nothing to read: {files[0].name} is empty.")
    _tell_guesses(sources)

    schema = _common_schema(sources)
    samples = (source.first_rows(schema) for source in sources)
    first_rows = next(filter(len, samples), schema.empty_table())
    texts = choose_columns(first_rows)
    for source in sources:
        for name in sorted(set(texts) - set(respell(source.schema.names, schema.names))):
            raise StsError(
                f"{source.name} has no column {name!r}, which other inputs have. Run it separately."
            )
    return InputTable(tuple(sources), schema, texts, first_rows, overrides, limit)


def _common_schema(sources: Sequence[Source]) -> pa.Schema:
    schema = sources[0].schema
    for source in sources[1:]:
        try:
            schema = merge(schema, source.schema)
        except StsError as error:
            raise StsError(
                f"{source.name} does not match the inputs before it ({error}). Run it separately."
            ) from error
    return schema


def _tell_guesses(sources: Sequence[Source]) -> None:
    names = defaultdict(list)
    for source in sources:
        for note in source.layout.notes:
            names[note].append(source.name)
    for note, (first, *others) in names.items():
        log.warning("%s%s %s.", first, f", like {len(others)} more," if others else "", note)
