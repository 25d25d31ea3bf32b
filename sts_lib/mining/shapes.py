"""The rows and columns of each output of `sts dedup`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.mining.records import field_texts
from sts_lib.tables.columns import unique_names

Holds = Literal["kept", "marked", "rejected"]


def added_columns(holds: Holds, field_names: Sequence[str]) -> pa.Schema:
    """Give the columns that follow the input's. A dropped row has the kept row's fields."""
    score = ("score", pa.float32())
    if holds == "kept":
        return pa.schema([])
    if holds == "marked":
        return pa.schema([("group", pa.int64()), ("duplicate", pa.bool_()), score])
    shown = ["file", *field_names] if len(field_names) > 1 else ["file", "text"]
    texts = [(name, pa.string()) for name in unique_names(f"duplicate_of_{x}" for x in shown)]
    return pa.schema([("duplicate_of", pa.int64()), *texts, score])


class Shape(NamedTuple):
    holds: Holds
    own: pa.Schema
    """The output has these of the input's columns."""
    field_names: Sequence[str]
    prefix: str

    @property
    def schema(self) -> pa.Schema:
        added = added_columns(self.holds, self.field_names)
        return pa.schema([*self.own, *(x.with_name(self.prefix + x.name) for x in added)])

    def rows(self, rows: pa.Table, verdicts: pa.Table) -> pa.Table:
        rows, is_duplicate = rows.select(self.own.names), verdicts["duplicate_of"].is_valid()
        if self.holds == "kept":
            return rows.filter(pc.invert(is_duplicate))
        if self.holds == "marked":
            added = [pc.add(verdicts["group"], 1), is_duplicate]
        else:
            rows, verdicts = rows.filter(is_duplicate), verdicts.filter(is_duplicate)
            texts = field_texts(verdicts["duplicate_of_record"], len(self.field_names))
            added = [verdicts["duplicate_of"], verdicts["duplicate_of_file"], *texts]
        return pa.table([*rows.columns, *added, verdicts["score"]], schema=self.schema)


def shaped(shapes: Sequence[Shape], rows: pa.Table, verdicts: pa.Table) -> list[pa.Table]:
    return [shape.rows(rows, verdicts) for shape in shapes]
