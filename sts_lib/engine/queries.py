"""SQL in this process, by DuckDB. Arrow reads and writes for it, so it needs no extension."""

import ctypes
import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sts_lib.engine.parts import parquet_writer, read_part
from sts_lib.engine.protocol import Folders
from sts_lib.errors import StsError
from sts_lib.tables.paths import AnyPath

MEGABYTES_PER_THREAD = 64
"""Past this, DuckDB spills to disk."""
MOST_MEGABYTES = 4096
MOST_THREADS = 8
_BATCH_ROWS = 1 << 16


def fetch(sql: str, tables: Folders, threads: int) -> list[tuple[Any, ...]]:
    with _database(tables, threads) as database:
        return database.sql(sql).fetchall()


def write_groups(sql: str, tables: Folders, into: AnyPath, column: str, threads: int) -> None:
    with _database(tables, threads) as database:
        ordered = database.sql(f"SELECT * FROM ({sql}) ORDER BY {column}")
        batches = ordered.to_arrow_reader(_BATCH_ROWS)
        schema = pa.schema(field for field in batches.schema if field.name != column)
        for value, runs in itertools.groupby(_runs(batches, column), key=lambda run: run[0]):
            folder = into / f"{column}={value}"
            folder.mkdir(parents=True, exist_ok=True)
            with parquet_writer(folder / "0.parquet", schema) as write:
                for _, rows in runs:
                    write(rows.select(schema.names))


def _runs(batches: pa.RecordBatchReader, column: str) -> Iterator[tuple[Any, pa.Table]]:
    """Sorted batches, cut wherever the column's value changes."""
    for batch in batches:
        start = 0
        for group in batch[column].value_counts().to_pylist():
            yield group["values"], pa.table(batch.slice(start, group["counts"]))
            start += group["counts"]


@contextmanager
def _database(tables: Folders, threads: int) -> Iterator[Any]:
    import duckdb  # which most commands never need

    _return_freed_memory()
    # Beside the data if that is local, since /tmp is often small.
    beside = next((each.parent for each in tables.values() if isinstance(each, Path)), None)
    threads, folders = min(threads, MOST_THREADS), {x: _Folder(tables[x]) for x in tables}
    # DuckDB spills in a bounded number of partitions, and each must fit.
    partition = sum(folder.size for folder in folders.values()) // 32 >> 20
    megabytes = min(max(MEGABYTES_PER_THREAD * max(threads, 2), partition), MOST_MEGABYTES)
    with tempfile.TemporaryDirectory(prefix="spill-", dir=beside) as spill:
        settings: dict[str, Any] = {
            "threads": threads,
            "memory_limit": f"{megabytes}MB",
            "temp_directory": spill,
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        try:
            with duckdb.connect(config=settings) as database:
                database.execute("SET enable_progress_bar = false")
                for name, folder in folders.items():
                    database.register(name, folder)
                yield database
        except RuntimeError as error:
            if "interrupted" in str(error):  # which is how DuckDB passes on Ctrl-C
                raise KeyboardInterrupt from error
            raise
        except duckdb.Error as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise StsError(
                f"A query failed: {cause}. Check the free space, and go on with --resume."
            ) from error


def _return_freed_memory() -> None:
    """Arrow and malloc keep what earlier stages freed, and DuckDB's own allocator cannot use it."""
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # Only glibc has this.
        ctypes.CDLL(None).malloc_trim(0)


class _Folder:
    """The Parquet files under a folder, as an Arrow stream that can be read many times."""

    def __init__(self, folder: AnyPath) -> None:
        self._files = list(parquet_files_under(folder))
        self.size = sum(file.stat().st_size for file in self._files)

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        with self._files[0].open("rb") as stream:
            schema = pq.read_schema(stream)
        tables = (rows for file in self._files for rows in read_part(file))
        batches = (batch for rows in tables for batch in rows.to_batches())
        return pa.RecordBatchReader.from_batches(schema, batches).__arrow_c_stream__()


def parquet_files_under(folder: AnyPath) -> Iterator[AnyPath]:
    for child in sorted(folder.iterdir() if folder.is_dir() else (), key=str):
        if child.name.endswith(".parquet"):
            yield child
        elif "=" in child.name:
            yield from parquet_files_under(child)
