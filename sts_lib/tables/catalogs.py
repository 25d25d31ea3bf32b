"""Tables that only Spark reads and writes rightly: a catalog's, Delta, Iceberg and ORC.

From one such table to others, the rows stay in Spark. For any other job Spark copies the table to
Parquet files, which are then read as all files are.
"""

import re
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from typing import Any, Protocol

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.storage.paths import TABLE_PREFIX, AnyPath, local_path

TABLE_FORMATS = ("delta", "iceberg", "parquet")

# A jar is built for one series of Spark.
_JARS = {
    "delta": {
        "3.5": "io.delta:delta-spark_2.12:3.3.2",
        "4.0": "io.delta:delta-spark_2.13:4.0.1",
        "4.1": "io.delta:delta-spark_4.1_2.13:4.1.0",
        "4.2": "io.delta:delta-spark_4.2_2.13:4.4.1",
    },
    "iceberg": {
        "3.5": "org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.10.1",
        "4.0": "org.apache.iceberg:iceberg-spark-runtime-4.0_2.13:1.10.1",
        "4.1": "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.11.0",
    },
}
_SERIES_WITH_BOTH = "4.1"
_SETTINGS = {
    "delta": (
        "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
    ),
    "iceberg": ("spark.sql.catalog.spark_catalog=org.apache.iceberg.spark.SparkSessionCatalog",),
}
_NAME_PART = r"`((?:[^`]|``)+)`|([^`.]+)"


class MissingFormat(StsError):
    """There is no Spark, or it lacks a table format's jar."""


@dataclass(frozen=True)
class TableAddress:
    """A table in a catalog, a Delta or Iceberg folder, or some ORC files."""

    shown: str
    format: str | None = None
    """A table in a catalog has none, since the catalog knows it."""
    folder: AnyPath | None = None
    files: tuple[AnyPath, ...] = ()

    @property
    def name(self) -> tuple[str, ...]:
        """The parts of `table:CATALOG.DATABASE.NAME`. One that holds a dot is in backticks."""
        name = self.shown.removeprefix(TABLE_PREFIX)
        if not re.fullmatch(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART}))*", name):
            raise StsError(
                f"{self.shown} is not a table's name. Write table:NAME, table:DATABASE.NAME or "
                "table:CATALOG.DATABASE.NAME, with backticks around a part that holds a dot."
            )
        parts = re.findall(_NAME_PART, name)
        return tuple(quoted.replace("``", "`") or plain for quoted, plain in parts)


class Table(Protocol):
    """As an input, it stays at the version that it had when that was first asked for."""

    @property
    def address(self) -> TableAddress: ...

    @property
    def version(self) -> str: ...

    @property
    def record(self) -> dict[str, Any] | None:
        """The record of the run that wrote it, unless it has changed since."""

    def places(self) -> list[str]:
        """Give its full name and its folder, and those of all that it is a view of."""

    def sample(self) -> pa.Table:
        """Give its first rows."""

    def copy(self, limit: int | None, folder: AnyPath | None = None) -> list[AnyPath]:
        """Give its rows as Parquet files. They are written once, to `folder` if that is given."""


class Places(Protocol):
    """What a job's addresses lead to. An engine is one."""

    def locate(self, address: str) -> AnyPath: ...

    def table(self, address: TableAddress) -> Table: ...


class WithoutSpark:
    """The `Places` of this machine."""

    def locate(self, address: str) -> AnyPath:
        return local_path(address)

    def table(self, address: TableAddress) -> Table:
        raise needs_spark(address, address.format)


THIS_MACHINE = WithoutSpark()


def needs_spark(address: TableAddress, table_format: str | None) -> MissingFormat:
    if table_format in _JARS:
        version = metadata.version("pyspark") if find_spec("pyspark") else ""
        remedy = how_to_add(str(table_format), version)
        return MissingFormat(f"{address.shown} needs Spark, with {remedy}")
    return MissingFormat(
        f"{address.shown} needs Spark. Add --master 'local[*]', or your cluster's master."
    )


def how_to_add(table_format: str, spark_version: str) -> str:
    """Name a format's jar, and give the command that runs a job with it."""
    jars, series = _JARS[table_format], ".".join(spark_version.split(".")[:2])
    options = [f"--packages {jars.get(series, jars[_SERIES_WITH_BOTH])}"]
    options += [f"--conf {setting}" for setting in _SETTINGS[table_format]]
    first = ""
    if series not in jars:
        first = (
            f"sts knows of one only for Spark {', '.join(jars)}, so first "
            f"pip install 'pyspark=={_SERIES_WITH_BOTH}.*', or name such a Spark in SPARK_HOME. "
        )
    return (
        f"{table_format.title()}'s jar. {first}Run the job in either of these ways:\n"
        f"  ./spark-submit.sh {' '.join(options)} JOB ...\n"
        f"  PYSPARK_SUBMIT_ARGS='{' '.join(options)} pyspark-shell' sts JOB ... --master 'local[*]'"
    )
