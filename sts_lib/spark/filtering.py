"""Filtering a DataFrame, by the rules and the stages of `sts filter`."""

from collections import Counter
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame

from sts_lib.arguments import checked
from sts_lib.engine.parts import Parts
from sts_lib.engine.protocol import Step
from sts_lib.engine.stages import Stages
from sts_lib.errors import StsError
from sts_lib.jobs.filter.comparing import compare_rows, hold_rows
from sts_lib.jobs.filter.row_checks import Filter
from sts_lib.jobs.filter.rules import Rules
from sts_lib.jobs.scoring.annotating import Annotator
from sts_lib.models import PairModel, load
from sts_lib.outputs.run import Run
from sts_lib.spark.engine import SparkEngine
from sts_lib.spark.frames import Narrowing, SavedFrame, pass_through
from sts_lib.spark.functions import ModelChoice, Text, column, spark_column
from sts_lib.storage.paths import remove
from sts_lib.tables.columns import find_column, unused_name
from sts_lib.tables.layout import Overrides
from sts_lib.tables.sources import InputTable


@checked
def filter(
    df: DataFrame,
    a: Text,
    b: Text,
    *,
    min_score: float | None = None,
    max_score: float | None = None,
    max_overlap: float | None = None,
    min_words: int | None = None,
    max_words: int | None = None,
    min_coverage: float | None = None,
    no_conflicts: bool = False,
    min_a_in_b: float | None = None,
    min_b_in_a: float | None = None,
    drop_duplicates: bool = False,
    best: int | None = None,
    reasons: bool = False,
    score_column: str | None = None,
    model: ModelChoice = None,
    details: bool = False,
    prefix: str | None = None,
    work_folder: str | Path | None = None,
) -> DataFrame:
    """Give the rows that `sts filter` keeps, whose options the rules are named after.

    With `reasons`, give every row, and a column `reason` that is null for one to keep.
    `drop_duplicates` and `best` compare rows at once, and keep a copy of them in `work_folder`.
    """
    rules = Rules(
        min_score=min_score,
        max_score=max_score,
        max_overlap=max_overlap,
        min_words=min_words,
        max_words=max_words,
        min_coverage=min_coverage,
        no_conflicts=no_conflicts,
        min_a_in_b=min_a_in_b,
        min_b_in_a=min_b_in_a,
        drop_duplicates=drop_duplicates,
        best=best,
    )
    rules.require_some(are_users_scores=score_column is not None)
    if rules.compare_rows and df.isStreaming:
        raise StsError("drop_duplicates and best compare all the rows, so they take no stream.")
    loaded = load(model)
    rules.require_details_of(loaded)
    first, second, row_id = (unused_name(df.columns, stem) for stem in ("a", "b", "id"))
    texts = {first: spark_column(df, a), second: spark_column(df, b)}
    kinds = dict.fromkeys(df.columns, pa.null()) | dict.fromkeys(texts, pa.large_binary())
    reads = [*texts]
    if score_column is not None:
        score_column = find_column(df.columns, score_column, "score_column")
        kinds[score_column] = _type_of_scores(df, score_column)
        reads.append(score_column)
    schema = pa.schema(kinds | {row_id: pa.int64()})
    pairs = InputTable((), schema, (first, second), schema.empty_table(), Overrides(), None)
    annotator = Annotator.of(
        pairs, loaded, None, score_column, details=details or rules.need_details
    )
    spec = Filter.of(rules, annotator, pairs, prefix, writes_rejected=reasons)

    rows = df.select("*", *(text.cast("binary").alias(name) for name, text in texts.items()))
    narrowing, needed = Narrowing("the DataFrame", schema, tuple(reads)), annotator.needed(loaded)
    if rules.compare_rows:
        engine = SparkEngine.on(df.sparkSession, work_folder)
        judged = _compared(engine, rows, narrowing, spec, needed, pairs)
    else:
        step = Step(needed, partial(_check, spec), narrowing.rows(*_trial(schema, reads)))
        judged = pass_through(rows, narrowing, step, [spec.rejected]).output(0)
    judged, reason = judged.drop(*texts), spec.rejected.names[-1]
    return judged if reasons else judged.where(column(reason).isNull()).drop(reason)


def _type_of_scores(df: DataFrame, name: str) -> pa.DataType:
    kind = dict(df.dtypes)[name]
    if kind.startswith(("tinyint", "smallint", "int", "bigint", "double", "decimal")):
        return pa.float64()
    if kind in ("float", "string"):
        return pa.float32() if kind == "float" else pa.string()
    raise StsError(f"The column {name!r} holds {kind}, not numbers. Name another as score_column.")


def _trial(schema: pa.Schema, reads: list[str]) -> tuple[list[pa.Array], pa.Array]:
    """Give one row, on which the step's kernels are compiled before they are sent."""
    return [pa.array(["1"]).cast(schema.field(name).type) for name in reads], pa.array([0])


def _check(
    spec: Filter, model: PairModel, rows: pa.Table, _position: int, counts: Counter[str]
) -> list[pa.Table]:
    return [spec.check(model, rows, counts).rows]


def _compared(
    engine: SparkEngine,
    rows: DataFrame,
    narrowing: Narrowing,
    spec: Filter,
    model: PairModel,
    pairs: InputTable,
) -> DataFrame:
    workspace = engine.workspace
    saved, stages = SavedFrame(workspace, rows, narrowing), Stages(engine, workspace.new_folder())
    schemas = [spec.kept, spec.rejected] if spec.writes_rejected else [spec.kept]
    targets = [Parts(workspace.new_folder(), schema) for schema in schemas]
    run = Run(stages, pairs, saved.splits, targets, {})
    compare_rows(spec, run, hold_rows(spec, model, run)[0])
    remove(stages.folder)
    return saved.joined([target.folder for target in targets], spec.rejected)
