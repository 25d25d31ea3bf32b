"""The stages of a filter that compares rows, for `--drop-duplicates` and `--best`.

The first stage holds the checked rows in working files, and writes the narrow columns of the
candidates apart. Queries look at those alone. The last stage applies their verdicts to the rows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.counts import count_values, counts_of
from sts_lib.engine.parts import Parts, read_part
from sts_lib.engine.protocol import ROW_BITS, Step
from sts_lib.engine.stages import WriteStage
from sts_lib.jobs.filter.queries import (
    CANDIDATES,
    FIRST_OF_EACH_KEY,
    LastOfBest,
    last_of_best,
    ranks,
)
from sts_lib.jobs.filter.row_checks import Filter
from sts_lib.jobs.filter.rules import DUPLICATE, NOT_BEST
from sts_lib.outputs.run import Run
from sts_lib.pair_model import PairModel
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.layout import Batch
from sts_lib.text.duplicate_keys import duplicate_keys

EARLY_REASON = "early reason"
"""What the first stage counts its rejected rows under."""


def hold_rows(spec: Filter, model: PairModel, run: Run) -> tuple[WriteStage, dict[str, Any]]:
    """The first stage, and the run's record so far."""
    folder, step = run.stages.folder, Step(model, partial(_hold, spec))
    targets = [Parts(folder / "held", _held_schema(spec)), Parts(folder / "candidates", CANDIDATES)]
    return run.read_input("checked", step, targets, holds_rows=True)


def compare_rows(spec: Filter, run: Run, first: WriteStage) -> WriteStage:
    """The queries, and the last stage."""
    held, candidates = first.written
    rules, folder, firsts, last = spec.rules, candidates.parts.folder, None, None
    count = first.counts["rows"] - sum(counts_of(first.counts, EARLY_REASON).values())
    if rules.drop_duplicates and count:
        firsts = run.stages.query("firsts", FIRST_OF_EACH_KEY, {"candidates": folder}, "split")
        folder = run.stages.folder / "firsts"
    if rules.best and rules.best < count:
        last = last_of_best(run.stages.engine, folder, rules.best)
    splits = {
        n: _HeldSplit(
            held.parts.path(n),
            size,
            first.receipts[n]["counts"].get("rows", 0),
            None if firsts is None else firsts.get(n, []),
        )
        for n, size in held.sizes.items()
    }
    step = Step(None, partial(_apply_verdicts, spec, last))
    return run.stages.write("compared", step, splits, run.targets)


def _held_schema(spec: Filter) -> pa.Schema:
    """The rejected rows' columns, a position and a rank. They are named by place, so none clash."""
    kinds = [*spec.rejected.types, pa.int64(), pa.int64()]
    return pa.schema((f"c{index}", kind) for index, kind in enumerate(kinds))


def _hold(
    spec: Filter, model: PairModel, rows: pa.Table, position: int, counts: Counter[str]
) -> list[pa.Table]:
    rows, scores = spec.check(model, rows, counts)
    is_candidate = rows.columns[-1].is_null()
    count_values(counts, EARLY_REASON, rows.columns[-1].drop_null())
    positions, rank = position + np.arange(len(rows)), ranks(scores.fill_null(0).to_numpy())
    keys = np.zeros((len(rows), 2), np.int64)
    if spec.rules.drop_duplicates:
        keys = duplicate_keys(spec.pairs(rows))
    narrow = pa.table([positions >> ROW_BITS, positions, rank, *keys.T], schema=CANDIDATES)
    held = pa.table([*rows.columns, positions, rank], schema=_held_schema(spec))
    return [
        held if spec.writes_rejected else held.filter(is_candidate),
        narrow.filter(is_candidate),
    ]


@dataclass(frozen=True)
class _HeldSplit:
    """A part of held rows, with one more column: whether each is the first with its key."""

    part: AnyPath
    size: int
    rows: int
    """How many the input's split had."""
    firsts: Sequence[AnyPath] | None
    """The files with those rows' positions, or None if duplicates are kept."""
    is_portable = True

    def read(self) -> Iterator[Batch]:
        bits = np.full(self.rows // 8 + 1, 0xFF if self.firsts is None else 0, np.uint8)
        for rows in (rows for file in self.firsts or () for rows in read_part(file)):
            np.bitwise_or.at(bits, *_bit_of(rows["position"]))
        for rows in read_part(self.part):
            byte, mask = _bit_of(rows.columns[-2])
            yield Batch(rows.append_column("first", pa.array((bits[byte] & mask) > 0)), [])


def _bit_of(positions: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """A row's byte and mask in its split's bitmap. One gzipped split can have a billion rows."""
    places = positions.to_numpy() % (1 << ROW_BITS)
    return places // 8, (1 << (places % 8)).astype(np.uint8)


def _apply_verdicts(
    spec: Filter,
    last: LastOfBest | None,
    _model: None,
    rows: pa.Table,
    _position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    *columns, reasons, positions, rank, is_first = rows.columns
    reasons = pc.coalesce(reasons, pc.if_else(is_first, None, DUPLICATE))
    if last:
        positions, rank = positions.to_numpy(), rank.to_numpy()
        is_late = (rank > last.rank) | ((rank == last.rank) & (positions > last.position))
        reasons = pc.coalesce(reasons, pc.if_else(is_late, NOT_BEST, None))
    return spec.divide(pa.table([*columns, reasons], schema=spec.rejected), counts)
