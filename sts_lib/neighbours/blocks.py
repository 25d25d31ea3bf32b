"""A query's rows in blocks of positions, each small enough to hold and to sort."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.engine.parts import read_part
from sts_lib.engine.protocol import ROW_BITS, Folders
from sts_lib.engine.stages import Stages
from sts_lib.tables.paths import AnyPath

BLOCK_ROWS = 1 << 15


def read_all(files: Sequence[AnyPath]) -> pa.Table:
    """At least one row of working files. Bytes get 64-bit offsets, so any number can be joined."""
    rows = pa.concat_tables(rows for file in files for rows in read_part(file))
    kinds = (pa.large_binary() if kind == pa.binary() else kind for kind in rows.schema.types)
    return rows.cast(pa.schema(zip(rows.column_names, kinds, strict=True))).combine_chunks()


@dataclass(frozen=True)
class Blocks:
    files: Mapping[int, Sequence[AnyPath]]
    column: str
    """The positions."""

    @classmethod
    def query(cls, stages: Stages, name: str, sql: str, tables: Folders, column: str) -> Self:
        sql = f"SELECT *, CAST(floor({column} / {BLOCK_ROWS}) AS BIGINT) AS block FROM ({sql}) AS q"
        return cls(dict(sorted(stages.query(name, sql, tables, "block").items())), column)

    def by_split(self) -> dict[int, "Blocks"]:
        found: dict[int, dict[int, Sequence[AnyPath]]] = {}
        for block, files in self.files.items():
            found.setdefault(block * BLOCK_ROWS >> ROW_BITS, {})[block] = files
        return {split: Blocks(files, self.column) for split, files in found.items()}

    def beside(self, part: AnyPath, schema: pa.Schema) -> Iterator[tuple[pa.Table, pa.Table]]:
        """A part's rows, whose last column is their position, each beside its row here or nulls."""
        held: dict[int, pa.Table] = {}
        for rows in read_part(part):
            positions = rows.columns[-1].to_numpy()
            blocks = [x for x in np.unique(positions // BLOCK_ROWS).tolist() if x in self.files]
            held = {x: held[x] if x in held else read_all(self.files[x]) for x in blocks}
            tables = (each.select(schema.names).cast(schema) for each in held.values())
            ours = pa.concat_tables([schema.empty_table(), *tables])
            yield rows, ours.take(pc.index_in(positions, ours[self.column]))
