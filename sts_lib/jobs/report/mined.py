"""What the output of `sts mine` says of itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from sts_lib.outputs.output import records_of
from sts_lib.tables.files import File
from sts_lib.tables.sources import InputTable

_ORIGINS = {"sentence1": ("file1", "row1"), "sentence2": ("file2", "row2")}


@dataclass(frozen=True)
class Mined:
    """The tightest bounds of the runs that mined the inputs, as far as their records are there."""

    min_score: float | None
    top: int | None
    models: tuple[str, ...]

    @classmethod
    def of(cls, tables: Sequence[InputTable]) -> Self | None:
        files = [file for table in tables for file in table.files if isinstance(file, File)]
        runs = [run for run in records_of(files) if run and run.get("command") == "mine"]
        if not runs and not any(_has_origins(table.schema, table.columns) for table in tables):
            return None
        floors, tops = (
            [run["options"][name] for run in runs if run["options"].get(name) is not None]
            for name in ("min_score", "top")
        )
        models = tuple(sorted({run["model"] for run in runs}))
        return cls(max(floors, default=None), min(tops, default=None), models)


def origin_columns(rows: pa.Table, columns: Sequence[str]) -> dict[str, pa.ChunkedArray]:
    """Where each text came from, as `file_a`, `row_a`, `file_b` and `row_b`, if the rows say."""
    if not _has_origins(rows.schema, columns):
        return {}
    return {
        f"{part}_{side}": rows[name].cast(pa.string())
        for side, column in zip("ab", columns, strict=True)
        for part, name in zip(("file", "row"), _ORIGINS[column], strict=True)
    }


def _has_origins(schema: pa.Schema, columns: Sequence[str]) -> bool:
    plain = {field.name for field in schema if not pa.types.is_nested(field.type)}
    return all(column in _ORIGINS and plain.issuperset(_ORIGINS[column]) for column in columns)
