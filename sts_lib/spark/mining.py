"""Mining and de-duplicating a DataFrame, by the stages that the commands run.

The DataFrame is written to a work folder, which fixes its rows' order. The stages read its texts
from there, and a result finds its rows again by their file and their place in it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from sts_lib.arguments import checked
from sts_lib.engine.parts import Parts
from sts_lib.engine.stages import Stages
from sts_lib.errors import StsError
from sts_lib.mining.candidates import find_pairs
from sts_lib.mining.duplicates import VERDICT, write_verdicts
from sts_lib.mining.fields import FIRST_ROWS, FieldNames, Names, names_of
from sts_lib.mining.in_memory import duplicate_search, mining_search
from sts_lib.mining.pairs import mined_schema, write_pairs
from sts_lib.mining.search import Lists, TextList
from sts_lib.models import load
from sts_lib.spark.engine import SparkEngine
from sts_lib.spark.functions import ModelChoice, Text
from sts_lib.spark.functions import column as column_named
from sts_lib.storage.paths import AnyPath, remove
from sts_lib.tables.columns import choose_prefix
from sts_lib.tables.formats.parquet import read_parquet
from sts_lib.tables.layout import Batch
from sts_lib.tables.nested import Field
from sts_lib.tables.splits import Split

Texts = Text | Sequence[Text]
_FILE, _ROW = "file of the row", "number of the row"
_JUDGED = pa.schema(
    [("file", pa.string()), ("row", pa.int64()), *(x for x in VERDICT if "record" not in x.name)]
)


@checked
def mine(
    df: DataFrame,
    column: Texts,
    *,
    reference: DataFrame | None = None,
    reference_column: Texts | None = None,
    role: Names = None,
    within: Text | None = None,
    min_score: float | None = None,
    top: int | None = None,
    model: ModelChoice = None,
    work_folder: str | Path | None = None,
) -> DataFrame:
    """Find the pairs that `sts mine` finds. `row1` and `row2` are structs of their whole rows.

    The search runs now. The result is read from `work_folder`, which every executor must reach.
    """
    loaded = load(model)
    search = mining_search(loaded, min_score, top)
    asked = _Asked(column, reference_column, role, within)
    work = _Work.of(df, reference, asked, work_folder)
    found = find_pairs(work.stages, loaded, search, work.lists)
    target = Parts(work.folder / "pairs", mined_schema(search))
    write_pairs(work.stages, search, work.lists, found, target)
    pairs = work.finish(target)
    for side, name in (("1", "rows"), ("2", "reference" if reference is not None else "rows")):
        rows = work.rows(name).toDF(f"file{side}", f"row{side}", f"whole{side}")
        pairs = pairs.join(rows, [f"file{side}", f"row{side}"])
    annotations = [name for name in search.annotations.names if name != "problem"]
    return pairs.selectExpr(
        "sentence1", "sentence2", "whole1 AS row1", "whole2 AS row2", *annotations
    )


@checked
def dedup(
    df: DataFrame,
    column: Texts,
    *,
    reference: DataFrame | None = None,
    reference_column: Texts | None = None,
    role: Names = None,
    within: Text | None = None,
    prefer: Text | None = None,
    prefer_longest: bool = False,
    mark: bool = False,
    min_score: float | None = None,
    model: ModelChoice = None,
    prefix: str | None = None,
    work_folder: str | Path | None = None,
) -> DataFrame:
    """Add `duplicate_of`, a struct of the kept row that each row repeats, and their `score`.

    Both are null for a row to keep. The first of a set is the first in `df`'s present order, unless
    another is preferred. `mark` adds `group` and `duplicate`.
    """
    added = ["duplicate_of", "score", *(["group", "duplicate"] if mark else [])]
    loaded, prefix = load(model), choose_prefix(added, df.columns, prefix)
    search = duplicate_search(loaded, min_score)
    asked = _Asked(column, reference_column, role, within, prefer, prefer_longest)
    work = _Work.of(df, reference, asked, work_folder)
    found = find_pairs(work.stages, loaded, search, work.lists)
    target = Parts(work.folder / "judged", _JUDGED)
    write_verdicts(work.stages, work.lists, found, partial(_judged, mark), [target])
    kept = work.rows("reference" if reference is not None else "rows")
    origin = ["duplicate_of_file", "duplicate_of"]
    judged = work.finish(target).join(kept.toDF(*origin, "kept"), origin, "left")
    rows = work.rows("rows").join(judged, ["file", "row"], "left")
    ours = [sql.col("kept"), sql.col("score"), sql.col("group"), sql.col("score").isNotNull()]
    return rows.select(
        "whole.*", *(x.alias(prefix + name) for x, name in zip(ours, added, strict=False))
    )


def _judged(all_rows: bool, rows: pa.Table, verdicts: pa.Table) -> list[pa.Table]:
    verdicts = verdicts.drop("duplicate_of_record")
    both = pa.table([rows[_FILE], rows[_ROW], *verdicts.columns], schema=_JUDGED)
    return [both if all_rows else both.filter(verdicts["duplicate_of"].is_valid())]


class _Asked(NamedTuple):
    """These are the arguments that name fields. Any of them may be a Column."""

    column: Texts
    reference_column: Texts | None
    role: Names
    within: Text | None
    prefer: Text | None = None
    prefer_longest: bool = False


@dataclass(frozen=True)
class _Work:
    engine: SparkEngine
    folder: AnyPath
    lists: Lists

    @classmethod
    def of(
        cls, df: DataFrame, reference: DataFrame | None, asked: _Asked, given: str | Path | None
    ) -> "_Work":
        if df.isStreaming or (reference is not None and reference.isStreaming):
            raise StsError("Mining compares all of a list's rows, so it takes no stream.")
        engine = SparkEngine.on(df.sparkSession, given)
        folder = engine.workspace.folder
        ours, theirs = _Selection(df), None if reference is None else _Selection(reference)
        names = FieldNames(
            ours.names(asked.column, "column"),
            roles=names_of(asked.role),
            within=next(iter(ours.names(asked.within, "within")), None),
            prefer=next(iter(ours.names(asked.prefer, "prefer")), None),
            prefer_longest=asked.prefer_longest,
            keywords={},
        )
        if theirs:
            other = asked.column if asked.reference_column is None else asked.reference_column
            names = replace(names, reference_columns=theirs.names(other, "reference_column"))
            theirs.names(asked.within, "within")
        splits, first_rows = ours.save(engine, folder / "rows")
        texts = TextList(splits, first_rows.schema, names.of_input(first_rows, theirs is not None))
        if theirs is None:
            return cls(engine, folder, Lists(texts))
        splits, first_rows = theirs.save(engine, folder / "reference")
        others = TextList(splits, first_rows.schema, names.of_reference(first_rows, texts.fields))
        return cls(engine, folder, Lists(texts, others))

    @property
    def stages(self) -> Stages:
        return Stages(self.engine, self.folder / "stages")

    def finish(self, result: Parts) -> DataFrame:
        remove(self.stages.folder)
        return self.engine.workspace.read(result.folder)

    def rows(self, name: str) -> DataFrame:
        place = ["_metadata.file_name AS file", "_metadata.row_index + 1 AS row"]
        return self.engine.workspace.read(self.folder / name).selectExpr(*place, "whole")


class _Selection:
    """This gathers the columns of a DataFrame that hold the fields, and saves them."""

    def __init__(self, df: DataFrame) -> None:
        self._df = df
        self._columns: dict[str, Column] = {}

    def names(self, given: Texts | None, keyword: str) -> list[str]:
        """Select the column that each name or path starts in. A Column is given a name."""
        names: list[str] = []
        for each in [] if given is None else given if isinstance(given, list | tuple) else [given]:
            if isinstance(each, str):
                field = Field.named(self._df.columns, each, f"`{keyword}`")
                self._columns[field.column] = column_named(field.column)
            elif type(each).__name__.endswith("Column"):  # Spark Connect has a class of its own.
                field = Field(f"{keyword} {len(names) + 1}")
                self._columns[field.column] = cast(Column, each)
            else:
                raise StsError(f"`{keyword}` takes a Column or a column's name, not {each!r}.")
            names.append(field.name)
        return names

    def save(self, engine: SparkEngine, folder: AnyPath) -> tuple[list[Split], pa.Table]:
        """Write the selected columns beside the whole rows. Give the splits, and the first rows."""
        whole = sql.struct(*map(column_named, self._df.columns)).alias("whole")
        selected = (each.alias(f"c{n}") for n, each in enumerate(self._columns.values()))
        files = engine.workspace.write(self._df.select(*selected, whole), folder)
        splits = [_SavedFields(file, file.stat().st_size, list(self._columns)) for file in files]
        batches = (batch.rows[:FIRST_ROWS] for split in splits for batch in split.read())
        return list(splits), next(filter(len, batches), None) or splits[0].no_rows()


@dataclass(frozen=True)
class _SavedFields:
    file: AnyPath
    size: int
    names: list[str]
    is_portable = True

    def read(self) -> Iterator[Batch]:
        done = 0
        with self.file.open("rb") as stream:
            for rows in read_parquet(stream, self._stored_names):
                yield Batch(self._named(rows, done), [], file=self.file.name)
                done += len(rows)

    def no_rows(self) -> pa.Table:
        with self.file.open("rb") as stream:
            return self._named(pq.read_schema(stream).empty_table().select(self._stored_names), 0)

    @property
    def _stored_names(self) -> list[str]:
        return [f"c{n}" for n in range(len(self.names))]

    def _named(self, rows: pa.Table, done: int) -> pa.Table:
        places = [pa.repeat(self.file.name, len(rows)), done + 1 + np.arange(len(rows))]
        return pa.table([*rows.columns, *places], [*self.names, _FILE, _ROW])
