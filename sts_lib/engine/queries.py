"""SQL in this process, by DuckDB. Arrow reads and writes for it, so it needs no extension."""

import ctypes
import itertools
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from sts_lib.engine.parts import parquet_writer, read_part
from sts_lib.engine.protocol import Folders
from sts_lib.errors import StsError
from sts_lib.storage.paths import AnyPath

MEGABYTES_PER_THREAD = 64
"""Past this, DuckDB spills to disk."""
MOST_MEGABYTES = 4096
MOST_THREADS = 8
_BATCH_ROWS = 2048
_LOT_BYTES = 16 << 20

Value = TypeVar("Value")


def fetch(sql: str, tables: Folders, threads: int) -> list[tuple[Any, ...]]:
    return _run(sql, tables, threads, lambda rows, _spill: rows.fetchall())


def write_groups(sql: str, tables: Folders, into: AnyPath, column: str, threads: int) -> None:
    _run(sql, tables, threads, partial(_write_groups, into, column))


def _write_groups(into: AnyPath, column: str, rows: Any, spill: Path) -> None:
    """The rows go to a file in runs of one group. DuckDB cannot sort texts in so little memory."""
    batches, path = rows.to_arrow_reader(_BATCH_ROWS), str(spill / "runs.arrow")
    schema = pa.schema(field for field in batches.schema if field.name != column)
    runs_of = defaultdict(list)
    with pa.ipc.new_file(path, schema) as writer:
        for number, (value, run) in enumerate(_runs(batches, column)):
            runs_of[value].append(number)
            writer.write_batch(run.select(schema.names))
    with pa.OSFile(path) as file:
        runs = pa.ipc.open_file(file)
        for value, numbers in runs_of.items():
            (folder := into / f"{column}={value}").mkdir(parents=True, exist_ok=True)
            with parquet_writer(folder / "0.parquet", schema, compress=False) as write:
                for number in numbers:
                    write(pa.table(runs.get_batch(number)))


def _runs(batches: pa.RecordBatchReader, column: str) -> Iterator[tuple[Any, pa.RecordBatch]]:
    """Each lot of batches, sorted, and cut wherever the column's value changes."""
    held, size = [], 0
    for batch in itertools.chain(batches, [None]):
        if batch is not None:
            held.append(batch)
            size += batch.nbytes
        if size and (batch is None or size >= _LOT_BYTES):
            (lot,) = pa.Table.from_batches(held).combine_chunks().to_batches()
            held, size = [], 0
            lot = lot.sort_by(column)
            for group in lot[column].value_counts().to_pylist():
                yield group["values"], lot[: group["counts"]]
                lot = lot[group["counts"] :]


def _run(sql: str, tables: Folders, threads: int, use: Callable[[Any, Path], Value]) -> Value:
    """`use` is given the query's relation, and a folder for temporary files."""
    import duckdb  # which most commands never need

    _return_freed_memory()
    # Beside the data if that is local, since /tmp is often small.
    beside = next((each.parent for each in tables.values() if isinstance(each, Path)), None)
    threads, folders = min(threads, MOST_THREADS), {x: _Folder(tables[x]) for x in tables}
    # DuckDB spills in a bounded number of partitions, and each must fit.
    partition = sum(folder.size for folder in folders.values()) // 32 >> 20
    megabytes = min(max(MEGABYTES_PER_THREAD * max(threads, 2), partition), MOST_MEGABYTES)
    while True:
        try:
            with (
                tempfile.TemporaryDirectory(prefix="spill-", dir=beside) as spill,
                duckdb.connect(config=_settings(threads, megabytes, spill)) as database,
            ):
                database.execute("SET enable_progress_bar = false")
                for name, folder in folders.items():
                    database.register(name, folder)
                return use(database.sql(sql), Path(spill))
        except (RuntimeError, OSError, duckdb.Error) as error:
            cause = str(error).splitlines()[0].rstrip(".")
            if "interrupted" in cause.lower():  # which is how DuckDB passes on Ctrl-C
                raise KeyboardInterrupt from error
            if "Out of Memory" in cause and megabytes < MOST_MEGABYTES:
                megabytes = min(4 * megabytes, MOST_MEGABYTES)  # as a join of long texts needs
                continue
            raise StsError(
                f"A query failed: {cause}. Check the free space, and go on with --resume."
            ) from error


def _settings(threads: int, megabytes: int, spill: str) -> dict[str, Any]:
    return {
        "threads": threads,
        "memory_limit": f"{megabytes}MB",
        "temp_directory": spill,
        "preserve_insertion_order": False,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }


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
