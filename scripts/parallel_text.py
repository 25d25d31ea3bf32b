"""The translations from which multilingual-1 learns, and those that are kept from it."""

import zlib
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from public_data import PublicData, Row, sentences

from sts_lib.text.plain import sentence_key

FOR_MEASURING = "flores"
"""Nothing learns from this source, and nothing is chosen on it."""
FOR_THE_LEARNER, FOR_CHOOSING = range(5), range(5, 6)
"""Of a hundred English sentences, these are kept from the vectors with all their translations."""


class ParallelText:
    def __init__(self, data: PublicData) -> None:
        self.data = data

    @cached_property
    def _measured(self) -> set[str]:
        """The keys of the sentences on which any model is measured or chosen."""
        rows = [row for row in self.data.table("same-meaning") if row["part"] != "train"]
        sameness = (self.data.data / "sameness.tsv").read_text("utf-8").replace("\n", "\t")
        texts = [*sentences(rows + self.data.table("languages/rated")), *sameness.split("\t")]
        return {*map(sentence_key, texts), *self.data.barred, *self.data.judged}

    def may_learn_from(self, *texts: str) -> bool:
        return self._measured.isdisjoint(map(sentence_key, texts))

    @cached_property
    def _by_lot(self) -> list[tuple[int, Row]]:
        rows = [x for x in self.data.table("languages/parallel") if x["source"] != FOR_MEASURING]
        keys = {text: sentence_key(text) for text in {row["english"] for row in rows}}
        keyed = ((keys[row["english"]], row) for row in rows)
        return [(zlib.crc32(k.encode()) % 100, row) for k, row in keyed if k not in self._measured]

    def rows(self, lots: range) -> list[Row]:
        return [row for lot, row in self._by_lot if lot in lots]

    @property
    def for_the_vectors(self) -> list[Row]:
        return self.rows(range(FOR_CHOOSING.stop, 100))

    def write(self) -> Path:
        path = self.data.work / "parallel.parquet"
        pq.write_table(pa.Table.from_pylist(self.for_the_vectors), path)
        return path
