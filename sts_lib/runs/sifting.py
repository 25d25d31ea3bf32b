"""A sieve applied in this process. The rows stay on disk, and memory holds a bit for each."""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sts_lib.runs.sieve import DUPLICATE, NOT_BEST, Ranges, Sieve
from sts_lib.tables.columns import value_counts
from sts_lib.tables.parquet import parquet_files, read_folder
from sts_lib.tables.writing import parquet_writer, regroup

BATCH_BYTES = 8 << 20
BUCKET_ROWS = 1 << 20
"""The keys that are sorted at once. More are first dealt into files, so that equal keys meet."""


class Sifter:
    def __init__(self, folder: Path, sieve: Sieve) -> None:
        self._folder, self._sieve = folder, sieve
        self._count = sum(pq.read_metadata(str(file)).num_rows for file in parquet_files(folder))
        # A bit a row, by its number in the folder, which has the input's order.
        self._repeats = np.zeros(self._count // 8 + 1, np.uint8)

    def sift(self, kept: Path, rejected: Path | None) -> Counter[str | None]:
        sieve, counts = self._sieve, Counter[str | None]()
        if sieve.drop_duplicates:
            self._mark_repeats()
        cut = sieve.cut(self._histogram)
        schema = pq.read_schema(str(parquet_files(self._folder)[0]))
        shown = pa.schema(map(schema.field, sieve.columns))
        with ExitStack() as stack:
            keep = stack.enter_context(parquet_writer(kept, shown))
            reasoned = shown.append(pa.field(sieve.shown_reason, pa.string()))
            reject = stack.enter_context(parquet_writer(rejected, reasoned)) if rejected else None
            for rows, numbers in self._rows():
                rank, position = rows[sieve.rank].to_numpy(), rows[sieve.position].to_numpy()
                late = (rank > cut.rank) | ((rank == cut.rank) & (position > cut.position))
                reasons = pc.coalesce(
                    rows[sieve.reason],
                    pc.if_else(self._is_repeat(numbers), DUPLICATE, None),
                    pc.if_else(late, NOT_BEST, None),
                )
                counts.update(value_counts(reasons))
                rows = rows.select(sieve.columns)
                keep(rows.filter(reasons.is_null()))
                if reject:
                    reject(
                        rows.append_column(sieve.shown_reason, reasons).filter(reasons.is_valid())
                    )
        return counts

    def _rows(self, columns: Sequence[str] | None = None) -> Iterator[tuple[pa.Table, np.ndarray]]:
        first = 0
        for rows in regroup(read_folder(self._folder, columns), BATCH_BYTES):
            yield rows, np.arange(first, first := first + len(rows))

    def _running(self, columns: Sequence[str]) -> Iterator[np.ndarray]:
        """For the rows not yet rejected: their columns, and then their numbers."""
        for rows, numbers in self._rows([self._sieve.reason, *columns]):
            running = rows[self._sieve.reason].is_null().to_numpy() & ~self._is_repeat(numbers)
            yield np.column_stack([*(rows[name].to_numpy() for name in columns), numbers])[running]

    def _is_repeat(self, numbers: np.ndarray) -> np.ndarray:
        return self._repeats[numbers >> 3] >> (numbers & 7) & 1 == 1

    def _mark_repeats(self) -> None:
        buckets = math.ceil(self._count / BUCKET_ROWS)
        with tempfile.TemporaryDirectory(dir=self._folder.parent) as work:
            for entries in self._running(self._sieve.keys):
                entries = self._firsts(entries)  # so that one much repeated pair fills no bucket
                entries = entries[np.argsort(entries[:, 0] % buckets, kind="stable")]
                found, starts = np.unique(entries[:, 0] % buckets, return_index=True)
                for bucket, share in zip(found, np.split(entries, starts)[1:], strict=True):
                    with Path(work, str(bucket)).open("ab") as file:
                        file.write(share.tobytes())
            for path in Path(work).iterdir():
                self._firsts(np.fromfile(path, np.int64).reshape(-1, 3))

    def _firsts(self, entries: np.ndarray) -> np.ndarray:
        """Of rows of (key, key, number), return the first with each key, and mark the rest."""
        entries = entries[np.lexsort(entries.T[::-1])]
        repeated = np.zeros(len(entries), np.bool_)
        repeated[1:] = (entries[1:, :2] == entries[:-1, :2]).all(axis=1)
        numbers = entries[repeated, 2]
        np.bitwise_or.at(self._repeats, numbers >> 3, (1 << (numbers & 7)).astype(np.uint8))
        return entries[~repeated]

    def _histogram(self, ranges: Ranges, column: str, shift: int) -> Counter[int]:
        (lows, highs), counts = np.array(list(ranges.values())).T, Counter[int]()
        for entries in self._running(list(ranges)):
            values = entries[:, :-1]
            inside = ((lows <= values) & (values <= highs)).all(axis=1)
            counts.update(
                value_counts(pa.array(values[inside, list(ranges).index(column)] >> shift))
            )
        return counts
