"""A query's rows in blocks of positions, each small enough to hold and to sort."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.engine.parts import read_part
from sts_lib.engine.protocol import ROW_BITS, Folders
from sts_lib.engine.stages import Stages
from sts_lib.storage.paths import AnyPath

_MOST_ROWS, _FEWEST_ROWS, _BLOCK_BYTES = 1 << 15, 1 << 6, 128 << 20


def block_rows(row_bytes: float) -> int:
    """Give the number of positions that a block may span, which is a power of two."""
    return min(max(1 << int(np.log2(_BLOCK_BYTES / (row_bytes + 1))), _FEWEST_ROWS), _MOST_ROWS)


def read_all(files: Sequence[AnyPath]) -> pa.Table:
    """Read working files that hold a row or more. Bytes get 64-bit offsets, so that all fit."""
    rows = pa.concat_tables(rows for file in files for rows in read_part(file))
    kinds = (pa.large_binary() if kind == pa.binary() else kind for kind in rows.schema.types)
    return rows.cast(pa.schema(zip(rows.column_names, kinds, strict=True))).combine_chunks()


@dataclass(frozen=True)
class Blocks:
    files: Mapping[int, Sequence[AnyPath]]
    column: str
    """This column holds the positions."""
    span: int

    @classmethod
    def query(
        cls,
        stages: Stages,
        name: str,
        sql: str,
        tables: Folders,
        column: str,
        span: int = _MOST_ROWS,
    ) -> Self:
        # Both engines divide as floats, which hold a large position only if it is a round one.
        block = f"CAST(({column} - {column} % {span}) / {span} AS BIGINT) AS block"
        groups = stages.query(name, f"SELECT *, {block} FROM ({sql}) AS q", tables, "block")
        return cls(dict(sorted(groups.items())), column, span)

    def by_split(self) -> Mapping[int, "Blocks"]:
        """Give each split's blocks. A split that has none gets an empty set."""
        found: dict[int, Any] = defaultdict(lambda: Blocks({}, self.column, self.span))
        for block, files in self.files.items():
            found[block * self.span >> ROW_BITS].files[block] = files
        return found

    def beside(self, part: AnyPath, schema: pa.Schema) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Give a part's rows beside their rows here, or nulls. Its last column is the position."""
        held: dict[int, pa.Table] = {}
        for rows in read_part(part):
            positions = rows.columns[-1].to_numpy()
            blocks = [x for x in np.unique(positions // self.span).tolist() if x in self.files]
            held = {x: held[x] if x in held else read_all(self.files[x]) for x in blocks}
            tables = (each.select(schema.names).cast(schema) for each in held.values())
            ours = pa.concat_tables([schema.empty_table(), *tables])
            yield rows, ours.take(pc.index_in(positions, ours[self.column]))
