"""A table of pairs as DataFrames.

Spark reads Parquet itself. Its text readers mend bad lines in silence and cannot say where they
were, so text goes through the same reader as in process, a file a task.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from sts_lib.spark.batches import (
    flatten,
    from_blobs,
    read_in_task,
    spark_schema,
    to_blob,
)
from sts_lib.spark.functions import column
from sts_lib.spark.session import settings
from sts_lib.tables.delimited import Delimited
from sts_lib.tables.files import File, Stream
from sts_lib.tables.jsonlines import JsonLines
from sts_lib.tables.layout import Batch
from sts_lib.tables.parquet import Parquet
from sts_lib.tables.sources import InputTable, Source
from sts_lib.tables.writing import regroup

_FOREIGN_TYPE = re.compile(r"Timestamp\(.*nanoseconds.*|Time\(.*|Null|Float16|UUID")
_DRIVER_CHUNK_BYTES = 128 << 20


class Frame(NamedTuple):
    """`stated_rows` is None where `df` is flat, with skipped lines among its rows."""

    df: DataFrame
    stated_rows: int | None
    size: int
    largest_task: int


def frames(spark: SparkSession, pairs: InputTable) -> Iterator[Frame]:
    if pairs.limit is not None:  # only one reader can tell which rows are the first
        yield from _read_on_driver(spark, pairs)
        return
    routes = defaultdict(list)
    for source in pairs.sources:
        routes[_route(source, pairs.schema)].append(source)
    for route, sources in routes.items():
        yield from route(spark, replace(pairs, sources=tuple(sources)))


def _route(source: Source, schema: pa.Schema) -> Any:
    file, layout = source.files[0], source.layout
    files = [file for file in source.files if isinstance(file, File)]
    if len(files) < len(source.files):
        return _read_on_driver
    # Spark passes over hidden files even when they are named, and Hadoop takes : for a scheme.
    spark_opens = not re.match(r"[_.]|.*:", files[0].path.name) and len(files) == 1
    if isinstance(layout, Parquet) and spark_opens and source.schema == schema:
        is_foreign = any(map(_FOREIGN_TYPE.fullmatch, layout.logical_types))
        if not is_foreign and len(source.partitions) == len(file.partitions):
            return _read_by_spark
    if all(isinstance(file.path, Path) for file in files):
        return _read_in_tasks
    if isinstance(layout, Delimited | JsonLines) and spark_opens and layout.lines.end_at_byte_10:
        # Spark goes by a file's name, and not by its content, to tell how it is compressed.
        codec = re.search(r"\.(gz|bz2|deflate|lz4|snappy|zstd?)$", files[0].path.name)
        if (codec and codec[1]) == ("gz" if files[0].is_gzipped() else None):
            return _stream_to_tasks
    return _read_on_driver


def address(path: Any, *, literal: bool = False) -> str:
    """A path as Spark takes it. For reading, `literal` stops Spark from taking it as a glob."""
    text = f"file://{path.absolute()}" if isinstance(path, Path) else str(path)
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", text) if literal else text


def _read_by_spark(spark: SparkSession, pairs: InputTable) -> Iterator[Frame]:
    by_root: dict[str | None, list[Any]] = defaultdict(list)
    for source in pairs.sources:
        file: Any = source.files[0]
        by_root[address(file.root) if file.partitions else None].append(source)
    for root, sources in by_root.items():
        reader = spark.read.option("basePath", root) if root else spark.read
        df = reader.parquet(*(address(source.files[0].path, literal=True) for source in sources))
        if sources[0].numbering:
            df = _numbered(df, sources)
        yield Frame(
            df.select(*map(column, pairs.schema.names)),
            sum(source.layout.rows for source in sources),
            sum(source.size for source in sources),
            max(source.size // max(source.layout.row_groups, 1) for source in sources),
        )


def _numbered(df: DataFrame, sources: Sequence[Any]) -> DataFrame:
    """A file that failed to match would lose its rows, which the run's counts would refuse."""
    name = sources[0].numbering.column
    key, first = f"{name}_file", f"{name}_first"
    firsts = [(str(source.files[0].path), source.numbering.first) for source in sources]
    # The path is a URI, in which + is itself and not, as url_decode has it, a space.
    uri = sql.url_decode(sql.regexp_replace("_metadata.file_path", r"\+", "%2B"))
    found = [
        sql.regexp_replace(uri, "^file:/*", "/").alias(key),
        sql.col("_metadata.row_index").alias(name),
    ]
    files = sql.broadcast(df.sparkSession.createDataFrame(firsts, [key, first]))
    return df.select("*", *found).join(files, key).withColumn(name, column(name) + column(first))


def _flat_frame(df: DataFrame, sources: Sequence[Source]) -> Frame:
    sizes = [source.size for source in sources]
    return Frame(df, None, sum(sizes), max(sizes))


def _read_in_tasks(spark: SparkSession, pairs: InputTable) -> Iterator[Frame]:
    schema, sources = pairs.schema, pairs.sources

    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in numbers:
            for number in batch[0].to_pylist():
                yield from read_in_task(sources[number], schema)

    numbers = spark.range(len(sources), numPartitions=len(sources))
    yield _flat_frame(numbers.mapInArrow(read, spark_schema(schema)), sources)


def _stream_to_tasks(spark: SparkSession, pairs: InputTable) -> Iterator[Frame]:
    """Python cannot open a Hadoop path, so Spark hands it each file's bytes, line by line."""
    schema = pairs.schema
    known = {  # without the files, whose Hadoop paths cannot leave the driver
        source.name: (source.files[0].partitions, replace(source, files=()))
        for source in pairs.sources
    }

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for name, chunks in itertools.groupby(_chunks(batches), key=lambda chunk: chunk[0]):
            partitions, source = known[name]
            stream = Stream(name, b"", (data for _, data in chunks), partitions)
            yield from read_in_task(replace(source, files=(stream,)), schema)

    paths = [address(name, literal=True) for name in known]
    lines = spark.read.text(paths, lineSep="\n", recursiveFileLookup=True)
    named = lines.select("_metadata.file_path", sql.col("value").cast("binary"))
    whole_files = {
        "spark.sql.files.maxPartitionBytes": "1p",
        "spark.sql.files.openCostInBytes": "1p",
    }
    with settings(spark, whole_files):
        df = named.mapInArrow(read, spark_schema(schema)).persist(StorageLevel.DISK_ONLY)
        df.count()
    yield _flat_frame(df, pairs.sources)


def _chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[str, bytes]]:
    for batch in batches:
        lines = zip(batch[0].to_pylist(), batch[1].to_pylist(), strict=True)
        for uri, run in itertools.groupby(lines, key=lambda line: line[0]):
            yield unquote(uri), b"".join(line + b"\n" for _, line in run)


def _read_on_driver(spark: SparkSession, pairs: InputTable) -> Iterator[Frame]:
    batches = itertools.chain([Batch(pairs.schema.empty_table(), [])], pairs.read())
    for chunk in regroup(map(flatten, batches), _DRIVER_CHUNK_BYTES):
        blobs = [(to_blob(part),) for part in chunk.to_batches(8192)]
        df = spark.createDataFrame(blobs, "blob binary").mapInArrow(
            from_blobs, spark_schema(pairs.schema)
        )
        yield Frame(df, None, chunk.nbytes, 0)
