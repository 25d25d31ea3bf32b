"""Finding a table in Spark's catalog, and what the catalog says of it."""

import hashlib
import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from pyspark.sql import SparkSession

from sts_lib.errors import StsError
from sts_lib.spark.failures import SPARK_ERRORS, raise_our_own, root_cause
from sts_lib.spark.session import setting
from sts_lib.storage.paths import TABLE_PREFIX, AnyPath, is_remote, local_path
from sts_lib.tables.catalogs import MissingFormat, TableAddress, how_to_add

RECORD_PROPERTY = "sts.run"
FILES_PROPERTY = "sts.files"
"""A table with no log is known to be unchanged by the names of its files."""
SESSION_CATALOG = "spark_catalog"
FORMATS_WITH_A_LOG = ("delta", "iceberg")

_NOT_FOUND = re.compile(
    r"(TABLE_OR_VIEW|SCHEMA|PATH|DELTA_TABLE)_NOT_FOUND|DELTA_PATH_DOES_NOT_EXIST|MISSING_DELTA_TABLE"
)
_MISSING_FORMAT = re.compile(
    r"(?:find the data source: |ClassNotFoundException\S* \S*|plugin class for catalog .*|\[)"
    r"(iceberg|delta(?=\b|_CONFIGURE_SPARK_SESSION))",
    re.IGNORECASE,
)


def spark_address(path: AnyPath) -> str:
    """Spark would look for a bare path on the cluster's file system.

    Databricks is the exception: it forbids `file:`, and shows its volumes as local folders.
    """
    if is_remote(str(path)) or str(path).startswith("/Volumes/"):
        return str(path)
    return f"file://{path.absolute()}"


def literal_address(path: AnyPath) -> str:
    """Give the address for a reader of files, which would take some characters for a glob."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", spark_address(path))


def quoted(name: tuple[str, ...]) -> str:
    """Give a name as SQL, in which none of its characters has a meaning."""
    if any("${" in part for part in name):  # Spark fills in a variable even between backticks.
        raise StsError(f"Spark cannot name the table {'.'.join(name)}, which holds '${{'.")
    return ".".join("`" + part.replace("`", "``") + "`" for part in name)


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def place_of(address: str) -> str:
    """Spell an address of Spark's as a resolved path is spelled, so that the two compare."""
    return address if is_remote(address) else str(Path(local_path(address)).resolve())


class Description(NamedTuple):
    format: str
    """It is empty for a view."""
    location: str
    is_managed: bool
    partition_columns: list[str]


@dataclass(frozen=True)
class CatalogEntry:
    """A table's name, whether or not it exists yet. A Delta or Iceberg folder is given one."""

    spark: SparkSession
    address: TableAddress

    @cached_property
    def name(self) -> tuple[str, ...]:
        if (folder := self.address.folder) is None:
            return self.address.name
        folder = folder.resolve()
        if self.address.format == "delta":
            return (SESSION_CATALOG, "delta", spark_address(folder))
        # Only a catalog can create an Iceberg table, so the folder above it becomes one.
        warehouse = spark_address(folder.parent)
        catalog = f"sts_{short_hash(warehouse)}"
        self.spark.conf.set(f"spark.sql.catalog.{catalog}", "org.apache.iceberg.spark.SparkCatalog")
        for key, value in {
            "type": "hadoop",
            "warehouse": warehouse,
            "cache-enabled": "false",
        }.items():
            self.spark.conf.set(f"spark.sql.catalog.{catalog}.{key}", value)
        return (catalog, folder.name)

    @property
    def sql(self) -> str:
        return quoted(self.name)

    @cached_property
    def full_name(self) -> tuple[str, ...]:
        """The name with its catalog and its database."""
        first, *rest = self.name
        if len(rest) > 1 or (rest and setting(self.spark, f"spark.sql.catalog.{first}")):
            return self.name
        database = () if rest else (self.spark.catalog.currentDatabase(),)
        return (self.spark.catalog.currentCatalog(), *filter(None, database), *self.name)

    def describe(self) -> Description | None:
        """Give None if there is no such table."""
        try:
            rows = self.spark.sql(f"DESCRIBE TABLE EXTENDED {self.sql}").collect()
        except SPARK_ERRORS as error:
            if _NOT_FOUND.search(str(error)):
                return None
            raise
        details = _section(rows, "# Detailed Table Information")
        kind = details.get("Provider", "").lower()
        # Without Iceberg's catalog, Spark takes such a table for Hive's, and reads its dead rows.
        if kind != "iceberg" and "table_type=ICEBERG" in details.get("Table Properties", ""):
            raise self._missing("iceberg")
        return Description(
            kind,
            details.get("Location", ""),
            details.get("Type") == "MANAGED",
            [name for name in _section(rows, "# Partition Information") if name != "# col_name"],
        )

    def places(self, description: Description | None) -> list[str]:
        """Give its full name and its folder. Spark's series differ in whether they escape that."""
        location = description.location if description else ""
        folders = [place_of(each) for each in {location, unquote(location)} if each]
        if self.address.folder:
            folders.append(str(self.address.folder.resolve()))
        return [TABLE_PREFIX + ".".join(self.full_name).lower(), *folders]

    def require_format(self, table_format: str | None) -> None:
        """Ask for a table that is not there, to see whether the format's own code answers."""
        if table_format in FORMATS_WITH_A_LOG:
            with suppress(*SPARK_ERRORS), self._missing_formats():
                self.spark.read.format(table_format).load("file:///no/such/table").isEmpty()

    @contextmanager
    def failures(self, verb: str) -> Iterator[None]:
        """Turn Spark's errors into one message that names the table."""
        try:
            with self._missing_formats():
                yield
        except SPARK_ERRORS as error:
            raise_our_own(error)
            cause = root_cause(error)
            if "REQUIRES_SINGLE_PART_NAMESPACE" in cause:
                catalog = self.name[0]
                cause = f"there is no catalog {catalog!r}. Set spark.sql.catalog.{catalog}"
            raise StsError(f"Cannot {verb} {self.address.shown}: {cause}.") from error

    @contextmanager
    def _missing_formats(self) -> Iterator[None]:
        try:
            yield
        except SPARK_ERRORS as error:
            if found := _MISSING_FORMAT.search(str(error)):
                raise self._missing(found[1].lower()) from error
            raise

    def _missing(self, table_format: str) -> MissingFormat:
        remedy = how_to_add(table_format, self.spark.version)
        return MissingFormat(f"For {self.address.shown}, Spark needs {remedy}")


def _section(rows: list, title: str) -> dict[str, str]:
    """Give the rows of a description from a title to the next empty row."""
    cells = ((row[0], row[1]) for row in rows)
    from_title = itertools.dropwhile(lambda cell: cell != (title, ""), cells)
    return dict(itertools.takewhile(lambda cell: cell[0], itertools.islice(from_title, 1, None)))
