"""Mining's last stages: choose among the pairs that were found, and write each once, in order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from sts_lib.engine.parts import Parts
from sts_lib.engine.protocol import Step
from sts_lib.engine.stages import Stages, WriteStage
from sts_lib.mining.blocks import Blocks, read_all
from sts_lib.mining.candidates import Found
from sts_lib.mining.origins import Origins
from sts_lib.mining.records import text_of
from sts_lib.mining.search import Lists, Search
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.layout import Batch
from sts_lib.tables.splits import NO_ROWS, HeldRows, Split

TEXT_COLUMNS = ("sentence1", "sentence2")

_BEST_OF_EACH = """
SELECT found.*
FROM found
JOIN (SELECT DISTINCT least(own, other) AS earlier, greatest(own, other) AS later
      FROM (SELECT own, other,
                   row_number() OVER (PARTITION BY own ORDER BY max(score) DESC, other) AS place
            FROM ({ends}) AS ends
            GROUP BY own, other) AS ranked
      WHERE place <= {top}) AS best
  ON found.earlier = best.earlier AND found.later = best.later
"""
_LATER_ENDS = "SELECT later AS own, earlier AS other, score FROM found"
_BOTH_ENDS = f"{_LATER_ENDS} UNION ALL SELECT earlier, later, score FROM found"
# Against a reference, a copy has all the pairs of its original.
_WITH_COPIES = """
WITH chosen AS ({chosen})
SELECT * FROM chosen
UNION ALL
SELECT earlier, copies.position AS later, earlier_text, later_text, score{details}
FROM chosen JOIN copies ON chosen.later = copies.original
"""


def mined_schema(search: Search) -> pa.Schema:
    texts = [(name, "string") for name in TEXT_COLUMNS]
    origins = [("file1", "string"), ("row1", "int64"), ("file2", "string"), ("row2", "int64")]
    return pa.schema([*texts, *origins, *search.annotations])


def write_pairs(
    stages: Stages, search: Search, lists: Lists, found: Found, target: Parts
) -> WriteStage:
    """Write the output. The stage counts the pairs as `rows`."""
    sql, tables = "SELECT * FROM found", {"found": found.pairs}
    if search.top:
        ends = _LATER_ENDS if lists.reference else _BOTH_ENDS
        sql = _BEST_OF_EACH.format(ends=ends, top=int(search.top))
    if not lists.reference:
        sql += " UNION ALL SELECT * FROM copied"
        tables["copied"] = found.distinct.copied
    elif found.distinct.copies:
        details = "".join(f", {name}" for name in search.details.names)
        sql = _WITH_COPIES.format(chosen=sql, details=details)
        tables["copies"] = found.distinct.copies
    blocks = Blocks.query(stages, "chosen", sql, tables, "later", found.block_rows).files.values()
    splits: list[Split] = [_PairBlock(files) for files in blocks]
    step = Step(Origins.of(found.distinct.read), partial(_mined, search, bool(lists.reference)))
    return stages.write("written", step, dict(enumerate(splits or [NO_ROWS])), [target])


def in_order(files: Sequence[AnyPath]) -> pa.Table:
    """Give each of a block's pairs once, in order of their later text, with the best first."""
    rows = read_all(files)
    earlier, later, scores = (rows[name].to_numpy() for name in ("earlier", "later", "score"))
    order = np.lexsort([earlier, later])
    once = order[(np.diff(earlier[order], prepend=-1) | np.diff(later[order], prepend=-1)) != 0]
    return rows.take(once[np.lexsort([-scores[once], later[once]])])


@dataclass(frozen=True)
class _PairBlock:
    files: Sequence[AnyPath]
    is_portable = True
    size = 1  # No block is too big for one task.

    def read(self) -> Iterator[Batch]:
        return HeldRows(in_order(self.files)).read()


def _mined(
    search: Search,
    input_first: bool,
    origins: Origins,
    rows: pa.Table,
    _position: int,
    _counts: Counter[str],
) -> list[pa.Table]:
    sides = ("later", "earlier") if input_first else ("earlier", "later")
    texts = [text_of(rows[f"{side}_text"]) for side in sides]
    places = [column for side in sides for column in origins.locate(rows[side])]
    details, problems = rows.select(search.details.names).columns, pa.nulls(len(rows), pa.string())
    columns = [*texts, *places, rows["score"], problems, *details]
    return [pa.table(columns, schema=mined_schema(search))]
