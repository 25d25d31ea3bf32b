"""Choosing the fields that hold a list's texts."""

import logging
import shlex
from collections.abc import Sequence

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.tables.columns import likely_text_columns, listed
from sts_lib.tables.nested import Field, holds_texts, paths_into, roles_in

log = logging.getLogger(__name__)

_MOST_OFFERED = 10


def find_field(first_rows: pa.Table, wanted: str, option: str) -> Field:
    field = Field.named(first_rows.column_names, wanted, option)
    if not field.is_in(first_rows):
        raise StsError(
            f"None of the first rows has a value at {field.name!r}, which {option} names. "
            f"The column {field.column!r} holds {first_rows[field.column].type}."
        )
    return field


def text_fields(
    first_rows: pa.Table, wanted: Sequence[str], option: str, command: str = ""
) -> tuple[Field, ...]:
    """Give the wanted fields, or else the one column that is likely to hold the texts.

    `command` is the user's command line, which a message completes.
    """
    if not wanted:
        return (Field(_likely_column(first_rows, option, command)),)
    fields = tuple(find_field(first_rows, name, option) for name in wanted)
    for field in fields:
        if not holds_texts(kind := field.cells(first_rows).type):
            raise StsError(
                f"The column {field.name!r} holds {kind}, not text. "
                f"Choose among {_offered(first_rows)} with {option}."
            )
    return fields


def _likely_column(first_rows: pa.Table, option: str, command: str) -> str:
    names = first_rows.column_names
    chats = [name for name in names if roles_in(Field(name).cells(first_rows[:50]))]
    found, is_usual = likely_text_columns(first_rows, chats)
    if len(found) == 1:
        if not is_usual and len(names) > 1:
            log.info("The texts are in %r (%s chooses another column).", found[0], option)
        return found[0]
    found = (found or _paths(first_rows))[:_MOST_OFFERED]
    advice = f"Choose one or more with {option}, by name or position."
    if found and command:
        words = shlex.join(word for name in found for word in (option, name))
        advice += f" Run this, with only the columns that must match:\n  {command} {words}"
    elif found:
        advice += f" It could be any of {', '.join(map(repr, found))}."
    raise StsError(f"Cannot tell which column holds the texts among {listed(names)}. {advice}")


def _paths(first_rows: pa.Table) -> list[str]:
    return [path for field in first_rows.schema for path in paths_into(field.name, field.type)]


def _offered(first_rows: pa.Table) -> str:
    paths = _paths(first_rows)[:_MOST_OFFERED]
    return ", ".join(map(repr, paths)) if paths else listed(first_rows.column_names)
