"""From a row's position to its file, and its number there."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sts_lib.engine.protocol import ROW_BITS
from sts_lib.engine.stages import WriteStage
from sts_lib.tables.layout import Batch
from sts_lib.tables.splits import Split


@dataclass(frozen=True)
class NamedBatches:
    """This split gives its rows the name of their file, for `count_file`."""

    split: Split

    @property
    def size(self) -> int:
        return self.split.size

    @property
    def is_portable(self) -> bool:
        return self.split.is_portable

    def read(self) -> Iterator[Batch]:
        for batch in self.split.read():
            name = batch.file.encode(errors="backslashreplace")
            yield batch._replace(rows=batch.rows.replace_schema_metadata({"file": name}))


def count_file(rows: pa.Table, counts: Counter[str]) -> None:
    counts["file:" + rows.schema.metadata[b"file"].decode()] += len(rows)


class Origins(NamedTuple):
    """Each array has an entry for every run of rows that share a file and a split."""

    positions: np.ndarray
    files: pa.Array
    rows_before: np.ndarray
    """This many rows of the run's file come before it."""

    @classmethod
    def of(cls, stages: list[WriteStage]) -> Self:
        positions, files, rows_before = [], [], []
        for stage in stages:
            passed = Counter[str]()
            for number, receipt in sorted(stage.receipts.items()):
                position = number << ROW_BITS
                for key, count in receipt["counts"].items():  # in the order of their first rows
                    if key.startswith("file:"):
                        positions.append(position)
                        files.append(key.removeprefix("file:"))
                        rows_before.append(passed[key])
                        position, passed[key] = position + count, passed[key] + count
        return cls(np.array(positions), pa.array(files, pa.string()), np.array(rows_before))

    def locate(self, positions: pa.ChunkedArray) -> tuple[pa.Array, pa.Array]:
        """Give the files, and the rows in them, counted from 1. Null stays null."""
        mask = positions.is_null().to_numpy(zero_copy_only=False)
        known = positions.fill_null(0).to_numpy()
        runs = np.searchsorted(self.positions, known, side="right").clip(1) - 1
        rows = self.rows_before[runs] + known - self.positions[runs] + 1
        return self.files.take(pa.array(runs, mask=mask)), pa.array(rows, mask=mask)
