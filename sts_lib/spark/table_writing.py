"""The way out: Spark commits a job's rows to a table, with the run's record."""

import json
import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from sts_lib.errors import StsError
from sts_lib.spark.catalog import (
    FILES_PROPERTY,
    FORMATS_WITH_A_LOG,
    RECORD_PROPERTY,
    SESSION_CATALOG,
    CatalogEntry,
    quoted,
)
from sts_lib.spark.functions import column
from sts_lib.spark.session import setting
from sts_lib.spark.table_reading import files_version
from sts_lib.tables.catalogs import TableAddress
from sts_lib.tables.schemas import map_leaves

_NAME_THAT_DELTA_MAPS = re.compile(r'"name":"(?:[^"\\]|\\.)*?(?:[ ,;{}()=]|\\[nt])')


class TableWriter:
    """A table that is replaced keeps its format and its partition columns."""

    def __init__(
        self, spark: SparkSession, address: TableAddress, asked: str | None, overwrite: bool
    ) -> None:
        self._spark, self.shown, self._overwrite = spark, address.shown, overwrite
        self._entry = CatalogEntry(spark, address)
        with self._entry.failures("write"):
            self._entry.require_format(address.format or asked)
            self._earlier = self._entry.describe()
            self.format = self._format_of_earlier(asked) if self._earlier else self._new(asked)
            self.places = self._entry.places(self._earlier)

    def require_room(self) -> None:
        if self._earlier and not self._overwrite:
            raise StsError(f"{self.shown} exists. Add --overwrite, or name another output.")

    def _format_of_earlier(self, asked: str | None) -> str:
        assert self._earlier
        kind = self._earlier.format
        is_plain = self._earlier.is_managed and kind in ("parquet", "orc")
        if kind not in FORMATS_WITH_A_LOG and not is_plain:
            raise StsError(
                f"{self.shown} exists, and is not a Delta, Iceberg, or managed Parquet or ORC "
                "table, so it is never replaced. Drop it, or name another output."
            )
        if asked not in (None, kind):
            raise StsError(
                f"{self.shown} is a {kind} table, and --table-format is for a new one. "
                "Leave that out, or name another output."
            )
        return kind

    def _new(self, asked: str | None) -> str | None:
        """Check a new table's place, and give its format. None leaves that to its own catalog."""
        catalog, *database, _ = self._entry.full_name
        if catalog != SESSION_CATALOG or self._entry.address.folder:
            return self._entry.address.format or asked
        if database == ["delta"] and "/" in self._entry.name[-1]:
            return "delta"
        if not self._spark.catalog.databaseExists(quoted(tuple(database))):
            raise StsError(f"There is no database for {self.shown}. Create it first.")
        return asked or setting(self._spark, "spark.sql.sources.default", "parquet")

    def commit(self, rows: DataFrame, record: Mapping[str, Any]) -> None:
        """A table that has appeared since the job began is never replaced."""
        with self._entry.failures("write"):
            is_in_session = self._entry.full_name[0] == SESSION_CATALOG
            if is_in_session and self.format not in FORMATS_WITH_A_LOG:
                self._swap_in(rows, record)
            # Delta would take what a failed write has left in a folder for a table.
            elif self._earlier or (self._entry.address.folder and not self._entry.describe()):
                self._replace(rows, record)
            else:
                self._writer(rows, self._entry.sql, record).create()

    def _replace(self, rows: DataFrame, record: Mapping[str, Any]) -> None:
        try:
            self._writer(rows, self._entry.sql, record).createOrReplace()
        except AnalysisException as error:
            # Delta 3.3.2 says this on Spark 3.5.6 and later, before it has computed a row.
            if self.format != "delta" or "does not support truncate" not in str(error):
                raise
            options = {"overwriteSchema": "true", "userMetadata": json.dumps(record)}
            rows.write.options(**options, **self._properties(rows)).save(
                self._earlier.location if self._earlier else self._entry.name[-1],
                "delta",
                "overwrite",
                self._partition_columns(rows) or None,
            )
            self.set_record(record)

    def set_record(self, record: Mapping[str, Any]) -> None:
        """Complete the record, if the counts were known only once the rows were written."""
        with self._entry.failures("record the run in"):
            self._set_property(self._entry.sql, RECORD_PROPERTY, json.dumps(record))

    def _set_property(self, name: str, key: str, value: str) -> None:
        """Spark takes no parameter here, so all but the plainest characters are escaped."""
        escaped = re.sub(r'[^\w ".,:/-]', lambda found: f"\\u{ord(found[0]):04x}", value)
        self._spark.sql(f"ALTER TABLE {name} SET TBLPROPERTIES ('{key}' = '{escaped}')")

    def _writer(self, rows: DataFrame, name: str, record: Mapping[str, Any]) -> Any:
        """The commit holds the record too, and so shows whether the table has changed since."""
        text = json.dumps(record)
        writer = rows.writeTo(name).tableProperty(RECORD_PROPERTY, text)
        if self.format:
            writer = writer.using(self.format)
        for key, value in self._properties(rows).items():
            writer = writer.tableProperty(key, value)
        if self.format in ("iceberg", None):
            writer = writer.option(f"snapshot-property.{RECORD_PROPERTY}", text)
        partitions = list(map(column, self._partition_columns(rows)))
        return writer.partitionedBy(*partitions) if partitions else writer

    def _properties(self, rows: DataFrame) -> dict[str, str]:
        needs_mapping = self.format == "delta" and _NAME_THAT_DELTA_MAPS.search(rows.schema.json())
        return {"delta.columnMapping.mode": "name"} if needs_mapping else {}

    def _partition_columns(self, rows: DataFrame) -> list[str]:
        earlier = self._earlier.partition_columns if self._earlier else []
        return [name for name in earlier if name in rows.columns]

    def _swap_in(self, rows: DataFrame, record: Mapping[str, Any]) -> None:
        """Spark would drop a table with no log before it wrote the new one. So two are renamed."""
        *_, database, name = self._entry.full_name
        new, old = (f"{name}_sts_{record['run']}_{age}" for age in ("new", "old"))

        def full(table: str) -> str:
            return quoted((SESSION_CATALOG, database, table))

        def rename(table: str, to: str) -> None:
            self._spark.sql(f"ALTER TABLE {full(table)} RENAME TO {quoted((database, to))}")

        try:
            self._writer(rows, full(new), record).create()
            self._set_property(
                full(new), FILES_PROPERTY, files_version(self._spark.table(full(new)))
            )
            if self._earlier:
                rename(name, old)
            rename(new, name)
        except BaseException:
            if self._spark.catalog.tableExists(full(old)) and not self._entry.describe():
                rename(old, name)
            self._spark.sql(f"DROP TABLE IF EXISTS {full(new)}")
            raise
        self._spark.sql(f"DROP TABLE IF EXISTS {full(old)}")


def with_sparks_types(schema: pa.Schema) -> pa.Schema:
    """Spark has no nanoseconds, and a table has no column without a type."""

    def readable(leaf: pa.DataType) -> pa.DataType:
        if pa.types.is_timestamp(leaf):
            return pa.timestamp("us", leaf.tz)
        return pa.string() if pa.types.is_null(leaf) else leaf

    return pa.schema((field.name, map_leaves(field.type, readable)) for field in schema)
