"""Which fields of a row are compared, which one groups the rows, and which one ranks them."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.counts import counted
from sts_lib.errors import StsError
from sts_lib.mining.records import records_of
from sts_lib.tables.columns import is_text
from sts_lib.tables.fields import find_field, text_fields
from sts_lib.tables.nested import (
    USER,
    Field,
    Turns,
    as_bytes,
    python_values,
    roles_in,
    usual_role,
)

log = logging.getLogger(__name__)

FIRST_ROWS = 500
"""Fields are checked against this many rows of a list that is no file."""
NO_VALUE = r"^\s*(nan|NaN)?\s*$"
Names = str | Sequence[str] | None


@dataclass(frozen=True)
class Fields:
    """These are the fields of one list, checked against its first rows."""

    compared: tuple[Field, ...]
    roles: tuple[str, ...] = ()
    within: Field | None = None
    prefer: Field | None = None
    prefer_longest: bool = False

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.compared]

    @property
    def columns(self) -> list[str]:
        """These columns hold all the fields."""
        fields = filter(None, [*self.compared, self.within, self.prefer])
        return list(dict.fromkeys(field.column for field in fields))

    @property
    def is_ranked(self) -> bool:
        return self.prefer is not None or self.prefer_longest

    def records(self, rows: pa.Table) -> tuple[pa.Array, np.ndarray]:
        """Give each row's record, and its problem as an index into PROBLEMS."""
        turns = [Turns.of(field.cells(rows), self.roles) for field in self.compared]
        return records_of(turns, labels_of(self.within.cells(rows)) if self.within else None)

    def count_gaps(self, rows: pa.Table, counts: Counter[str]) -> None:
        """Count the rows that have no value to be grouped by, or to be ranked by."""
        for key, field in (("no within", self.within), ("no prefer", self.prefer)):
            if field:
                labels = labels_of(field.cells(rows))
                counts[key] += pc.match_substring_regex(labels, NO_VALUE).true_count

    def tell_gaps(self, counts: Counter[str]) -> None:
        for key, field, result in (
            ("no within", self.within, "Such rows are compared with each other"),
            ("no prefer", self.prefer, "Such rows are preferred least"),
        ):
            if field and counts[key]:
                log.warning(
                    "%r is empty in %s. %s.", field.name, counted(counts[key], "row"), result
                )


def labels_of(cells: pa.Array) -> pa.Array:
    """Write values as text, so that 7 is one value in CSV and in Parquet. Null is empty."""
    if pa.types.is_nested(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        cells = pa.array(map(as_bytes, python_values(cells)), pa.large_binary())
    elif not is_text(cells.type) and not pa.types.is_fixed_size_binary(cells.type):
        cells = cells.cast(pa.string())
    return cells.cast(pa.large_binary()).fill_null(b"")


@dataclass(frozen=True)
class FieldNames:
    """These are the fields as a user named them, on a command line or in Python."""

    columns: Sequence[str] = ()
    reference_columns: Sequence[str] = ()
    roles: Sequence[str] = ()
    within: str | None = None
    prefer: str | None = None
    prefer_longest: bool = False
    keywords: Mapping[str, str] | None = None
    """Messages name an option by its keyword here, if the caller is Python."""

    def __post_init__(self) -> None:
        if self.prefer is not None and self.prefer_longest:
            raise StsError(
                f"Give {self._option('prefer')} or {self._option('prefer-longest')}, not both."
            )
        count = max(len(self.columns), 1)
        if self.reference_columns and len(self.reference_columns) != count:
            raise StsError(
                f"The reference needs as many columns as the input, which is {count}, "
                f"and {len(self.reference_columns)} are named. They are compared in order."
            )

    def of_input(self, first_rows: pa.Table, has_reference: bool) -> Fields:
        compared = text_fields(first_rows, self.columns, self._option("column"))
        has_chats = self._check_roles(compared, first_rows)
        if self.roles and len(first_rows) and not (has_chats or has_reference):
            raise StsError(f"{self._option('role')} is for chats, and the first rows compare none.")
        within, prefer = (
            None if name is None else find_field(first_rows, name, self._option(option))
            for name, option in ((self.within, "within"), (self.prefer, "prefer"))
        )
        if prefer and pa.types.is_nested(kind := prefer.cells(first_rows).type):
            raise StsError(f"{prefer.name!r} holds {kind}, which has no order. Prefer a number.")
        fields = Fields(compared, tuple(self.roles), within, prefer, self.prefer_longest)
        if has_reference and fields.is_ranked:
            log.warning("No row is preferred, since each is compared with the reference alone.")
            return replace(fields, prefer=None, prefer_longest=False)
        return fields

    def of_reference(self, first_rows: pa.Table, ours: Fields) -> Fields:
        """Unless the reference's columns are named, it has those of the input if it can."""
        option, wanted = self._option("reference-column"), self.reference_columns
        if not wanted and len(ours.compared) > 1:
            wanted = ours.names
        elif not wanted and self.columns:
            with suppress(StsError):
                wanted = [field.name for field in text_fields(first_rows, ours.names, option)]
        compared, within = text_fields(first_rows, wanted, option), None
        self._check_roles(compared, first_rows)
        if ours.within:
            try:
                within = find_field(first_rows, ours.within.name, self._option("within"))
            except StsError as error:
                raise StsError(f"The reference needs {ours.within.name!r} too. {error}") from error
        return Fields(compared, ours.roles, within)

    def _check_roles(self, compared: Sequence[Field], first_rows: pa.Table) -> bool:
        """Warn of a role that the first chats lack, and tell whether there are any chats."""
        found = {role for field in compared for role in roles_in(field.cells(first_rows))}
        if USER in found and len(found) > 1 and not self.roles:
            log.info("Only the user's turns are compared (%s names others).", self._option("role"))
        for role in self.roles or [USER]:
            if found and usual_role(role) not in found:
                log.warning(
                    "No turn of the first chats has the role %r. %s can name %s.",
                    role,
                    self._option("role"),
                    ", ".join(map(repr, sorted(found)[:10])),
                )
        return bool(found)

    def _option(self, name: str) -> str:
        if self.keywords is None:
            return f"--{name}"
        return f"`{self.keywords.get(name, name.replace('-', '_'))}`"


def names_of(given: Names) -> tuple[str, ...]:
    """Python's callers may give one name, several, or None."""
    if given is None or isinstance(given, str):
        return (given,) if given else ()
    if not isinstance(given, Iterable) or not all(isinstance(name, str) for name in given):
        raise StsError(f"Name columns and roles by a string or a list of them, not by {given!r}.")
    return tuple(given)
