"""The first stages: read the texts, find the exact copies, and embed the rest.

From here on a row's "text" is its record, which for one plain column is that column's text.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sts_lib.counts import count_values
from sts_lib.engine.parts import Parts
from sts_lib.engine.protocol import Step
from sts_lib.engine.stages import Stages, WriteStage, Written
from sts_lib.mining.blocks import Blocks
from sts_lib.mining.embeddings import packed
from sts_lib.mining.fields import Fields
from sts_lib.mining.origins import NamedBatches, count_file
from sts_lib.mining.ranking import PREFERENCES, RANKS, preferences
from sts_lib.mining.records import annotate_records
from sts_lib.mining.search import Lists, Search, TextList
from sts_lib.mining.vectors import Vectoriser
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.layout import Batch
from sts_lib.text.duplicate_keys import exact_keys
from sts_lib.text.pairs import PROBLEMS

_TEXTS = pa.schema([("text", pa.large_binary()), ("hash", pa.int64()), ("position", pa.int64())])
_KEYS = pa.schema([("key1", pa.int64()), ("key2", pa.int64()), ("position", pa.int64())])
_COPIES = pa.schema([("position", pa.int64()), ("original", pa.int64())])
_RANKED = _COPIES.append(pa.field("ranking", pa.int64()))
EMBEDDED = _TEXTS.append(pa.field("vector", pa.large_binary()))

_COPIES_OF_EARLIER_TEXTS = """
SELECT position, original
FROM (SELECT position, min(position) OVER (PARTITION BY key1, key2) AS original FROM keys) AS k
WHERE original < position
"""


class Distinct(NamedTuple):
    read: list[WriteStage]
    """The last of these stages read the input. One before it read the reference, if any."""
    copies: AnyPath | None
    """If there are copies, this folder has each one's `position` and that of its `original`.

    In a ranked list it has every text, with the columns of the query RANKS.
    """
    vectoriser: Vectoriser
    embedded: WriteStage
    """This stage wrote the distinct texts, and then the pairs of a copy and its original."""

    @property
    def copied(self) -> AnyPath:
        _texts, pairs = self.embedded.written
        return pairs.parts.folder

    @property
    def held(self) -> Written:
        """A search for duplicates holds the input's rows here."""
        _texts, _keys, rows = self.read[-1].written
        return rows

    @property
    def rows_before(self) -> np.ndarray:
        """This many rows come before each split, the reference's among them. The last is all."""
        receipts = (each for stage in self.read for _, each in sorted(stage.receipts.items()))
        return np.cumsum([0, *(each["counts"].get("rows", 0) for each in receipts)])

    @property
    def text_bytes(self) -> float:
        """This is the mean size of a distinct text with its vector."""
        counts = self.embedded.counts
        return counts["bytes"] / max(counts["input_texts"] + counts["reference_texts"], 1)


def held_schema(rows: pa.Schema) -> pa.Schema:
    """Add a position to the input's columns, and name all by their place, so that none clash."""
    return pa.schema((f"c{n}", kind) for n, kind in enumerate([*rows.types, pa.int64()]))


def embed_distinct(stages: Stages, model: Any, search: Search, lists: Lists) -> Distinct:
    read = [_read(stages, search, lists, x) for x in (lists.reference, lists.texts) if x]
    lists.texts.fields.tell_gaps(read[-1].counts)
    keys = {"keys": stages.folder / "keys"}
    is_ranked = lists.texts.fields.is_ranked
    sql = RANKS if is_ranked else _COPIES_OF_EARLIER_TEXTS
    copies = Blocks.query(stages, "copies", sql, keys, "position")
    of_split = copies.by_split()
    splits = {
        number: _TextSplit(texts.parts.path(number), size, of_split[number], is_ranked)
        for texts in (stage.written[0] for stage in read)
        for number, size in texts.sizes.items()
    }
    targets = [
        Parts(stages.folder / "vectors", EMBEDDED),
        Parts(stages.folder / "copied", search.pairs),
    ]
    trial = pa.table({"text": [b"A dog"], "hash": [0], "position": [0], "original": pa.nulls(1)})
    vectoriser = Vectoriser.fit(stages, splits, sum(stage.counts["problem:"] for stage in read))
    step = Step(model, partial(_embed, vectoriser, search, lists.first_input), trial)
    embedded = stages.write("embedded", step, splits, targets)
    return Distinct(read, stages.folder / "copies" if copies.files else None, vectoriser, embedded)


def _read(stages: Stages, search: Search, lists: Lists, which: TextList) -> WriteStage:
    is_reference = which is lists.reference
    keys = pa.schema([*_KEYS, *PREFERENCES]) if which.fields.is_ranked else _KEYS
    targets = [Parts(stages.folder / "texts", _TEXTS), Parts(stages.folder / "keys", keys)]
    holds_rows = search.for_duplicates and not is_reference
    if holds_rows:
        targets.append(Parts(stages.folder / "held", held_schema(which.schema)))
    splits = {number: NamedBatches(split) for number, split in lists.numbered(which).items()}
    trial = pa.table({x.name: pa.nulls(1, x.type) for x in which.schema}, metadata={"file": ""})
    step = Step(None, partial(_check, which.fields, keys, is_reference, holds_rows), trial)
    return stages.write("reference" if is_reference else "input", step, splits, targets)


def _check(
    fields: Fields,
    key_schema: pa.Schema,
    is_reference: bool,
    holds_rows: bool,
    _model: None,
    rows: pa.Table,
    position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    (texts, problems), positions = fields.records(rows), position + np.arange(len(rows))
    count_file(rows, counts)
    count_values(counts, "problem", pa.array(PROBLEMS).take(problems))
    fields.count_gaps(rows, counts)
    key1, key2 = exact_keys(pa.chunked_array([texts])).T
    keys = [key1, key2 ^ is_reference, positions]
    if fields.is_ranked:
        keys += preferences(fields, rows, texts)
    tables = [
        pa.table([texts, key1 & (2**62 - 1), positions], schema=_TEXTS),
        pa.table(keys, schema=key_schema),
    ]
    held = [pa.table([*rows.columns, positions], schema=held_schema(rows.schema))]
    return [table.filter(problems == 0) for table in tables] + (held if holds_rows else [])


@dataclass(frozen=True)
class _TextSplit:
    """This reads a part of texts, and gives each copy the position of its `original`.

    In a ranked list it has every text, with the columns of the query RANKS.
    """

    part: AnyPath
    size: int
    copies: Blocks
    is_ranked: bool
    is_portable = True

    def read(self) -> Iterator[Batch]:
        for rows, copies in self.copies.beside(self.part, _RANKED if self.is_ranked else _COPIES):
            if self.is_ranked:
                rows = rows.drop("position").append_column("position", copies["ranking"])
            yield Batch(rows.append_column("original", copies["original"]), [])


def _embed(
    vectoriser: Vectoriser,
    search: Search,
    first_input: int,
    model: Any,
    rows: pa.Table,
    _position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    is_copy = rows["original"].is_valid()
    firsts, copies = rows.filter(rows["original"].is_null()).drop("original"), rows.filter(is_copy)
    side = "reference" if rows["position"][0].as_py() < first_input else "input"
    counts.update({f"{side}_texts": len(firsts), f"{side}_copies": len(copies)})
    embedded, pairs = EMBEDDED.empty_table(), search.pairs.empty_table()
    if len(firsts):
        vectors = packed(vectoriser.vectors(model, firsts["text"]))
        embedded = pa.table([*firsts.columns, vectors], schema=EMBEDDED)
        counts["bytes"] += embedded.nbytes
    if len(copies) and not (search.for_duplicates or first_input):
        text = copies["text"]
        sides = [copies["original"], copies["position"], text, text]
        pairs = search.pair_rows(
            sides, annotate_records(model.annotate, text, text, search.min_score)
        )
    return [embedded, pairs]
