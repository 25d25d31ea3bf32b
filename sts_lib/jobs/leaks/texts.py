"""Every text of a row, at any depth, with the path that leads to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.leaks.pieces import ranges
from sts_lib.tables.columns import is_text, listed
from sts_lib.tables.nested import Field

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


@dataclass(frozen=True)
class Cells:
    """These are the values at one place in the rows' schema. A row may have any number."""

    values: pa.Array
    rows: np.ndarray
    steps: tuple[str | np.ndarray, ...]
    """A step is a name, or each value's place in its list."""

    def path(self, value: int) -> str:
        """Give a path as `--column` takes it, such as `messages.2.content`."""
        return ".".join(x if isinstance(x, str) else str(x[value]) for x in self.steps)

    def take(self, which: np.ndarray, values: pa.Array) -> "Cells":
        steps = (x if isinstance(x, str) else x[which] for x in self.steps)
        return Cells(values, self.rows[which], tuple(steps))


def texts_in(rows: pa.Table, fields: Sequence[Field]) -> Iterator[Cells]:
    for field in fields:
        cells = Cells(rows[field.column].combine_chunks(), np.arange(len(rows)), (field.column,))
        yield from _texts_under(cells, field.steps)


def searched_fields(first_rows: pa.Table, wanted: Sequence[str]) -> tuple[Field, ...]:
    """Give the fields that `--column` names, or else every column that holds any text."""
    names = first_rows.column_names
    named = [Field.named(names, name, "--column") for name in wanted]
    fields = dict.fromkeys(named or map(Field, names))
    with_texts = tuple(x for x in fields if any(True for _ in texts_in(first_rows, [x])))
    for field in (each for each in named if each not in with_texts):
        raise StsError(
            f"{field.name!r} leads to no text: the column {field.column!r} holds "
            f"{first_rows[field.column].type}. Name another, or leave --column out to search all."
        )
    if not with_texts:
        raise StsError(f"There is no text to search in the columns {listed(names)}.")
    return with_texts


def _texts_under(cells: Cells, wanted: tuple[str, ...]) -> Iterator[Cells]:
    values, kind = cells.values, cells.values.type
    if is_text(kind):
        if not wanted:
            yield replace(cells, values=values.cast(pa.large_binary()))
    elif isinstance(kind, pa.BaseExtensionType):
        yield from _texts_under(replace(cells, values=values.storage), wanted)
    elif pa.types.is_map(kind):
        pairs = values.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        yield from _texts_under(replace(cells, values=pairs), wanted)
    elif pa.types.is_struct(kind):
        for field, inner in zip(kind, values.flatten(), strict=True):
            if not wanted or wanted[0] == field.name:
                steps = (*cells.steps, field.name)
                yield from _texts_under(Cells(inner, cells.rows, steps), wanted[1:])
    elif isinstance(kind, _LISTS):
        lengths = pc.list_value_length(values).fill_null(0).to_numpy()
        parents = np.repeat(np.arange(len(values)), lengths)
        places = ranges(lengths)
        inner = cells.take(parents, values.flatten())
        inner = replace(inner, steps=(*inner.steps, places))
        if wanted and wanted[0].removeprefix("-").isdecimal():
            place = int(wanted[0]) + lengths[parents] * wanted[0].startswith("-")
            chosen = np.flatnonzero(places == place)
            inner, wanted = inner.take(chosen, inner.values.take(chosen)), wanted[1:]
        yield from _texts_under(inner, wanted)
