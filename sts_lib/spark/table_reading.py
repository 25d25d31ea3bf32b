"""The way in: one version of a table, as a DataFrame or as a copy in Parquet files."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, cast

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.functions import lit

from sts_lib.errors import StsError
from sts_lib.spark.catalog import (
    FILES_PROPERTY,
    RECORD_PROPERTY,
    CatalogEntry,
    Description,
    literal_address,
    place_of,
    short_hash,
    spark_address,
)
from sts_lib.spark.functions import column
from sts_lib.spark.workspace import Workspace
from sts_lib.storage.paths import TABLE_PREFIX, AnyPath, write_whole
from sts_lib.tables.catalogs import TableAddress
from sts_lib.tables.schemas import map_leaves

log = logging.getLogger(__name__)

_SAMPLE_ROWS, _SAMPLE_BYTES = 500, 16 << 20
_MONTHS = re.compile("interval (year|month)")
_COPIED = "_COPIED"
"""Marks a whole copy, from which a resumed run goes on."""


class _Snapshot(NamedTuple):
    rows: DataFrame
    version: str
    record: str | None = None
    """As JSON, if sts wrote this version."""


class SparkTable:
    """A `Table`."""

    def __init__(self, workspace: Workspace, address: TableAddress) -> None:
        self.address, self._workspace, self._spark = address, workspace, workspace.spark
        self._entry, self._copy = CatalogEntry(self._spark, address), list[AnyPath]()
        with self._entry.failures("read"):
            self._entry.require_format(address.format)
            self._snapshot = self._of_orc_files() if address.files else self._of_table()
        self.version, self.format = (
            self._snapshot.version,
            address.format or self._description.format,
        )

    @property
    def record(self) -> dict[str, Any] | None:
        with suppress(ValueError, TypeError):  # Other programs write a commit's metadata too.
            return dict(json.loads(self._snapshot.record or ""))
        return None

    def places(self) -> list[str]:
        return self._places

    def rows(self, limit: int | None) -> DataFrame:
        """A limit alone would start a task for each of the table's files."""
        return self._snapshot.rows.coalesce(1).limit(limit) if limit else self._snapshot.rows

    def sample(self) -> pa.Table:
        rows = self.rows(_SAMPLE_ROWS)
        names, kinds = zip(*rows.dtypes, strict=True)
        # Arrow has no interval of months, and this UDF takes no name with a dot.
        columns = [
            (column(name).cast("int") if _MONTHS.match(kind) else column(name)).alias(f"c{place}")
            for place, (name, kind) in enumerate(zip(names, kinds, strict=True))
        ]
        rows = rows.select(*columns)
        nulls = self._spark.range(1).select(*(lit(None).cast(x.dataType) for x in rows.schema))
        with self._entry.failures("read"):
            if (first := _first_rows(rows)) is None:  # A row of nulls shows the columns' types.
                first = cast(pa.Table, _first_rows(nulls.toDF(*rows.columns)))[:0]
        return _as_in_parquet(first, names)

    def copy(self, limit: int | None, folder: AnyPath | None = None) -> list[AnyPath]:
        if not self._copy:
            folder = folder or self._workspace.new_folder()
            if not (folder / _COPIED).is_file():
                log.info("Copying %s, at version %s.", self.address.shown, self.version)
                with self._entry.failures("read"):
                    self._workspace.write(self.rows(limit), folder)
                write_whole(folder / _COPIED, b"")
            self._copy = self._workspace.files_in(folder)
        return self._copy

    @cached_property
    def _description(self) -> Description:
        if (description := self._entry.describe()) is None:
            raise StsError(
                f"The input {self.address.shown} does not exist. Check its name, and that Spark "
                "has the settings of its catalog, such as hive-site.xml."
            )
        return description

    @cached_property
    def _places(self) -> list[str]:
        if self.address.files:
            named = filter(None, [self.address.folder, *self.address.files])
            return [str(path.resolve()) for path in named]
        with self._entry.failures("read"):
            places = self._entry.places(self._description)
            if self._description.location:
                return places
            plan = self._spark.sql(f"EXPLAIN EXTENDED SELECT * FROM {self._entry.sql}").collect()
            names = re.findall(r"SubqueryAlias (.+)", plan[0][0].replace("`", ""))
            files = map(place_of, self._snapshot.rows.inputFiles())
            return [*places, *(TABLE_PREFIX + name.lower() for name in names), *files]

    def _of_orc_files(self) -> _Snapshot:
        files, reader = self.address.files, self._spark.read.option("mergeSchema", True)
        if self.address.folder:  # Its folders named key=value are columns.
            reader = reader.option("basePath", spark_address(self.address.folder))
        states = [(str(file), file.stat().st_size, int(file.stat().st_mtime)) for file in files]
        return _Snapshot(reader.orc(list(map(literal_address, files))), short_hash(states))

    def _of_table(self) -> _Snapshot:
        kind, spark, name = self._description.format, self._spark, self._entry.sql
        rows = spark.table(name)
        if kind == "delta":
            commits = spark.sql(f"DESCRIBE HISTORY {name} LIMIT 3").collect()
            for write in (each for each in commits if each.operation != "SET TBLPROPERTIES"):
                properties = json.loads(write.operationParameters.get("properties") or "{}")
                record = properties.get(RECORD_PROPERTY, write.userMetadata)
                return self._at(rows, commits[0].version, record)
            return self._at(rows, commits[0].version, None)
        if kind == "iceberg":
            found = f"""SELECT snapshot_id, summary FROM {name}.snapshots
                        JOIN {name}.refs USING (snapshot_id) WHERE name = 'main'"""
            for version, summary in spark.sql(found).collect():  # An empty table has none.
                return self._at(rows, version, summary.get(RECORD_PROPERTY))
        version = files_version(rows)
        properties = dict(map(tuple, spark.sql(f"SHOW TBLPROPERTIES {name}").collect()))
        is_unchanged = properties.get(FILES_PROPERTY) == version
        return _Snapshot(rows, version, properties.get(RECORD_PROPERTY) if is_unchanged else None)

    def _at(self, rows: DataFrame, version: int, record: str | None) -> _Snapshot:
        pinned = self._spark.sql(f"SELECT * FROM {self._entry.sql} VERSION AS OF {int(version)}")
        # Iceberg changes columns without a new snapshot, and gives a snapshot its old columns.
        return _Snapshot(pinned if pinned.schema == rows.schema else rows, str(version), record)


def _first_rows(rows: DataFrame) -> pa.Table | None:
    for (content,) in rows.mapInArrow(_first_batch, "rows binary").collect():
        return pa.ipc.open_stream(content).read_all()
    return None


def _first_batch(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in list(batches)[:1]:
        content = pa.BufferOutputStream()
        with pa.ipc.new_stream(content, batch.schema) as writer:
            writer.write_batch(batch[: max(len(batch) * _SAMPLE_BYTES // (batch.nbytes + 1), 1)])
        yield pa.record_batch({"rows": [content.getvalue().to_pybytes()]})


def _as_in_parquet(rows: pa.Table, names: Sequence[str]) -> pa.Table:
    """In the files of a copy every field may be null, and times are in UTC."""

    def in_utc(leaf: pa.DataType) -> pa.DataType:
        return pa.timestamp("us", "UTC") if pa.types.is_timestamp(leaf) and leaf.tz else leaf

    columns = (each.cast(map_leaves(each.type, in_utc), safe=False) for each in rows.columns)
    return pa.table(list(columns), names=list(names))


def files_version(rows: DataFrame) -> str:
    """Give a version to a table that has no log. It outlasts a move of the table's folder."""
    return short_hash(sorted(file.rpartition("/")[2] for file in rows.inputFiles()))
