"""De-duplication's last stages: keep the first of each set, and give every row its verdict.

A text is dropped if it is the duplicate of an earlier one that is kept. Each verdict so rests on
those before it, and rounds of a query would need as many rounds as the longest chain has links.
The driver makes one pass over the pairs instead, with a bit for each row.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.compiled import inline, kernel
from sts_lib.engine.parts import Parts, parquet_writer
from sts_lib.engine.protocol import ROW_BITS, Step
from sts_lib.engine.stages import Stages, WriteStage
from sts_lib.mining.blocks import Blocks
from sts_lib.mining.candidates import Found
from sts_lib.mining.origins import Origins
from sts_lib.mining.pairs import in_order
from sts_lib.mining.ranking import AT_OWN_POSITIONS, RANKED_COPIES
from sts_lib.mining.search import Lists, TextList
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.layout import Batch

VERDICT = pa.schema(
    [
        ("duplicate_of", pa.int64()),
        ("duplicate_of_file", pa.string()),
        ("duplicate_of_record", pa.large_binary()),
        ("score", pa.float32()),
        ("group", pa.int64()),
    ]
)
"""A verdict names the kept row, and gives its score with this row. A kept row has nulls there.

The group is the kept row's place among all the input's rows, from 0. A reference's rows follow.
"""
Divide = Callable[[pa.Table, pa.Table], list[pa.Table]]
"""It takes some of the input's rows and their verdicts, and gives a table for each output."""

_DROPPED = pa.schema(
    [
        ("later", pa.int64()),
        ("earlier", pa.int64()),
        ("earlier_text", pa.large_binary()),
        ("score", pa.float32()),
    ]
)
# A copy shares its original's fate. If that is kept, the copy repeats it, and has its own text.
_WITH_COPIES = """
SELECT * FROM dropped
UNION ALL
SELECT copies.position, coalesce(earlier, original), earlier_text, coalesce(score, 5)
FROM {copies} AS copies {join} dropped ON copies.original = dropped.later
"""


def all_verdicts(_rows: pa.Table, verdicts: pa.Table) -> list[pa.Table]:
    return [verdicts]


def write_verdicts(
    stages: Stages, lists: Lists, found: Found, divide: Divide, targets: Sequence[Parts]
) -> WriteStage:
    """Write the outputs. The stage counts the duplicates as `dropped`."""
    sql, tables = "SELECT * FROM dropped", {"dropped": _drop_repeats(stages, found)}
    if found.distinct.copies:
        if lists.texts.fields.is_ranked:
            sql = _WITH_COPIES.format(copies=RANKED_COPIES, join="LEFT JOIN")
            sql = AT_OWN_POSITIONS.format(verdicts=sql)
        else:
            sql = _WITH_COPIES.format(
                copies="copies", join="JOIN" if lists.reference else "LEFT JOIN"
            )
        tables["copies"] = found.distinct.copies
    of_split = Blocks.query(stages, "verdicts", sql, tables, "later", found.block_rows).by_split()
    held = found.distinct.held
    splits = {
        number: _HeldSplit(held.parts.path(number), size, of_split[number])
        for number, size in held.sizes.items()
    }
    texts = lists.texts._replace(splits=())
    compute = partial(_apply_verdicts, texts, lists.first_input, divide)
    step = Step((Origins.of(found.distinct.read), found.distinct.rows_before), compute)
    return stages.write("written", step, splits, targets)


def _drop_repeats(stages: Stages, found: Found) -> AnyPath:
    """Write a folder of the dropped texts, each with the kept one that it scores best with."""
    sql = f"SELECT {', '.join(_DROPPED.names)} FROM found"
    blocks = Blocks.query(stages, "ordered", sql, {"found": found.pairs}, "later", found.block_rows)
    rows_before = found.distinct.rows_before
    bits = np.zeros(rows_before[-1] // 8 + 1, np.uint8)
    (folder := stages.folder / "dropped").mkdir(parents=True, exist_ok=True)
    with parquet_writer(folder / "0.parquet", _DROPPED) as write:
        for pairs in map(in_order, blocks.files.values()):
            sides = (pairs[side].to_numpy() for side in ("earlier", "later"))
            earlier, later = (_row_numbers(side, rows_before) for side in sides)
            is_chosen = np.zeros(len(pairs), np.bool_)
            _choose(earlier, later, bits, is_chosen)
            write(pairs.select(_DROPPED.names).filter(is_chosen))
    return folder


def _row_numbers(positions: Any, rows_before: np.ndarray) -> np.ndarray:
    return rows_before[positions >> ROW_BITS] + positions % (1 << ROW_BITS)


@inline
def _is_set(bits: np.ndarray, row: int) -> bool:
    return (bits[row >> 3] >> (row & 7)) & 1 == 1


@kernel
def _choose(earlier: np.ndarray, later: np.ndarray, dropped: np.ndarray, out: np.ndarray) -> None:
    for pair in range(len(out)):
        if not _is_set(dropped, earlier[pair]) and not _is_set(dropped, later[pair]):
            dropped[later[pair] >> 3] |= 1 << (later[pair] & 7)
            out[pair] = True


@dataclass(frozen=True)
class _HeldSplit:
    """This reads a part of the input's rows, with the columns of `_DROPPED` for their positions."""

    part: AnyPath
    size: int
    dropped: Blocks
    is_portable = True

    def read(self) -> Iterator[Batch]:
        for rows, dropped in self.dropped.beside(self.part, _DROPPED):
            names = [*rows.column_names[:-1], *_DROPPED.names]
            yield Batch(pa.table([*rows.columns[:-1], *dropped.columns], names), [])


def _apply_verdicts(
    texts: TextList,
    first_input: int,
    divide: Divide,
    places: tuple[Origins, np.ndarray],
    rows: pa.Table,
    position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    origins, rows_before = places
    input_rows = pa.table(rows.columns[: len(texts.schema)], schema=texts.schema)
    records = rows["earlier_text"].combine_chunks()
    is_copy = pc.and_(rows["earlier"].is_valid().combine_chunks(), records.is_null())
    if is_copy.true_count:
        own, _problems = texts.fields.records(input_rows.filter(is_copy))
        records = pc.replace_with_mask(records, is_copy, own)
    kept = pc.coalesce(rows["earlier"], pa.array(position + np.arange(len(rows)))).to_numpy()
    groups = _row_numbers(kept, rows_before) - _row_numbers(first_input, rows_before)
    file, row = origins.locate(rows["earlier"])
    counts["dropped"] += len(rows) - rows["earlier"].null_count
    columns = [row, file, records, rows["score"], groups % rows_before[-1]]
    return divide(input_rows, pa.table(columns, schema=VERDICT))
