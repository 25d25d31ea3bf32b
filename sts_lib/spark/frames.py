"""A job's stages on a DataFrame, whose rows never leave Spark.

A stage is given the columns that it reads, nulls in place of the others, and an id for each row.
It passes the ids on as it would any column, and they lead from its results back to the rows.
"""

import json
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema

from sts_lib.engine.parts import Parts, Write
from sts_lib.engine.protocol import ROW_BITS, Compute, NumberedBatch, Step, computed
from sts_lib.spark import hadoop_client
from sts_lib.spark.functions import column
from sts_lib.spark.shipping import Shipment, ship
from sts_lib.spark.tasks import JAVA
from sts_lib.spark.workspace import Workspace
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.columns import is_text
from sts_lib.tables.files import reading
from sts_lib.tables.formats.parquet import read_parquet
from sts_lib.tables.layout import Batch

WRITTEN = "written"
_COUNTS = "counts"


class Narrowing(NamedTuple):
    """What a stage sees of the rows. The last column of `schema` is their id."""

    name: str
    schema: pa.Schema
    reads: tuple[str, ...]

    @property
    def row_id(self) -> str:
        return self.schema.names[-1]

    def rows(self, read: Sequence[Any], ids: Any) -> pa.Table:
        given = dict(zip((*self.reads, self.row_id), (*read, ids), strict=True))
        columns = [
            # An unsafe cast lets invalid UTF-8 through, so that it is only its own row's problem.
            given[field.name].cast(field.type, safe=False)
            if field.name in given
            else pa.nulls(len(ids), field.type)
            for field in self.schema
        ]
        return pa.table(columns, schema=self.schema)

    def added(self, output: pa.Schema) -> pa.Schema:
        """Give the columns that a stage has put after the input's."""
        return pa.schema(list(output)[len(self.schema) :])


@dataclass(frozen=True)
class Passed:
    """A DataFrame with what a step said of each row, in a struct under the id's name."""

    df: DataFrame
    narrowing: Narrowing
    targets: Sequence[pa.Schema | Parts]

    def output(self, index: int) -> DataFrame:
        said, names = column(self.narrowing.row_id), self.narrowing.added(self.targets[index]).names
        added = (said[f"{index}_{place}"].alias(name) for place, name in enumerate(names))
        return self.df.where(said[str(index)]).select("*", *added).drop(self.narrowing.row_id)

    def batch_counts(self) -> dict[int, Counter[str]]:
        """Give each batch's counts by its position. Unless `df` is cached, this runs the step."""
        counts = column(self.narrowing.row_id)[_COUNTS]
        found = self.df.where(counts.isNotNull()).select(counts).collect()
        return {place: Counter(each) for place, each in (json.loads(row[0]) for row in found)}


def pass_through(
    df: DataFrame,
    narrowing: Narrowing,
    step: Step,
    targets: Sequence[pa.Schema | Parts],
    *,
    hadoop: Shipment | None = None,
    tally: Any = None,
) -> Passed:
    """Put a step in a pandas UDF. It gives a table for each of the `targets`.

    One for a schema holds some of the rows, with new columns, and goes back into the DataFrame.
    One for `Parts` is written there, in a part for each partition, and counted as `WRITTEN`.
    `tally` is an accumulator, which is given what `Passed.batch_counts` would find.
    """
    fields = [pa.field(_COUNTS, pa.string())]
    for index, target in enumerate(targets):
        if isinstance(target, pa.Schema):
            kinds = enumerate(narrowing.added(target).types)
            fields += [(str(index), pa.bool_()), *((f"{index}_{place}", x) for place, x in kinds)]
    if step.first_rows:
        step.compute(step.model, step.first_rows[:2], 0, Counter())
    model, said = ship(df.sparkSession, step.model), pa.schema(fields)
    task = _Task(narrowing, step.compute, model, targets, said, hadoop, tally)

    def run(batches: Iterator[tuple[pd.Series, ...]]) -> Iterator[pd.DataFrame]:
        for table in task.run(batches):
            yield table.combine_chunks().to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)

    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about pandas 3
        udf = sql.pandas_udf(run, from_arrow_schema(said))  # type: ignore[call-overload]
    read = [_for_python(column(name), df.schema[name].dataType) for name in narrowing.reads]
    # Otherwise Spark copies the call into a later filter, and computes every row twice.
    call = udf.asNondeterministic()(*read, *(map(sql.expr, JAVA) if hadoop else ()))
    return Passed(df.select("*", call.alias(narrowing.row_id)), narrowing, targets)


@dataclass(frozen=True)
class _Task:
    """This is the UDF's work on one partition, which stands for a split."""

    narrowing: Narrowing
    compute: Compute
    model: Shipment
    targets: Sequence[pa.Schema | Parts]
    said: pa.Schema
    hadoop: Shipment | None
    tally: Any

    def run(self, batches: Iterator[Any]) -> Iterator[pa.Table]:
        number = cast(TaskContext, TaskContext.get()).partitionId()
        model, position, writers = self.model.open(), number << ROW_BITS, dict[int, Write]()
        with ExitStack() as stack:
            for batch in batches:
                rows = self._rows(batch if isinstance(batch, tuple) else (batch,))
                _, result = computed(self.compute, model, NumberedBatch(position, Batch(rows, [])))
                columns, counts = [], result.counts
                for index, (target, table) in enumerate(
                    zip(self.targets, result.value, strict=True)
                ):
                    if isinstance(target, pa.Schema):
                        columns += self._beside(rows, table)
                    elif len(table):
                        if index not in writers:
                            writers[index] = stack.enter_context(target.writer(number, Counter()))
                        writers[index](table)
                        counts[f"{WRITTEN}:{index}"] += len(table)
                if self.tally is not None:
                    self.tally.add({position: counts})
                in_first_row = [json.dumps([position, counts])] + [None] * (len(rows) - 1)
                yield pa.table([in_first_row, *columns], schema=self.said)
                position += len(rows)

    def _rows(self, arguments: tuple[pd.Series, ...]) -> pa.Table:
        narrowing = self.narrowing
        if self.hadoop:
            hadoop_client.use_executor(self.hadoop.open(), *(x.iloc[0] for x in arguments[-2:]))
        kinds = (narrowing.schema.field(name).type for name in narrowing.reads)
        read = list(map(_from_pandas, arguments, kinds))
        rows = narrowing.rows(read, pa.array(np.arange(len(arguments[0]))))
        return rows.replace_schema_metadata({"file": narrowing.name})  # as `NamedBatches` does

    def _beside(self, rows: pa.Table, table: pa.Table) -> list[pa.Array]:
        """Give, for each of the rows, whether the table has it, and the columns that it adds."""
        row_id = self.narrowing.row_id
        places = pc.index_in(rows[row_id], table[row_id].combine_chunks())
        return [places.is_valid(), *(x.take(places) for x in table.columns[rows.num_columns :])]


def _for_python(value: Column, kind: types.DataType) -> Column:
    """Give a number as a float, and anything else as its texts."""
    if isinstance(kind, types.FloatType | types.BooleanType):
        return value
    if isinstance(kind, types.NumericType):
        return value.cast("double")
    texts = _texts_in(value, kind)
    # A struct would reach Python as a DataFrame.
    return sql.array(texts) if kind.typeName() in ("struct", "variant") else texts


def _texts_in(value: Column, kind: types.DataType) -> Column:
    """Give the same nesting, with texts as bytes, and null for what pandas might fail on."""
    if isinstance(kind, types.StructType):
        fields = (_texts_in(value[each.name], each.dataType).alias(each.name) for each in kind)
        return sql.when(value.isNotNull(), sql.struct(*fields))
    if isinstance(kind, types.ArrayType):
        return sql.transform(value, lambda item: _texts_in(item, kind.elementType))
    if isinstance(kind, types.MapType):
        return sql.transform_values(value, lambda _key, item: _texts_in(item, kind.valueType))
    if kind.typeName() == "variant":  # Arrow has it as two fields of bytes.
        as_json = value.cast("string").cast("binary")
        return sql.struct(as_json.alias("value"), sql.lit(None).cast("binary").alias("metadata"))
    is_bytes = isinstance(kind, types.StringType | types.BinaryType)
    return value.cast("binary") if is_bytes else sql.lit(None).cast("binary")


def _from_pandas(series: pd.Series, kind: pa.DataType) -> pa.Array:
    if not pa.types.is_nested(kind) and not is_text(kind):
        return pa.array(series, from_pandas=True)
    if pa.types.is_struct(kind):
        series = series.map(lambda cell: cell[0], na_action="ignore")
    return pa.array(series, _as_sent(kind), from_pandas=True)


def _as_sent(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_map(kind):
        return pa.map_(kind.key_type, _as_sent(kind.item_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _as_sent(field.type)) for field in kind])
    if pa.types.is_nested(kind):
        return pa.list_(_as_sent(kind.value_type))
    return pa.large_binary() if is_text(kind) and kind != pa.null() else pa.null()


class SavedFrame:
    """Spark's own copy of a DataFrame, for stages that pass over the rows more than once.

    Its columns are named by place, so that any name can be read.
    """

    def __init__(self, workspace: Workspace, df: DataFrame, narrowing: Narrowing) -> None:
        self._workspace, self._narrowing, self._names = workspace, narrowing, df.columns
        rows = df.toDF(*(f"c{place}" for place in range(len(df.columns))))
        rows = rows.withColumn("id", sql.monotonically_increasing_id())
        self._folder, self._schema = workspace.new_folder(), rows.schema
        files = workspace.write(rows, self._folder)
        read = (*(f"c{df.columns.index(name)}" for name in narrowing.reads), "id")
        splits = (_SavedSplit(file, file.stat().st_size, narrowing, read) for file in files)
        self.splits: Mapping[int, _SavedSplit] = dict(enumerate(splits))

    def joined(self, folders: Sequence[AnyPath], output: pa.Schema) -> DataFrame:
        """Give the rows that the parts in these folders stand for, with their new columns."""
        row_id, added = self._narrowing.row_id, self._narrowing.added(output)
        schema = from_arrow_schema(pa.schema([(row_id, pa.int64()), *added]))
        said, *more = (self._workspace.read(folder, schema) for folder in folders)
        for each in more:
            said = said.union(each)
        rows = self._workspace.read(self._folder, self._schema).toDF(*self._names, row_id)
        return rows.join(said, row_id).drop(row_id)


@dataclass(frozen=True)
class _SavedSplit:
    file: AnyPath
    size: int
    narrowing: Narrowing
    columns: tuple[str, ...]
    is_portable = True

    def read(self) -> Iterator[Batch]:
        with reading(self.narrowing.name), self.file.open("rb") as stream:
            for rows in read_parquet(stream, self.columns):
                *read, ids = rows.columns
                yield Batch(self.narrowing.rows(read, ids), [], file=self.narrowing.name)
