"""Sharing the search out: which texts meet which, in which task.

A text *asks* for its neighbours once, in its home cell, and is *offered* in several cells. So a
pair is found if either text's home is among the other's cells.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from sts_lib.engine.parts import Parts, PartSplit, read_part
from sts_lib.engine.protocol import Step
from sts_lib.engine.stages import Stages, WriteStage
from sts_lib.mining.blocks import read_all
from sts_lib.mining.cells import CELLS_PER_TEXT, Cells, Centres, rows_by_id, sample_size
from sts_lib.mining.distinct import EMBEDDED
from sts_lib.mining.embeddings import NONE, packed, unpacked
from sts_lib.mining.records import scopes_of
from sts_lib.storage.paths import AnyPath, writing_whole
from sts_lib.tables.layout import Batch
from sts_lib.tables.splits import Split

EXACT_UP_TO = 30_000
"""With no more texts on offer, each text is compared with all of them."""
_PAIRS_AT_ONCE = 20_000
_COLUMNS = ["text", "position", "vector"]
_MEMBERS = pa.schema(
    [*map(EMBEDDED.field, _COLUMNS), ("cells", pa.large_binary()), ("task", pa.int64())]
)


def is_exact(counts: Counter[str], first_input: int) -> bool:
    return counts["reference_texts" if first_input else "input_texts"] <= EXACT_UP_TO


def share_out(
    stages: Stages, embedded: WriteStage, first_input: int, candidates: int
) -> tuple[list[Split], int]:
    """Give splits whose batches have the rows that `asks` marks, and then the rows on offer.

    Also give the number of texts whose home cell had to be divided.
    """
    parts, counts = embedded.written[0].splits(), embedded.counts
    at_once = _PAIRS_AT_ONCE // candidates
    if is_exact(counts, first_input):
        rows = {n: embedded.receipts[n]["counts"] for n in parts}
        side = "reference_texts" if first_input else "input_texts"
        offered = [part.path for n, part in parts.items() if rows[n].get(side)]
        asking = [part for n, part in parts.items() if rows[n].get("input_texts")]
        if not offered:
            return [], 0
        return [_AgainstAll(part.path, part.size, offered, at_once) for part in asking], 0
    # A reference's texts do not ask, so they are offered in twice as many cells.
    per_text = CELLS_PER_TEXT * (2 if first_input else 1)
    cells = _cells(stages, parts, counts, per_text)
    members = Parts(stages.folder / "members", _MEMBERS, compress=False)
    step = Step(cells, partial(_place, first_input, per_text))
    divided = stages.write("placed", step, parts, [members]).counts["divided"]
    groups = stages.query("groups", "SELECT * FROM members", {"members": members.folder}, "task")
    splits: list[Split] = []
    for group, files in sorted(groups.items()):
        own_cells = range(*np.searchsorted(cells.groups, [group, group + 1]))
        splits.append(_Group(files, own_cells, first_input, at_once))
    return splits, divided


def _cells(
    stages: Stages, parts: dict[int, PartSplit], counts: Counter[str], per_text: int
) -> Cells:
    """Fit the cells and save them, since a resumed run on another machine might fit others."""
    path, texts = stages.folder / "cells.npz", counts["reference_texts"] + counts["input_texts"]
    if not path.is_file():
        sample, scopes = _shuffled_sample(stages, parts, sample_size(texts) / texts)
        fitted = Cells.fit(sample, scopes, texts, counts["bytes"], per_text)
        with writing_whole(path) as stream:
            np.savez(
                stream, *fitted.centres, fitted.first_cells, fitted.groups, fitted.large_scopes
            )
    with path.open("rb") as stream:
        regions, centres, first_centres, *rest = np.load(stream).values()
    return Cells(Centres(regions, centres, first_centres), *rest)


def _shuffled_sample(
    stages: Stages, parts: dict[int, PartSplit], share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Give some texts' vectors and scopes, in the order of their hashes."""
    step = Step(None, partial(_sample, int(2**62 * share)))
    drawn = [x.value for x in stages.engine.map(step, parts) if x.value]
    order = np.argsort(np.concatenate([x["hash"] for x in drawn]), kind="stable")
    scopes = np.concatenate([x["scope"] for x in drawn])[order]
    # The vectors go straight to their places, since each copy of them raises the job's peak.
    sample = np.empty((len(order), unpacked(drawn[0]["vector"]).shape[1]), np.int8)
    places = np.split(np.argsort(order), np.cumsum([len(x) for x in drawn])[:-1])
    while drawn:
        sample[places.pop()] = unpacked(drawn.pop()["vector"])
    return sample, scopes


def _sample(below: int, _model: None, rows: pa.Table, *_: object) -> pa.Table:
    drawn = rows.filter(rows["hash"].to_numpy() < below)
    return drawn.select(["hash", "vector"]).append_column("scope", [scopes_of(drawn["text"])])


def _place(
    first_input: int,
    per_text: int,
    cells: Cells,
    rows: pa.Table,
    _position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    """Give a text a row in each group that holds one of its cells."""
    vectors, scopes = unpacked(rows["vector"]), scopes_of(rows["text"])
    placed = cells.place(vectors, rows["hash"].to_numpy(), scopes, per_text)
    if 0 < first_input <= rows["position"][0].as_py():  # These texts ask, and are not on offer.
        placed[:, 1:] = NONE
    counts["divided"] += int(cells.is_divided(placed[:, 0]).sum())
    groups = np.sort(np.where(placed == NONE, NONE, cells.groups[placed]))
    which, places = np.nonzero(np.diff(groups, prepend=NONE))
    columns = rows.select(_COLUMNS).take(which).columns
    return [pa.table([*columns, packed(placed[which]), groups[which, places]], schema=_MEMBERS)]


def _batch(askers: pa.Table, offered: pa.Table) -> Batch:
    asks = np.arange(len(askers) + len(offered)) < len(askers)
    return Batch(pa.concat_tables([askers, offered]).append_column("asks", pa.array(asks)), [])


@dataclass(frozen=True)
class _AgainstAll:
    part: AnyPath
    size: int
    offered: Sequence[AnyPath]
    askers_at_once: int
    is_portable = True

    def read(self) -> Iterator[Batch]:
        offered = read_all(self.offered).select(_COLUMNS).sort_by("position")
        for rows in read_part(self.part):
            for start in range(0, len(rows), self.askers_at_once):
                yield _batch(rows.select(_COLUMNS).slice(start, self.askers_at_once), offered)


@dataclass(frozen=True)
class _Group:
    files: Sequence[AnyPath]
    cells: range
    first_input: int
    askers_at_once: int
    is_portable = True
    size = 1  # Groups are all of about one size.

    def read(self) -> Iterator[Batch]:
        rows = read_all(self.files)
        positions = rows["position"].to_numpy()
        order = np.argsort(positions)
        cells, rows = unpacked(rows["cells"], np.int32)[order], rows.select(_COLUMNS)
        cells[(cells < self.cells.start) | (cells >= self.cells.stop)] = NONE
        is_input = positions[order] >= self.first_input
        for cell, members in rows_by_id(cells):
            askers = order[members[(cells[members, 0] == cell) & is_input[members]]]
            offered = order[members[~is_input[members]] if self.first_input else members]
            if len(offered) == 0:
                continue
            for start in range(0, len(askers), self.askers_at_once):
                yield _batch(rows.take(askers[start:][: self.askers_at_once]), rows.take(offered))
