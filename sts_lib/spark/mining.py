"""Mining and de-duplicating a DataFrame, by the stages that the commands run.

The DataFrame is written to a work folder, which fixes its rows' order. The stages read its texts
from there, and a result finds its rows again by their file and their place in it.
"""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from sts_lib.arguments import checked
from sts_lib.engine.parts import Parts
from sts_lib.engine.queries import parquet_files_under
from sts_lib.engine.stages import Stages
from sts_lib.errors import StsError
from sts_lib.mining.candidates import find_pairs
from sts_lib.mining.duplicates import VERDICT, write_verdicts
from sts_lib.mining.in_memory import duplicate_search, mining_search
from sts_lib.mining.pairs import mined_schema, write_pairs
from sts_lib.mining.search import Lists, TextList
from sts_lib.models import load
from sts_lib.spark.engine import SparkEngine
from sts_lib.spark.functions import ModelChoice, Text, spark_column
from sts_lib.spark.functions import column as column_named
from sts_lib.spark.shipping import is_connect
from sts_lib.storage.paths import AnyPath, lasting_folder, remove
from sts_lib.tables.columns import choose_prefix
from sts_lib.tables.formats.parquet import read_parquet
from sts_lib.tables.layout import Batch

_READ = pa.schema([("text", pa.large_binary()), ("file", pa.string()), ("row", pa.int64())])
_JUDGED = pa.schema([*_READ.remove(0), *VERDICT])


@checked
def mine(
    df: DataFrame,
    column: Text,
    *,
    reference: DataFrame | None = None,
    reference_column: Text | None = None,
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
    work = _Work.of(df, column, reference, reference_column, work_folder)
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
    column: Text,
    *,
    reference: DataFrame | None = None,
    reference_column: Text | None = None,
    min_score: float | None = None,
    model: ModelChoice = None,
    prefix: str | None = None,
    work_folder: str | Path | None = None,
) -> DataFrame:
    """Add `duplicate_of`, a struct of the kept row that each row repeats, and their `score`.

    Both are null for a row to keep. The first of a set is the first in `df`'s present order.
    """
    loaded, prefix = load(model), choose_prefix(("duplicate_of", "score"), df.columns, prefix)
    search = duplicate_search(loaded, min_score)
    work = _Work.of(df, column, reference, reference_column, work_folder)
    found = find_pairs(work.stages, loaded, search, work.lists)
    target = Parts(work.folder / "dropped", _JUDGED)
    write_verdicts(work.stages, work.lists, found, _dropped, [target])
    kept = work.rows("reference" if reference is not None else "rows")
    origin = ["duplicate_of_file", "duplicate_of"]
    dropped = work.finish(target).join(kept.toDF(*origin, "kept"), origin)
    rows = work.rows("rows").join(dropped, ["file", "row"], "left")
    ours = [
        sql.col("kept").alias(f"{prefix}duplicate_of"),
        sql.col("score").alias(f"{prefix}score"),
    ]
    return rows.select("whole.*", *ours)


def _dropped(rows: pa.Table, verdicts: pa.Table) -> list[pa.Table]:
    both = pa.table([rows["file"], rows["row"], *verdicts.columns], schema=_JUDGED)
    return [both.filter(verdicts["duplicate_of"].is_valid())]


@dataclass(frozen=True)
class _Work:
    engine: SparkEngine
    folder: AnyPath
    lists: Lists

    @classmethod
    def of(
        cls,
        df: DataFrame,
        column: Text,
        reference: DataFrame | None,
        reference_column: Text | None,
        given: str | Path | None,
    ) -> "_Work":
        if df.isStreaming or (reference is not None and reference.isStreaming):
            raise StsError("Mining compares all of a list's rows, so it takes no stream.")
        spark = df.sparkSession
        is_local = not is_connect(spark) and str(spark.sparkContext.master).startswith("local")
        if given is None and not is_local:
            raise StsError("Name a work_folder that the driver and every executor can reach.")
        engine = SparkEngine.on(spark)
        folder = engine.locate(str(given or lasting_folder())) / f"sts-{uuid.uuid4().hex[:12]}"
        save = partial(_saved, engine, folder)
        texts = save("rows", df, column)
        if reference is None:
            return cls(engine, folder, Lists(texts))
        other = column if reference_column is None else reference_column
        return cls(engine, folder, Lists(texts, save("reference", reference, other)))

    @property
    def stages(self) -> Stages:
        return Stages(self.engine, self.folder / "stages")

    def finish(self, result: Parts) -> DataFrame:
        remove(self.stages.folder)
        return self.engine.read(result.folder)

    def rows(self, name: str) -> DataFrame:
        place = ["_metadata.file_name AS file", "_metadata.row_index + 1 AS row"]
        return self.engine.read(self.folder / name).selectExpr(*place, "whole")


def _saved(engine: SparkEngine, folder: AnyPath, name: str, df: DataFrame, text: Text) -> TextList:
    whole = sql.struct(*map(column_named, df.columns)).alias("whole")
    engine.write(
        df.select(spark_column(df, text).cast("binary").alias("text"), whole), folder / name
    )
    # Spark numbers its files as part-99999, and then part-100000.
    files = sorted(parquet_files_under(folder / name), key=lambda x: (len(x.name), x.name))
    return TextList([_SavedTexts(file, file.stat().st_size) for file in files], _READ, "text")


@dataclass(frozen=True)
class _SavedTexts:
    file: AnyPath
    size: int
    is_portable = True

    def read(self) -> Iterator[Batch]:
        done = 0
        with self.file.open("rb") as stream:
            for rows in read_parquet(stream, ["text"]):
                names = pa.repeat(self.file.name, len(rows))
                numbers = done + 1 + np.arange(len(rows))
                done += len(rows)
                table = pa.table([rows["text"], names, numbers], schema=_READ)
                yield Batch(table, [], file=self.file.name)
